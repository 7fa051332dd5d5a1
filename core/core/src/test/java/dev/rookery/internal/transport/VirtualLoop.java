package dev.rookery.internal.transport;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.protocol.Frame;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.BiFunction;

/** A loop on the test's thread, whose clock moves only when the test says so. */
public final class VirtualLoop implements EventLoop {
    private record Due(long millis, long order, Runnable task) {}

    private final Queue<Due> due =
            new PriorityQueue<>(Comparator.comparingLong(Due::millis).thenComparingLong(Due::order));
    private final BiFunction<Node, Link.Listener, Link> network;
    private long nowMillis;
    private long tasks;
    private long nonces;

    public VirtualLoop(BiFunction<Node, Link.Listener, Link> network) {
        this.network = network;
    }

    /** Runs all that is due in that time, and throws what a task throws. */
    public void pass(long millis) {
        long endMillis = nowMillis + millis;
        while (!due.isEmpty() && due.element().millis() <= endMillis) {
            nowMillis = due.element().millis();
            due.remove().task().run();
        }
        nowMillis = endMillis;
    }

    /** Far from every other nonce of the replicas on this loop. */
    public long nonce() {
        return ++nonces << 32;
    }

    public Link linkTo(Link.Listener receiver) {
        return linkTo(receiver, 0);
    }

    public Link linkTo(Link.Listener receiver, long delayMillis) {
        return new IdealLink(PeerIdentity.UNKNOWN, frame -> {
            Frame copy = Frame.read(ByteSlice.of(Encoder.toExactArray(frame::write)));
            schedule(delayMillis, () -> receiver.received(copy));
        });
    }

    @Override
    public void execute(Runnable task) {
        schedule(0, task);
    }

    @Override
    public void schedule(long delayMillis, Runnable task) {
        due.add(new Due(nowMillis + delayMillis, tasks++, task));
    }

    @Override
    public long monotonicMillis() {
        return nowMillis;
    }

    @Override
    public Link connect(Node node, Link.Listener listener) {
        return network.apply(node, listener);
    }
}
