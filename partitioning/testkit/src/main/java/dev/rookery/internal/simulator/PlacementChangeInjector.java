package dev.rookery.internal.simulator;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.client.ResizeCall;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.placement.OracleAdminCommands;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.placement.ResizeOrder;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.resize.ResizeCoordinator;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Keeps the placement of a cluster changing while commands are in flight. It gives an operator's orders, and with dynamic
 * placement also sends placement changes of its own, as a deposed leader of the oracle might.
 */
final class PlacementChangeInjector {
    private static final long POLL_MICROS = 20_000;

    private final EventQueue events;
    private final Scenario scenario;
    private final List<SimulatedLog> logs;
    private final SimulatedClient operator;
    private final List<String> keys = new ArrayList<>();
    private final List<Integer> staying;
    private final Queue<Integer> spare;
    private final double changesPerCommand;
    /** A plan fails while the location oracle has not been upgraded, if its sample has a later version's keys. */
    private final boolean plansMayFail;

    /** A sole partition may store keys that its oracle does not know: a later version's, or those of a user's service. */
    private final boolean joinsMayFail;

    private int open;
    private int resizes;

    PlacementChangeInjector(SimulationContext context, List<SimulatedLog> logs, SimulatedClient operator) {
        ClusterConfig config = context.scenario().config();
        this.events = context.events();
        this.scenario = context.scenario();
        this.logs = logs.stream().filter(log -> log.partition != Node.ORACLE).toList();
        this.operator = operator;
        this.plansMayFail = context.plan().hasReleases();
        this.joinsMayFail = plansMayFail || !context.isAllFeatures();
        this.staying = new ArrayList<>(
                IntStream.range(0, config.initialPartitions()).boxed().toList());
        this.spare = new ArrayDeque<>(IntStream.range(config.initialPartitions(), config.partitionBound())
                .boxed()
                .toList());
        this.changesPerCommand = scenario.resizes() ? context.events().oneOf(List.of(0.05, 0.2, 0.5)) : 0;
        if (scenario.switchMicros() > 0) {
            logs.stream()
                    .filter(log -> log.partition == Node.ORACLE)
                    .forEach(log ->
                            List.copyOf(log.members).forEach(member -> log.crash(member, scenario.switchMicros())));
        }
    }

    /** Called for each command that is sent. May start a placement change, or give an order. */
    void maybeChange(Footprint footprint) {

        IntStream.range(0, footprint.keyCount()).mapToObj(footprint::key).forEach(keys::add);
        if (changesPerCommand > 0 && events.random.nextDouble() < changesPerCommand) {
            boolean isDynamic = scenario.isDynamic() && events.nowMicros() >= scenario.switchMicros();
            switch (isDynamic ? events.random.nextInt(10) : events.random.nextInt(1, 4)) {
                case 0 -> repartition(new OracleAdminCommands.Repartition(events.random.nextLong()));
                case 1, 2 -> grow();
                case 3 -> shrink();
                default -> moveSome();
            }
        }
    }

    boolean isDone() {
        return open == 0;
    }

    /** The keys of the commands that have been sent. */
    List<String> keys() {
        return keys;
    }

    /** How many partitions were added or removed. */
    int resizes() {
        return resizes;
    }

    private void grow() {
        Integer partition = spare.poll();
        if (partition != null) {
            resize(new ResizeOrder(partition, true, scenario.config().nodes(partition)), () -> {
                resizes++;
                staying.add(partition);
            });
        }
    }

    /** Removes a random partition. If clients know only the initial partitions, partition 0 is never shut down. */
    private void shrink() {
        if (staying.size() > 1) {
            int partition = staying.remove(events.random.nextInt(staying.size()));
            resize(new ResizeOrder(partition, false, scenario.config().nodes(partition)), () -> {
                resizes++;
                if (partition > 0 || scenario.clientsKnowAll()) {
                    logs.get(partition).shutDown();
                }
            });
        }
    }

    /** Sends a random move, based on the placement of a random replica, which may be far behind. */
    private void moveSome() {
        Placement placement = events.oneOf(events.oneOf(logs).members).state().placement();
        List<Integer> members = placement.layout().stream().boxed().toList();
        PlacementChange.Move move = new PlacementChange.Move(new TreeMap<>(), new TreeMap<>());
        for (int left = keys.isEmpty() ? 0 : events.random.nextInt(1, 4); left > 0; left--) {
            String key = events.oneOf(keys);
            int target = events.oneOf(members);
            if (!ExecutionHistory.isPlaceable(placement, key)) {
                continue;
            }
            if (events.oneIn(4) && placement.partitionOfSlot(placement.slotOf(key)) != target) {
                move.slots().put(placement.slotOf(key), target);
            } else if (placement.mayOverride(key) && placement.owner(key) != target) {
                move.keys().put(key, target);
            }
        }
        if (!move.isEmpty()) {
            open++;
            operator.sendTo(placement.layout().first(), move.envelope(placement.epoch() + 1), outcome -> open--);
        }
    }

    private void repartition(OracleAdminCommands.Repartition request) {
        open++;
        CommandType type = CommandType.of(request.getClass());
        operator.sendTo(
                Node.ORACLE,
                type.envelope(request),
                outcome -> operator.process.after(POLL_MICROS, () -> {
                    open--;
                    boolean isDone = outcome.kind() == Outcome.Kind.DONE && type.resultOf(request, outcome) != null;
                    if (!isDone && !(plansMayFail && outcome.kind() == Outcome.Kind.FAILED)) {
                        repartition(request);
                    }
                }));
    }

    private void resize(ResizeOrder order, Runnable then) {
        open++;
        operator.process.execute(new OperatorCommand(order, then)::start);
    }

    /** An operator's command to add or remove a partition. It may be killed at any time, and is then run again. */
    private final class OperatorCommand implements ResizeCall.Listener {
        private final ResizeOrder order;
        private final Runnable then;
        private boolean hasEnded;

        OperatorCommand(ResizeOrder order, Runnable then) {
            this.order = order;
            this.then = then;
        }

        void start() {
            ResizeCall call = new ResizeCall(operator.process, new AddressBook(scenario.config()), order, this);
            if (scenario.faultsPerCommand() > 0 && events.oneIn(3)) {
                operator.process.after(events.spanMicros(500), () -> {
                    call.close();
                    runAgain();
                });
            }
        }

        @Override
        public void ended(String refusal) {
            if (refusal.isEmpty() || (joinsMayFail && refusal.startsWith(ResizeCoordinator.CANNOT_ADD))) {
                hasEnded = true;
                open--;
                if (refusal.isEmpty()) {
                    then.run();
                }
            } else {
                runAgain();
            }
        }

        @Override
        public void refused(String reason) {
            runAgain();
        }

        private void runAgain() {
            if (!hasEnded) {
                hasEnded = true;
                operator.process.after(events.spanMicros(300), new OperatorCommand(order, then)::start);
            }
        }
    }
}
