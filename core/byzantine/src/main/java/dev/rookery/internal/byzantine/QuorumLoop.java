package dev.rookery.internal.byzantine;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.Signer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * A client's loop on which connecting to a replica returns a {@link QuorumLink} to that replica's partition, so the
 * rest of the client is the same as in crash mode.
 */
final class QuorumLoop implements EventLoop {
    final ClusterConfig config;
    final Signer signer;
    final LongSupplier wallMillis;
    final LongSupplier nonce;
    final EventLoop real;

    /** By partition. */
    private final Map<Integer, ReplyCollector> tallies = new HashMap<>();

    QuorumLoop(EventLoop real, ClusterConfig config, Signer signer, LongSupplier wallMillis, LongSupplier nonce) {
        this.real = real;
        this.config = config;
        this.signer = signer;
        this.wallMillis = wallMillis;
        this.nonce = nonce;
    }

    @Override
    public void execute(Runnable task) {
        real.execute(task);
    }

    @Override
    public void schedule(long delayMillis, Runnable task) {
        real.schedule(delayMillis, task);
    }

    @Override
    public long monotonicMillis() {
        return real.monotonicMillis();
    }

    @Override
    public Link connect(Node node, Link.Listener listener) {
        ReplyCollector replies = tallies.computeIfAbsent(
                node.partition(), partition -> new ReplyCollector(ProofVerifier.witnesses(config, partition)));
        return new QuorumLink(this, node.partition(), replies, listener);
    }
}
