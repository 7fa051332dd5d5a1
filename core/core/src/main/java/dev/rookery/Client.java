package dev.rookery;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.client.runtime.BulkLoad;
import dev.rookery.internal.client.runtime.ClientRuntime;
import dev.rookery.internal.config.SizeLimits;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Calls a cluster. Any number of threads may share one client, and their calls are pipelined. It finds each partition's
 * leader, follows failover, and sends again as needed; a command still runs at most once. Calls that are open at the
 * same time may take effect in any order, unless the client is {@linkplain Builder#ordered ordered}.
 */
public final class Client implements AutoCloseable {
    private final ClientRuntime host;

    private Client(ClientRuntime host) {
        this.host = host;
    }

    /** A client with the default settings. It connects on first use. */
    public static Client connect(ClusterConfig config) {
        return builder(config).connect();
    }

    public static Builder builder(ClusterConfig config) {
        return new Builder(config);
    }

    /**
     * Runs a command and waits for its result. An interrupt ends the wait with an {@link OutcomeUnknownException}, and
     * stays set.
     *
     * @throws RookeryException if there is no result; it tells whether the command may have run
     * @throws IllegalStateException in one of this client's {@linkplain #subscribe listeners}
     */
    public <R extends @Nullable Object> R call(Command<R> command) {
        return host.call(command);
    }

    /**
     * Sends a command, and waits only while too many calls are open. The future fails with a {@link RookeryException}
     * if there is no result. Its callbacks may block, throw, or use this client. Cancelling it stops nothing.
     */
    public <R extends @Nullable Object> CompletableFuture<R> submit(Command<R> command) {
        return host.submit(command);
    }

    /**
     * Runs a stream of commands of any length, pipelined, and returns how many there were. They take effect in any order, unless the
     * client is ordered. None is open any more when it returns or throws, but after an interrupt.
     *
     * @throws LoadFailedException if a command has no result; it tells which of the later ones have run
     */
    public long load(Stream<? extends Command<?>> commands) {
        return load(commands, done -> {});
    }

    /** As {@link #load(Stream)}. {@code progress} hears, on this thread, how many are done: after each thousand, and at the end. */
    public long load(Stream<? extends Command<?>> commands, LongConsumer progress) {
        return BulkLoad.run(host, commands.iterator(), progress);
    }

    /**
     * Has the listener called with each event of that type that commands {@linkplain StateMachine#emit emit} for the key
     * after this returns: once each, in order, through failovers and moves of the key. They are also in order with the results of this client's
     * calls on the key, if those have no other partition: an event comes before any result that shows its command. With dynamic
     * placement that holds for later calls that have no other key, and the subscription ends if its key moves again before the
     * client has followed it.
     *
     * <p>So listeners run one at a time, on a thread of the client, and its results wait meanwhile. One may {@link #submit}, but not wait for this client. If it throws, the subscription ends.
     *
     * @throws RookeryException if there is no subscription
     */
    public <E> Subscription subscribe(String key, Class<E> type, Consumer<? super E> listener) {
        return host.subscribe(key, type, listener);
    }

    /** Fails the calls that are still open, and frees the client's sessions, threads and sockets. It may be repeated. */
    @Override
    public void close() {
        host.close();
    }

    /** A client's settings. */
    public static final class Builder {
        private final ClusterConfig config;
        private PartitioningOracle oracle = PartitioningOracle.byHash();
        private Duration timeout = Duration.ofSeconds(30);
        private int maxOpenCalls = 4096;
        private boolean ordered;
        private boolean followerReads;

        private Builder(ClusterConfig config) {
            this.config = requireNonNull(config);
        }

        /** The service's oracle, if it has its own. Without it calls still work, at the cost of a detour. */
        public Builder oracle(PartitioningOracle oracle) {
            this.oracle = requireNonNull(oracle);
            return this;
        }

        /** How long a call may take, with all its retries. Default: 30 seconds. */
        public Builder timeout(Duration timeout) {
            this.timeout = ClientRuntime.checkedTimeout(timeout);
            return this;
        }

        /** How many calls may be open at once. Default: 4,096. Large commands and results lower it further. */
        public Builder maxOpenCalls(int maxOpenCalls) {
            if (maxOpenCalls < 1 || maxOpenCalls > SizeLimits.MAX_OPEN_CALLS) {
                throw new IllegalArgumentException("A client can have 1 to " + SizeLimits.MAX_OPEN_CALLS
                        + " open calls, not " + maxOpenCalls + ".");
            }
            this.maxOpenCalls = maxOpenCalls;
            return this;
        }

        /**
         * Has calls take effect in the order in which they were made, even if they are open together. They are still pipelined
         * while they go to one partition alone. A call that ends as {@link OutcomeUnknownException} has lost its turn.
         */
        public Builder ordered(boolean ordered) {
            this.ordered = ordered;
            return this;
        }

        /**
         * Has reads that skip the log go to a replica picked by chance, not to the leader, so that many clients spread
         * their load. They are linearizable all the same, and take a round trip longer. It has no effect with an engine
         * that logs every read, in ordered mode, or once the client has subscribed.
         */
        public Builder followerReads(boolean followerReads) {
            this.followerReads = followerReads;
            return this;
        }

        public Client connect() {
            return new Client(new ClientRuntime(config, oracle, timeout, maxOpenCalls, ordered, followerReads));
        }
    }
}
