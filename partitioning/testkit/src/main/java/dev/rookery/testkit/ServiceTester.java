package dev.rookery.testkit;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.CommandContext;
import dev.rookery.CommandFailedException;
import dev.rookery.NotRunException;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.Instantiator;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.store.Timer;
import dev.rookery.scheduling.Footprint;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a service's handlers on the calling thread, with no cluster, for unit tests. Commands, objects and results are
 * encoded, footprints are enforced and failures are undone, as on a replica. Time stands still until {@link #advance} moves
 * it, and {@code random()} gives the same numbers in each run of a test. For one thread.
 */
public final class ServiceTester {
    private static final SizeLimits LIMITS = new SizeLimits(1 << 20);
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    /** Ends the wait for a timer that sets itself again for the same time. */
    private static final int MAX_FIRINGS = 1_000_000;

    private final CommandContext context;
    private final CommandExecutor executor;
    private final ObjectStore store = new ObjectStore();
    private final List<Event> events = new ArrayList<>();
    private long nowMillis = START.toEpochMilli();
    private long commands;
    private String caller = Invocation.NO_CALLER;
    private boolean isRunning;

    private ServiceTester(StateMachine service) {
        context = CommandContext.of(service);
        executor = new CommandExecutor(service, LIMITS);
    }

    /** A tester with no objects, whose time is the start of the year 2030 in UTC. */
    public static ServiceTester of(StateMachine service) {
        return new ServiceTester(service);
    }

    /** Runs a command, and returns or throws as {@link dev.rookery.Client#call} does. */
    public <R extends @Nullable Object> R call(Command<R> command) {
        CommandType type = CommandType.of(command.getClass());
        Envelope envelope = type.envelope(command);
        String refusal = executor.knows(type.name())
                ? executor.decoder().whyUndecodable(envelope)
                : "The service has no command " + type.name() + "; declare it in the service's constructor.";
        refusal = refusal == null ? LIMITS.refusal(envelope.bodyLength()) : refusal;
        if (refusal != null) {
            throw new NotRunException(refusal);
        }
        return type.resultOf(command, execute(envelope, this::runHandler));
    }

    /**
     * Runs the code as the handler of a command that may use any key: to set objects up, or to test code that takes a
     * context. What the code throws undoes its writes, and is thrown on.
     */
    public void run(Consumer<CommandContext> code) {
        List<RuntimeException> thrown = new ArrayList<>();
        Outcome outcome = execute(
                new Envelope("The test's code", Footprint.everything(), ByteSlice.EMPTY),
                (invocation, views) -> executor.executeCode(invocation, views.get(), () -> {
                    try {
                        code.accept(context);
                    } catch (RuntimeException e) {
                        thrown.add(e);
                        throw e;
                    }
                }));
        if (!thrown.isEmpty()) {
            throw thrown.get(0);
        }
        requireDone(outcome);
    }

    /** As {@link #run}, and returns the code's result: to look at objects. */
    public <T extends @Nullable Object> T get(Function<CommandContext, T> code) {
        List<T> result = new ArrayList<>();
        run(state -> result.add(code.apply(state)));
        return result.get(0);
    }

    /** The events of that class, or of all that a sealed type permits, that commands have emitted for the key, in order. */
    public <E> List<E> events(String key, Class<E> type) {
        List<E> found = new ArrayList<>();
        for (Event event : events) {
            for (Class<?> concrete : Instantiator.concrete(type)) {
                TypeCodec codec = TypeCodec.event(concrete);
                Decoder in = new Decoder(event.encoded());
                if (event.key().equals(key) && in.text().equals(codec.name())) {
                    found.add(type.cast(requireNonNull(codec.decode(in.rest()))));
                }
            }
        }
        return found;
    }

    /** The time that a handler's {@code now()} gives. */
    public Instant now() {
        return Instant.ofEpochMilli(nowMillis);
    }

    /**
     * Moves the time on, and fires each timer that becomes due, at its time.
     *
     * @throws CommandFailedException if a timer's command fails, which a cluster would only log. The time stays at that
     *     timer's.
     */
    public void advance(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("The time cannot go back.");
        }
        long endMillis = Math.addExact(nowMillis, time.toMillis());
        for (int firings = 0; firings < MAX_FIRINGS; firings++) {
            Timer.Due due = firstTimer();
            if (due == null || due.millis() > endMillis) {
                nowMillis = endMillis;
                return;
            }
            nowMillis = Math.max(nowMillis, due.millis());
            Timer timer = requireNonNull(store.reader().timer(due));
            requireDone(execute(timer.fire(due.key(), due.name()), this::runHandler));
        }
        throw new IllegalStateException(
                "Over " + MAX_FIRINGS + " timers are due; one may set itself again without end.");
    }

    /** Sets the name that {@code caller()} gives from now on; with null, it is empty again. */
    public void setCaller(@Nullable String name) {
        caller = name == null ? Invocation.NO_CALLER : name;
    }

    private Timer.@Nullable Due firstTimer() {
        List<Timer.Due> first = new ArrayList<>();
        store.reader().forEachTimer(null, due -> !first.add(due));
        return first.isEmpty() ? null : first.get(0);
    }

    private Outcome runHandler(Invocation invocation, Supplier<TransactionView> views) {
        return executor.runsInSteps(invocation.envelope())
                ? executor.steps().execute(invocation, key -> true, key -> true, store.reader(), views)
                : executor.execute(invocation, views.get(), anyNeededKeys -> true);
    }

    /** Commits nothing if the runner throws. */
    private Outcome execute(Envelope command, BiFunction<Invocation, Supplier<TransactionView>, Outcome> runner) {
        if (isRunning) {
            throw new IllegalStateException("A command cannot run within another.");
        }
        List<LocalView> views = new ArrayList<>();
        Invocation invocation = new Invocation(command, nowMillis, Invocation.seedOf(0, 1, ++commands), caller);
        isRunning = true;
        try {
            Outcome outcome = runner.apply(invocation, () -> {
                LocalView view = new LocalView(store).withoutInPlaceChanges();
                views.add(view);
                return view;
            });
            for (LocalView view : views) {
                view.commit();
                events.addAll(view.events());
            }
            return outcome;
        } finally {
            isRunning = false;
        }
    }

    private static void requireDone(Outcome outcome) {
        if (outcome.kind() == Outcome.Kind.FAILED) {
            throw CommandType.exceptionOf(Failure.read(outcome.body()));
        } else if (outcome.kind() != Outcome.Kind.DONE) {
            throw new NotRunException("A timer's command could not run, or needed more keys too often.");
        }
    }
}
