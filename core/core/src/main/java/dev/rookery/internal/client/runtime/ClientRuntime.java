package dev.rookery.internal.client.runtime;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.NotRunException;
import dev.rookery.PartitioningOracle;
import dev.rookery.Subscription;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.client.RequestRouter;
import dev.rookery.internal.client.Subscriber;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.plugins.ByzantineProvider;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.socket.ClientLoop;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Signer;
import dev.rookery.scheduling.Footprint;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries calls from users' threads to a {@link RequestRouter} and back. Commands and results are encoded and decoded
 * on those threads.
 */
public final class ClientRuntime {
    private static final Logger LOG = LoggerFactory.getLogger(ClientRuntime.class);

    private final SizeLimits limits;
    private final long timeoutMillis;
    private final boolean isByzantine;
    private final InFlightLimiter limiter;
    private final ResultBacklog backlog;
    private final ClientLoop handoffLoop;
    private final NettyLoop loop;
    private final CallbackExecutor callbacks;
    private final RequestRouter router;
    private final CallInbox inbox;
    private final OpenCall.Shared shared;
    private final SubscriptionQueue.Shared subscriptions;
    private final CompletableFuture<@Nullable Void> callsEnded = new CompletableFuture<>();

    public ClientRuntime(
            ClusterConfig config,
            PartitioningOracle oracle,
            Duration timeout,
            int maxOpenCalls,
            boolean ordered,
            boolean followerReads) {
        this(config, tlsOf(config), oracle, timeout, maxOpenCalls, ordered, followerReads);
    }

    /** @param tls null if the cluster has no TLS */
    public ClientRuntime(
            ClusterConfig config,
            @Nullable Tls tls,
            PartitioningOracle oracle,
            Duration timeout,
            int maxOpenCalls,
            boolean ordered,
            boolean followerReads) {
        this.isByzantine = config.faults() == Faults.BYZANTINE;
        ByzantineProvider byzantine = isByzantine ? ByzantineProvider.load() : null;
        Signer signer = isByzantine ? requireNonNull(tls).signer() : null;
        this.handoffLoop = ClientLoop.start(task -> new ClientThread(task, "rookery-client"));
        try {
            this.loop = new NettyLoop(handoffLoop, tls, this::loopFailed);
            this.callbacks = new CallbackExecutor(loop, handoffLoop::tryRunInline, this::wakeOthers);
            this.limits = new SizeLimits(config.maxCommandBytes());
            this.timeoutMillis = timeout.toMillis();
            this.limiter = new InFlightLimiter(maxOpenCalls);
            OptionalInt follower =
                    followerReads ? OptionalInt.of(ThreadLocalRandom.current().nextInt()) : OptionalInt.empty();
            EventLoop routerLoop = byzantine == null
                    ? loop
                    : byzantine.clientLoop(
                            loop,
                            config,
                            requireNonNull(signer),
                            System::currentTimeMillis,
                            new SecureRandom()::nextLong);
            RequestRouter made = new RequestRouter(routerLoop, new AddressBook(config), oracle, ordered, follower);
            this.router = made;
            this.backlog = new ResultBacklog(loop, Runtime.getRuntime().maxMemory() / 4, made::pauseReading);
            this.inbox = new CallInbox(loop, made::start);
            this.subscriptions =
                    new SubscriptionQueue.Shared(callbacks, subscriber -> loop.execute(() -> made.cancel(subscriber)));
            this.shared = new OpenCall.Shared(limiter, backlog, callbacks, subscriptions);
        } catch (RuntimeException | Error e) {
            handoffLoop.shutdown();
            throw e;
        }
    }

    /** A missing artifact is reported before a missing file. */
    private static @Nullable Tls tlsOf(ClusterConfig config) {
        if (config.faults() == Faults.BYZANTINE) {
            ByzantineProvider.load();
        }
        return Tls.of(config);
    }

