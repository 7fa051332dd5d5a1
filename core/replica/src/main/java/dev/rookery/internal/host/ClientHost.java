package dev.rookery.internal.host;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.NotRunException;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.client.Call;
import dev.rookery.internal.client.Caller;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.net.Mailbox;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Footprint;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries calls from users' threads to a {@link Caller} and back. Commands and results are coded on those threads. */
public final class ClientHost {
    private static final Logger LOG = LoggerFactory.getLogger(ClientHost.class);

    private final Placement placement;
    private final Limits limits;
    private final long timeoutMillis;
    private final Window window;
    private final NettyLoop loop = new NettyLoop("rookery-client", true, this::loopFailed);
    private final Callbacks callbacks = new Callbacks(loop);
    private final Caller caller;
    private final Mailbox<Call> mailbox;
    private final CompletableFuture<@Nullable Void> callsEnded = new CompletableFuture<>();
    /** Guarded by this, so that no call is posted after the last have been given up. */
    private boolean closed;

    public ClientHost(ClusterConfig config, PartitioningOracle oracle, Duration timeout, int maxOpenCalls) {
        this.placement = new Placement(oracle, config.partitions());
        this.limits = new Limits(config.maxCommandBytes());
        this.timeoutMillis = timeout.toMillis();
        this.window = new Window(maxOpenCalls);
        this.caller = new Caller(loop, config);
        this.mailbox = new Mailbox<>(loop, caller::start);
    }

    public <R extends @Nullable Object> R call(Command<R> command) {
        CountDownLatch ended = new CountDownLatch(1);
        TypedCall<R> call = start(command, done -> {
            window.leave(done.weight);
            ended.countDown();
        });
        try {
            ended.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new OutcomeUnknownException("The caller was interrupted before the answer came.");
        }
        return call.result();
    }

    public <R extends @Nullable Object> CompletableFuture<R> submit(Command<R> command) {
        CompletableFuture<R> future = new CompletableFuture<>();
        try {
            start(
                    command,
                    done -> callbacks.add(() -> {
                        window.leave(done.weight);
                        try {
                            future.complete(done.result());
                        } catch (RuntimeException | Error e) {
                            future.completeExceptionally(e);
                        }
                    }));
        } catch (NotRunException e) {
            future.completeExceptionally(e);
        }
        return future;
    }

    public void close() {
        loop.execute(() -> endCalls("The client was closed."));
        callsEnded.join();
        loop.close();
        callbacks.close();
    }

    private <R extends @Nullable Object> TypedCall<R> start(Command<R> command, Consumer<TypedCall<R>> onEnd) {
        long deadlineMillis = loop.monotonicMillis() + timeoutMillis;
        Class<?> commandClass = command.getClass();
        TypedCall<R> call;
        try {
            CommandType type = CommandType.of(commandClass);
            Footprint footprint = requireNonNull(command.footprint(), "its footprint is null");
            Bytes body = new Envelope(type.name(), footprint, type.command().encode(command)).body();
            call = new TypedCall<>(commandClass, type, body, placement.coordinator(footprint), deadlineMillis, onEnd);
        } catch (RuntimeException e) {
            NotRunException refusal =
                    new NotRunException(commandClass.getSimpleName() + " cannot be sent: " + e.getMessage());
            refusal.initCause(e);
            throw refusal;
        }
        String refusal = limits.refusal(call.commandBytes);
        if (refusal != null) {
            throw new NotRunException(refusal);
        }
        post(call);
        return call;
    }

    private void post(TypedCall<?> call) {
        try {
            if (!window.enter(call.weight, timeoutMillis)) {
                throw new NotRunException(
                        "Too many calls stayed open for too long; the cluster is down or overloaded.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new NotRunException("The caller was interrupted before the command was sent.");
        }
        synchronized (this) {
            if (closed) {
                window.leave(call.weight);
                throw new NotRunException("The client is closed.");
            }
            mailbox.post(call);
        }
    }

    private void endCalls(String why) {
        synchronized (this) {
            closed = true;
        }
        try {
            mailbox.drain();
            caller.close(why);
        } finally {
            callsEnded.complete(null);
        }
    }

    private void loopFailed(Throwable cause) {
        LOG.error("The client has stopped", cause);
        endCalls("The client has stopped: " + cause);
        new Thread(this::close, "rookery-client-stop").start();
    }

    private final class TypedCall<R extends @Nullable Object> extends Call {
        final Class<?> commandClass;
        final CommandType commandType;
        final int commandBytes;
        final int weight;
        final Consumer<TypedCall<R>> onEnd;

        @Nullable
        Outcome outcome;

        boolean mayHaveRun;
        String why = "";

        TypedCall(
                Class<?> commandClass,
                CommandType type,
                Bytes body,
                int coordinator,
                long deadlineMillis,
                Consumer<TypedCall<R>> onEnd) {
            super(type.name(), body, coordinator, deadlineMillis);
            this.commandClass = commandClass;
            this.commandType = type;
            this.commandBytes = body.length();
            this.weight = window.weight(commandClass, commandBytes);
            this.onEnd = onEnd;
        }

        @Override
        protected void answered(Outcome answer) {
            outcome = answer;
            window.sawResult(commandClass, answer.body().length());
            onEnd.accept(this);
        }

        @Override
        protected void gaveUp(boolean unknown, String reason) {
            mayHaveRun = unknown;
            why = reason;
            onEnd.accept(this);
        }

        R result() {
            if (outcome == null) {
                throw mayHaveRun ? new OutcomeUnknownException(why) : new NotRunException(why);
            }
            return commandType.resultOf(outcome);
        }
    }
}
