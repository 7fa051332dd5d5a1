package dev.rookery.internal.byzantine;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.net.Loop;
import dev.rookery.internal.net.Notary;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** A client's loop, on which a connection to one replica is a {@link Quorum} of its partition. So the client needs no changes. */
public final class QuorumLoop implements Loop {
    final ClusterConfig config;
    final Notary notary;
    final LongSupplier wallMillis;
    final LongSupplier nonce;
    final Loop real;

    /** By partition. */
    private final Map<Integer, Tally> tallies = new HashMap<>();

    public QuorumLoop(Loop real, ClusterConfig config, Notary notary, LongSupplier wallMillis, LongSupplier nonce) {
        this.real = real;
        this.config = config;
        this.notary = notary;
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
        Tally tally = tallies.computeIfAbsent(
                node.partition(), partition -> new Tally(Examiner.witnesses(config, partition)));
        return new Quorum(this, node.partition(), tally, listener);
    }
}