    /** Returns the timeout if it is in the allowed range, and throws otherwise. */
    public static Duration checkedTimeout(Duration timeout) {
        if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(365)) > 0) {
            throw new IllegalArgumentException("A timeout must be between a millisecond and a year.");
        }
        return timeout;
    }

    public <R extends @Nullable Object> R call(Command<R> command) {
        return call(command, timeoutMillis);
    }

    public <R extends @Nullable Object> R call(Command<R> command, long millis) {
        CommandType type = typeOf(command);
        BlockingCall call = new BlockingCall(
                shared, command.getClass(), encode(type, command), loop.monotonicMillis() + millis, null);
        return type.resultOf(command, waitFor(call));
    }

    public <R extends @Nullable Object> CompletableFuture<R> submit(Command<R> command) {
        return submit(command, timeoutMillis);
    }

    public <R extends @Nullable Object> CompletableFuture<R> submit(Command<R> command, long millis) {
        return start(command, millis, null);
    }

    /**
     * As {@link #submit(Command)}, for a consumer that may be slower than the cluster. The result stays encoded until
     * the consumer runs the task that completes the future. While the consumer is far behind, this method blocks, with
     * no timeout.
     */
    public <R extends @Nullable Object> CompletableFuture<R> submit(Command<R> command, Executor consumer) {
        try {
            backlog.awaitRoom();
        } catch (InterruptedException e) {
            return CompletableFuture.failedFuture(interruptedBeforeSending());
        }
        return start(command, timeoutMillis, consumer);
    }

    private <R extends @Nullable Object> CompletableFuture<R> start(
            Command<R> command, long millis, @Nullable Executor consumer) {
        CompletableFuture<R> future = new ResultFuture<>();
        try {
            CommandType type = typeOf(command);
            post(new FutureCall<>(
                    shared, command, type, encode(type, command), loop.monotonicMillis() + millis, future, consumer));
            if (!callbacks.willFlush()) {
                inbox.flush();
            }
        } catch (NotRunException e) {
            future.completeExceptionally(e);
        }
        return future;
    }

    /** See {@link SeriesClient#submit}. */
    <H, R> CompletableFuture<SeriesClient.Results<H, R>> submitSeries(
            Command<H> head, List<? extends Command<R>> calls) {
        try {
            SeriesCall<H, R> call = new SeriesCall<>(shared, head, calls, loop.monotonicMillis() + timeoutMillis);
            post(call);
            inbox.flush();
            return call.future;
        } catch (NotRunException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** As {@link #call}, for a command of the location oracle. */
    public <R extends @Nullable Object> R callOracle(Command<R> command) {
        CommandType type = typeOf(command);
        BlockingCall call = blockingCall(command.getClass(), encode(type, command), null);
        call.pin(Node.ORACLE);
        return type.resultOf(command, waitFor(call));
    }

    /** Sends a system command. The returned supplier waits for its outcome, or throws as {@link #call} does. */
    public Supplier<Outcome> send(Envelope command) {
        BlockingCall call = blockingCall(Envelope.class, command, null);
        post(call);
        inbox.flush();
        return call::await;
    }

    public <E> Subscription subscribe(String key, Class<E> type, Consumer<? super E> listener) {
        if (isByzantine) {
            throw new NotRunException("Byzantine mode does not protect events, and so has no subscriptions.");
        }
        SubscriptionQueue<E> subscription = new SubscriptionQueue<>(subscriptions, type, listener);
        try {
            Outcome outcome = waitFor(blockingCall(
                    Subscription.class,
                    new Envelope(SystemCommand.Subscription.SUBSCRIBE, Footprint.reads(key), ByteSlice.EMPTY),
                    subscription));
            if (outcome.kind() != Outcome.Kind.DONE) {
                throw new NotRunException(outcome.reason());
            }
            return subscription;
        } catch (RuntimeException e) {
            subscription.close();
            throw e;
        }
    }

    public void close() {
        loop.execute(() -> endCalls("The client was closed."));
        handoffLoop.beforeBlocking();
        callsEnded.join();
        loop.close();
        callbacks.close();
    }

    static CommandType typeOf(Command<?> command) {
        Class<?> commandClass = command.getClass();
        try {
            return CommandType.of(commandClass);
        } catch (RuntimeException e) {
            throw cannotBeSent(command, e);
        }
    }

    static Envelope encode(CommandType type, Command<?> command) {
        try {
            return type.envelope(command);
        } catch (RuntimeException e) {
            throw cannotBeSent(command, e);
        }
    }

    private static NotRunException cannotBeSent(Command<?> command, RuntimeException cause) {
        NotRunException refusal =
                new NotRunException(command.getClass().getSimpleName() + " cannot be sent: " + cause.getMessage());
        refusal.initCause(cause);
        return refusal;
    }

    private BlockingCall blockingCall(Class<?> commandClass, Envelope envelope, @Nullable Subscriber subscriber) {
        return new BlockingCall(shared, commandClass, envelope, loop.monotonicMillis() + timeoutMillis, subscriber);
    }

    private Outcome waitFor(BlockingCall call) {
        requireMayWait();
        post(call);
        beforeBlocking();
        return call.await();
    }

    /** Leaves nothing undone that a callback on this thread has put off, and frees the loop of this thread. */
    private void beforeBlocking() {
        wakeOthers();
        handoffLoop.beforeBlocking();
    }

    /** Wakes the loop for the calls that callbacks have made, and a caller for the room that they have left. */
    private void wakeOthers() {
        inbox.flush();
        limiter.wakeWaiter();
    }

    void requireMayWait() {
        if (subscriptions.isInListener()) {
            throw new IllegalStateException(
                    "An event's listener cannot wait for its own client, whose results come after it; use submit, and do not wait for its future.");
        }
    }

    private boolean enter(OpenCall call) throws InterruptedException {
        if (callbacks.isCallingBack()) {
            call.weight = limiter.knownWeight(call.estimate, call.size());
            if (limiter.overdraw(call.weight)) {
                return true;
            }
        } else if (Thread.interrupted()) {
            throw new InterruptedException();
        } else {
            call.weight = limiter.weight(call.estimate, call.size());
            if (limiter.tryEnter(call.weight)) {
                return true;
            }
        }
        if (subscriptions.isInListener()) {
            return false;
        }
        beforeBlocking();
        return limiter.enter(call.weight, call.deadlineMillis - loop.monotonicMillis());
    }

    /** Admits the call and adds it to the inbox, which the caller must then flush. */
    private void post(OpenCall call) {
        String refusal = limits.refusal(call.size());
        if (refusal != null) {
            throw new NotRunException(refusal);
        }
        try {
            if (!enter(call)) {
                throw new NotRunException(
                        "Too many calls are open: the cluster is down or overloaded, or maxOpenCalls is too low.");
            }
        } catch (InterruptedException e) {
            throw interruptedBeforeSending();
        }
        if (!inbox.add(call)) {
            call.leave();
            throw new NotRunException("The client is closed.");
        }
    }

    private static NotRunException interruptedBeforeSending() {
        Thread.currentThread().interrupt();
        return new NotRunException("The caller was interrupted before the command was sent.");
    }

    private void endCalls(String why) {
        try {
            inbox.close();
            router.close(why);
        } finally {
            callsEnded.complete(null);
        }
    }

    private void loopFailed(Throwable cause) {
        LOG.error("The client has stopped", cause);
        endCalls("The client has stopped: " + cause);
        new Thread(this::close, "rookery-client-stop").start();
    }

    /** A future that throws if a listener waits for it, since that wait could never end. */
    private final class ResultFuture<R extends @Nullable Object> extends CompletableFuture<R> {
        @Override
        public R join() {
            prepareToWait();
            return super.join();
        }

        @Override
        public R get() throws InterruptedException, ExecutionException {
            prepareToWait();
            return super.get();
        }

        @Override
        public R get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
            if (!isDone()) {
                beforeBlocking();
            }
            return super.get(timeout, unit);
        }

        @Override
        public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
            return new ResultFuture<>();
        }

        private void prepareToWait() {
            if (!isDone()) {
                requireMayWait();
                beforeBlocking();
            }
        }
    }
}
