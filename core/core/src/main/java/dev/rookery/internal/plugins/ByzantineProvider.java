package dev.rookery.internal.plugins;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Signer;
import java.util.ServiceLoader;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;

/** Byzantine mode, which the artifact {@code rookery-byzantine} implements. */
public interface ByzantineProvider {
    /** Throws an {@link IllegalArgumentException} that names the artifact if it is not on the class path. */
    static ByzantineProvider load() {
        return ServiceLoader.load(ByzantineProvider.class, ByzantineProvider.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("Byzantine mode (\"faults: byzantine\") is not on the"
                        + " class path; add the dependency dev.rookery:rookery-byzantine."));
    }

    /** What the mode guarantees and what it does not, for a server's first log lines and the command's output. */
    String guarantees();

    /**
     * Starts a replica that joins its partition by itself. The replica carries the consensus messages on its own
     * connections, so the caller starts no engine.
     *
     * @param links gets the calls that {@link EngineListener#linkChanged} gets in crash mode
     */
    Replica startReplica(
            ClusterConfig config,
            Node self,
            StateMachine machine,
            Environment environment,
            Signer signer,
            BiConsumer<Integer, String> links);

    /** Wraps a client's loop, so that each link signs its requests and accepts only replies that f + 1 replicas give. */
    EventLoop clientLoop(
            EventLoop loop, ClusterConfig config, Signer signer, LongSupplier wallMillis, LongSupplier nonce);
}
