package dev.rookery.internal.simulator;

import dev.rookery.Command;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.client.Call;
import dev.rookery.internal.client.RequestRouter;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The production {@link RequestRouter}, in a process of its own. */
final class SimulatedClient {
    static final long LONG_TIMEOUT_MILLIS = 600_000;

    final SimulatedProcess process;
    final ExecutionHistory history;
    final boolean keysMove;
    final boolean ordered;
    final List<SimulatedCall> subscriptions = new ArrayList<>();

    private final RequestRouter router;
    private long timeoutMillis;

    private SimulatedClient(
            SimulationContext context,
            boolean knowsAll,
            PartitioningOracle oracle,
            boolean ordered,
            OptionalInt follower,
            long timeoutMillis) {

        this.process = context.newClientHost();
        this.history = context.history();
        this.keysMove = context.scenario().resizes();
        this.ordered = ordered;
        this.timeoutMillis = timeoutMillis;
        this.router = new RequestRouter(
                process,
                new AddressBook(
                        knowsAll
                                ? context.scenario().config()
                                : context.scenario().firstConfig()),
                oracle,
                ordered,
                follower);
    }

    /**
     * Creates a client with the default settings and a long timeout.
     *
     * @param knowsAll whether the client's settings also list the partitions that are added later
     */
    static SimulatedClient plain(SimulationContext context, boolean knowsAll, PartitioningOracle oracle) {
        return new SimulatedClient(context, knowsAll, oracle, false, OptionalInt.empty(), LONG_TIMEOUT_MILLIS);
    }

    /**
     * Creates a client with random settings: it may be in ordered mode, have a short timeout, lack the service's
     * oracle, or read from followers.
     */
    static SimulatedClient draw(SimulationContext context, PartitioningOracle oracle) {
        EventQueue events = context.events();
        return new SimulatedClient(
                context,
                context.scenario().clientsKnowAll(),
                events.oneIn(5) ? PartitioningOracle.byHash() : oracle,
                events.oneIn(4),
                events.oneIn(2) ? OptionalInt.of(events.random.nextInt()) : OptionalInt.empty(),
                events.oneIn(4) ? 50 : LONG_TIMEOUT_MILLIS);
    }

    /** Creates a client that has learned nothing yet, and has a long timeout. It may be ordered, or lack the service's oracle. */
    static SimulatedClient newcomer(SimulationContext context, PartitioningOracle oracle) {
        EventQueue events = context.events();
        return new SimulatedClient(
                context,
                true,
                events.oneIn(2) ? PartitioningOracle.byHash() : oracle,
                events.oneIn(3),
                OptionalInt.empty(),
                LONG_TIMEOUT_MILLIS);
    }

    long deadlineMillis() {
        return process.monotonicMillis() + timeoutMillis;
    }

    boolean hasLongTimeout() {
        return timeoutMillis == LONG_TIMEOUT_MILLIS;
    }

    void useLongTimeout() {
        timeoutMillis = LONG_TIMEOUT_MILLIS;
    }

    SimulatedCall send(Command<?> command, Consumer<SimulatedCall> onEnd) {
        return start(callOf(command, onEnd));
    }

    /** Sends a series whose head is a command of the service, and returns its calls with the head first. */
    List<SimulatedCall> sendSeries(Command<?> head, List<Command<?>> commands, Consumer<SimulatedCall> onEnd) {
        List<SimulatedCall> calls =
                commands.stream().map(command -> callOf(command, onEnd)).toList();
        SimulatedCall first = callOf(head, ended -> {
            if (ended.whyGivenUp != null) {
                process.execute(() -> calls.stream()
                        .filter(call -> !call.hasEnded())
                        .forEach(call -> call.gaveUp(ended.mayHaveRun, "Its head was given up.")));
            }
            onEnd.accept(ended);
        });
        first.lead(calls);
        first.behind = calls;
        start(first);
        history.requests.addAll(calls);
        return Stream.concat(Stream.of(first), calls.stream()).toList();
    }

    SimulatedCall subscribe(String key) {
        SimulatedCall request = new SimulatedCall(
                this,
                null,
                new Envelope(SystemCommand.Subscription.SUBSCRIBE, Footprint.reads(key), ByteSlice.EMPTY),
                ended -> {});
        subscriptions.add(request);
        return start(request);
    }

    /** Sends a command that is not recorded in the history. A command with no answer counts as refused. */
    void sendTo(int partition, Envelope command, Consumer<Outcome> listener) {
        Call call = new Call(command, false, deadlineMillis()) {
            @Override
            protected void answered(Outcome outcome) {
                listener.accept(outcome);
            }

            @Override
            protected void gaveUp(boolean mayHaveRun, String why) {
                listener.accept(Outcome.refused(why));
            }
        };
        call.pin(partition);
        process.execute(() -> router.start(call));
    }

    private SimulatedCall callOf(Command<?> command, Consumer<SimulatedCall> onEnd) {
        return new SimulatedCall(
                this, command, CommandType.of(command.getClass()).envelope(command), onEnd);
    }

    private SimulatedCall start(SimulatedCall request) {
        history.requests.add(request);
        process.execute(() -> router.start(request));
        return request;
    }
}
