package dev.rookery.internal.simulator;

import dev.rookery.Command;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.client.Call;
import dev.rookery.internal.client.Caller;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.net.AddressBook;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** The production {@link Caller}, in a process of its own. */
final class SimulatedClient {
    static final long PATIENT_MILLIS = 600_000;

    final Host host;
    final History history;
    final boolean keysMove;
    final boolean ordered;
    final List<Request> subscriptions = new ArrayList<>();

    private final Caller caller;
    private long timeoutMillis;

    private SimulatedClient(
            World world,
            boolean knowsAll,
            PartitioningOracle oracle,
            boolean ordered,
            OptionalInt follower,
            long timeoutMillis) {

        this.host = world.newClientHost();
        this.history = world.history();
        this.keysMove = world.scenario().isDynamic();
        this.ordered = ordered;
        this.timeoutMillis = timeoutMillis;
        this.caller = new Caller(
                host,
                new AddressBook(
                        knowsAll ? world.scenario().config() : world.scenario().firstConfig()),
                oracle,
                ordered,
                follower);
    }

    /** @param knowsAll whether its settings also list the partitions that are added */
    static SimulatedClient plain(World world, boolean knowsAll, PartitioningOracle oracle) {
        return new SimulatedClient(world, knowsAll, oracle, false, OptionalInt.empty(), PATIENT_MILLIS);
    }

    /** It may be ordered, impatient, without the service's oracle, or read from followers. */
    static SimulatedClient draw(World world, PartitioningOracle oracle) {
        Agenda agenda = world.agenda();
        return new SimulatedClient(
                world,
                world.scenario().clientsKnowAll(),
                agenda.oneIn(5) ? PartitioningOracle.byHash() : oracle,
                agenda.oneIn(4),
                agenda.oneIn(2) ? OptionalInt.of(agenda.random.nextInt()) : OptionalInt.empty(),
                agenda.oneIn(4) ? 50 : PATIENT_MILLIS);
    }

    long deadlineMillis() {
        return host.monotonicMillis() + timeoutMillis;
    }

    boolean isPatient() {
        return timeoutMillis == PATIENT_MILLIS;
    }

    void bePatient() {
        timeoutMillis = PATIENT_MILLIS;
    }

    Request send(Command<?> command, Consumer<Request> onEnd) {
        return start(
                new Request(this, command, CommandType.of(command.getClass()).envelope(command), onEnd));
    }

    Request subscribe(String key) {
        Request request = new Request(
                this, null, new Envelope(Service.SUBSCRIBE, Footprint.reads(key), Bytes.EMPTY), ended -> {});
        subscriptions.add(request);
        return start(request);
    }

    /** For a command that the history leaves out. One with no answer counts as refused. */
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
        host.execute(() -> caller.start(call));
    }

    private Request start(Request request) {
        history.requests.add(request);
        host.execute(() -> caller.start(request));
        return request;
    }
}
