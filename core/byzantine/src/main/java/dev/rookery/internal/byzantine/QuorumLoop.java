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
    final EventLoop delegate;

    /** By partition. */
    private final Map<Integer, ReplyCollector> collectors = new HashMap<>();

    QuorumLoop(EventLoop delegate, ClusterConfig config, Signer signer, LongSupplier wallMillis, LongSupplier nonce) {
        this.delegate = delegate;
        this.config = config;
        this.signer = signer;
        this.wallMillis = wallMillis;
        this.nonce = nonce;
    }

    @Override
    public void execute(Runnable task) {
        delegate.execute(task);
    }

    @Override
    public void schedule(long delayMillis, Runnable task) {
        delegate.schedule(delayMillis, task);
    }

    @Override
    public long monotonicMillis() {
        return delegate.monotonicMillis();
    }

    @Override
    public Link connect(Node node, Link.Listener listener) {
        ReplyCollector replies = collectors.computeIfAbsent(
                node.partition(), partition -> new ReplyCollector(ProofVerifier.weakQuorum(config, partition)));
        return new QuorumLink(this, node.partition(), replies, listener);
    }
}
