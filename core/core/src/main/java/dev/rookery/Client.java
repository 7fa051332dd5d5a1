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
 * leader, follows failover, and retries as needed. Retries are deduplicated, so a command runs at most once. Calls that
 * are open at the same time may take effect in any order, unless the client is {@linkplain Builder#ordered ordered}.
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
     * the thread's interrupt flag stays set.
     *
     * @throws RookeryException if there is no result; {@link RookeryException#mayHaveRun()} tells whether the command
     *     may have run
     * @throws IllegalStateException if called from one of this client's {@linkplain #subscribe listeners}
     */
    public <R extends @Nullable Object> R call(Command<R> command) {
        return host.call(command);
    }

    /** As {@link #call(Command)}, with this timeout in place of {@linkplain Builder#timeout the client's}. */
    public <R extends @Nullable Object> R call(Command<R> command, Duration timeout) {
        return host.call(command, ClientRuntime.checkedTimeout(timeout).toMillis());
    }

    /**
     * Sends a command, and blocks only while too many calls are open. The future fails with a {@link RookeryException}
     * if there is no result. Its callbacks may block, throw, or use this client. Cancelling the future does not stop
     * the command.
     */
    public <R extends @Nullable Object> CompletableFuture<R> submit(Command<R> command) {
        return host.submit(command);
    }

    /** As {@link #submit(Command)}, with this timeout in place of {@linkplain Builder#timeout the client's}. */
    public <R extends @Nullable Object> CompletableFuture<R> submit(Command<R> command, Duration timeout) {
        return host.submit(command, ClientRuntime.checkedTimeout(timeout).toMillis());
    }

    /**
     * Runs a stream of commands of any length, pipelined, and returns how many there were. They take effect in any
     * order, unless the client is ordered. When this method returns or throws, none of the commands is still open,
     * unless the thread was interrupted.
     *
     * @throws LoadFailedException if a command has no result; the exception tells which of the later commands have run
     */
    public long load(Stream<? extends Command<?>> commands) {
        return load(commands, done -> {});
    }

    /**
     * As {@link #load(Stream)}. {@code progress} is called on this thread with the number of completed commands: after
     * each thousand, and at the end.
     */
    public long load(Stream<? extends Command<?>> commands, LongConsumer progress) {
        return BulkLoad.run(host, commands.iterator(), progress);
    }

    /**
     * Calls the listener with each event of the given type that commands {@linkplain StateMachine#emit emit} for the
     * key after this method returns. Each event is delivered once and in order, also across failovers and moves of the
     * key.
     *
     * <p>Events are also ordered with the results of this client's single-partition calls on the key: an event is
     * delivered before any result that reflects the command that emitted it. With dynamic placement this holds for
     * later calls that have no other key, and the subscription ends if its key moves again before the client has
     * followed the previous move.
     *
     * <p>To keep that order, listeners run one at a time, on a thread of the client, and the client's results wait
     * meanwhile. A listener may call {@link #submit}, but must not wait for a result of this client. If a listener
     * throws, its subscription ends.
     *
     * @throws RookeryException if the subscription could not be made
     */
    public <E> Subscription subscribe(String key, Class<E> type, Consumer<? super E> listener) {
        return host.subscribe(key, type, listener);
    }

    /** Fails the calls that are still open, and frees the client's sessions, threads and sockets. Idempotent. */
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

        /**
         * The service's oracle, if it overrides the default. Without it calls still work, but may first go to the wrong
         * partition.
         */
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
         * Makes calls take effect in the order in which they were made, even if they are open at the same time. Calls with one partition each are still pipelined, or sent together; a multi-partition or {@link DataDependent} call goes alone. A call that ends with an
         * {@link OutcomeUnknownException} is no longer ordered with later calls.
         */
        public Builder ordered(boolean ordered) {
            this.ordered = ordered;
            return this;
        }

        /**
         * Sends reads that skip the log to a randomly chosen replica instead of the leader, so that many clients spread
         * their load. The reads are still linearizable, and take one more round trip. This has no effect with an engine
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
