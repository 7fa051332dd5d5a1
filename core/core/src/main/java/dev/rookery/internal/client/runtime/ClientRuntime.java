package dev.rookery.internal.client.runtime;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.DataDependent;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.NotRunException;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.PartitioningOracle;
import dev.rookery.Subscription;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.client.Call;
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
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Mailbox;
import dev.rookery.internal.transport.Signer;
import dev.rookery.scheduling.Footprint;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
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
    private final NettyLoop loop;
    private final CallbackExecutor callbacks;
    private final RequestRouter router;
    private final Mailbox<Call> mailbox;
    private final SubscriptionQueue.Shared subscriptions;
    private final CompletableFuture<@Nullable Void> callsEnded = new CompletableFuture<>();
    /** Once a client has subscribed, a blocking call's result also waits for the events before it. */
    private volatile boolean subscribed;
    /** Guarded by this, so that no call is posted after the open calls have been given up. */
    private boolean closed;

    public ClientRuntime(
            ClusterConfig config,
            PartitioningOracle oracle,
            Duration timeout,
            int maxOpenCalls,
            boolean ordered,
            boolean followerReads) {

        this.isByzantine = config.faults() == Faults.BYZANTINE;
        ByzantineProvider byzantine = isByzantine ? ByzantineProvider.load() : null;
        Tls tls = Tls.of(config);
        Signer signer = isByzantine ? requireNonNull(tls).signer() : null;
        this.loop = new NettyLoop("rookery-client", true, tls, this::loopFailed);
        this.callbacks = new CallbackExecutor(loop);
        this.limits = new SizeLimits(config.maxCommandBytes());
        this.timeoutMillis = timeout.toMillis();
        this.limiter = new InFlightLimiter(maxOpenCalls);
        OptionalInt follower =
                followerReads ? OptionalInt.of(ThreadLocalRandom.current().nextInt()) : OptionalInt.empty();
        EventLoop routerLoop = byzantine == null
                ? loop
                : byzantine.clientLoop(
                        loop, config, requireNonNull(signer), System::currentTimeMillis, new SecureRandom()::nextLong);
        RequestRouter made = new RequestRouter(routerLoop, new AddressBook(config), oracle, ordered, follower);
        this.router = made;
        this.backlog = new ResultBacklog(loop, Runtime.getRuntime().maxMemory() / 4, made::pauseReading);
        this.mailbox = new Mailbox<>(loop, made::start);
        this.subscriptions =
                new SubscriptionQueue.Shared(callbacks, subscriber -> loop.execute(() -> made.cancel(subscriber)));
    }

    /** Returns the timeout if it is in the allowed range, and throws otherwise. */
    public static Duration checkedTimeout(Duration timeout) {
        if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(365)) > 0) {
            throw new IllegalArgumentException("A timeout must be between a millisecond and a year.");
        }
        return timeout;
    }

    public <R extends @Nullable Object> R call(Command<R> command) {
        Outcome outcome = waitFor(prepare(command, null));
        return CommandType.of(command.getClass()).resultOf(command, outcome);
    }

    public <R extends @Nullable Object> CompletableFuture<R> submit(Command<R> command) {
        return start(command, null);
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
        return start(command, consumer);
    }

    private <R extends @Nullable Object> CompletableFuture<R> start(Command<R> command, @Nullable Executor consumer) {
        CompletableFuture<R> future = new ResultFuture<>();
        try {
            OpenCall call = prepare(command, new Completion() {
                @Override
                public void complete(Supplier<Outcome> outcome) {
                    try {
                        future.complete(CommandType.of(command.getClass()).resultOf(command, outcome.get()));
                    } catch (RuntimeException | Error e) {
                        future.completeExceptionally(e);
                    }
                }

                @Override
                public boolean isDone() {
                    return future.isDone();
                }
            });
            call.consumer = consumer;
            post(call);
        } catch (NotRunException e) {
            future.completeExceptionally(e);
        }
        return future;
    }

    /** As {@link #call}, for a command of the location oracle. */
    public <R extends @Nullable Object> R callOracle(Command<R> command) {
        OpenCall call = prepare(command, null);
        call.pin(Node.ORACLE);
        return CommandType.of(command.getClass()).resultOf(command, waitFor(call));
    }

    /** Sends a system command. The returned supplier waits for its outcome, or throws as {@link #call} does. */
    public Supplier<Outcome> send(Envelope command) {
        OpenCall call = new OpenCall(Envelope.class, command, null, null);
        post(call);
        return () -> awaitEnd(call);
    }

    public <E> Subscription subscribe(String key, Class<E> type, Consumer<? super E> listener) {
        if (isByzantine) {
            throw new NotRunException("Byzantine mode does not protect events, and so has no subscriptions.");
        }
        SubscriptionQueue<E> subscription = new SubscriptionQueue<>(subscriptions, type, listener);
        subscribed = true;
        try {
            Outcome outcome = waitFor(new OpenCall(
                    Subscription.class,
                    new Envelope(SystemCommand.Subscription.SUBSCRIBE, Footprint.reads(key), ByteSlice.EMPTY),
                    null,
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
        callsEnded.join();
        loop.close();
        callbacks.close();
    }

    private OpenCall prepare(Command<?> command, @Nullable Completion completion) {
        Class<?> commandClass = command.getClass();
        try {
            return new OpenCall(commandClass, CommandType.of(commandClass).envelope(command), completion, null);
        } catch (RuntimeException e) {
            NotRunException refusal =
                    new NotRunException(commandClass.getSimpleName() + " cannot be sent: " + e.getMessage());
            refusal.initCause(e);
            throw refusal;
        }
    }

    private Outcome waitFor(OpenCall call) {
        requireMayWait();
        post(call);
        return awaitEnd(call);
    }

    private static Outcome awaitEnd(OpenCall call) {
        try {
            requireNonNull(call.ended).await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OutcomeUnknownException("The caller was interrupted before the answer came.");
        }
        return call.outcome();
    }

    void requireMayWait() {
        if (isInListener()) {
            throw new IllegalStateException(
                    "An event's listener cannot wait for its own client, whose results come after it; use submit, and do not wait for its future.");
        }
    }

    private boolean enter(OpenCall call) throws InterruptedException {
        if (callbacks.isCallingBack()) {
            call.weight = limiter.knownWeight(call.commandClass, call.size());
            if (limiter.overdraw(call.weight)) {
                return true;
            }
        }
        return limiter.enter(call.weight, isInListener() ? 0 : timeoutMillis);
    }

    private boolean isInListener() {
        return subscribed && subscriptions.isInListener();
    }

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
        synchronized (this) {
            if (closed) {
                limiter.leave(call.weight);
                throw new NotRunException("The client is closed.");
            }
            mailbox.post(call);
        }
    }

    private static NotRunException interruptedBeforeSending() {
        Thread.currentThread().interrupt();
        return new NotRunException("The caller was interrupted before the command was sent.");
    }

    private void endCalls(String why) {
        synchronized (this) {
            closed = true;
        }
        try {
            mailbox.drain();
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
            requireMayWaitIfOpen();
            return super.join();
        }

        @Override
        public R get() throws InterruptedException, ExecutionException {
            requireMayWaitIfOpen();
            return super.get();
        }

        @Override
        public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
            return new ResultFuture<>();
        }

        private void requireMayWaitIfOpen() {
            if (!isDone()) {
                requireMayWait();
            }
        }
    }

    /** Completes a future, and hides the type of its result. */
    private interface Completion {
        void complete(Supplier<Outcome> outcome);

        boolean isDone();
    }

    /** A user's call. It has either a completion, or a thread that waits on {@link #ended}. */
    private final class OpenCall extends Call implements CallbackExecutor.Item {
        int weight;
        final @Nullable CountDownLatch ended;
        /** Runs the completion, in place of the client's own threads. */
        @Nullable
        Executor consumer;

        private final Class<?> commandClass;
        private final @Nullable Completion completion;
        private final @Nullable Subscriber subscriber;
        private @Nullable Outcome outcome;
        private boolean mayHaveRun;
        private String why = "";

        OpenCall(
                Class<?> commandClass,
                Envelope envelope,
                @Nullable Completion completion,
                @Nullable Subscriber subscriber) {
            super(envelope, DataDependent.class.isAssignableFrom(commandClass), loop.monotonicMillis() + timeoutMillis);
            this.commandClass = commandClass;
            this.completion = completion;
            this.subscriber = subscriber;
            this.ended = completion == null ? new CountDownLatch(1) : null;
            this.weight = limiter.weight(commandClass, size());
        }

        @Override
        protected @Nullable Subscriber subscriber() {
            return subscriber;
        }

        @Override
        protected void answered(Outcome answer) {
            outcome = answer;
            limiter.sawResult(commandClass, answer.body().length());
            backlog.add(answer.body().length());
            end();
        }

        @Override
        protected void gaveUp(boolean unknown, String reason) {
            mayHaveRun = unknown;
            why = reason;
            end();
        }

        @Override
        public void run() {
            limiter.leave(weight);
            handOver();
        }

        private void handOver() {
            if (outcome != null) {
                backlog.remove(outcome.body().length());
            }
            if (completion == null) {
                requireNonNull(ended).countDown();
            } else {
                completion.complete(this::outcome);
            }
        }

        @Override
        public boolean canBeOvertaken() {
            return completion != null && completion.isDone();
        }

        Outcome outcome() {
            if (outcome == null) {
                throw mayHaveRun ? new OutcomeUnknownException(why) : new NotRunException(why);
            }
            return outcome;
        }

        private void end() {
            if (consumer != null) {
                limiter.leave(weight);
                consumer.execute(this::handOver);
            } else if (completion == null && !subscribed) {
                run();
            } else {
                callbacks.add(this);
            }
        }
    }
}
