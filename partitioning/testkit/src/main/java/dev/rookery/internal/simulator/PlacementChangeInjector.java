package dev.rookery.internal.simulator;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.placement.OracleAdminCommands;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the placement of a cluster changing while commands are in flight. It gives the location oracle an operator's
 * orders, and also sends placement changes of its own, as a deposed leader of the oracle might.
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

    private int open;
    private int resizes;

    PlacementChangeInjector(SimulationContext context, List<SimulatedLog> logs, SimulatedClient operator) {
        ClusterConfig config = context.scenario().config();
        this.events = context.events();
        this.scenario = context.scenario();
        this.logs = logs.stream().filter(log -> log.partition != Node.ORACLE).toList();
        this.operator = operator;
        this.plansMayFail = context.plan().hasReleases();
        this.staying = new ArrayList<>(
                IntStream.range(0, config.initialPartitions()).boxed().toList());
        this.spare = new ArrayDeque<>(IntStream.range(config.initialPartitions(), config.partitionBound())
                .boxed()
                .toList());
        this.changesPerCommand = scenario.isDynamic() ? context.events().oneOf(List.of(0.05, 0.2, 0.5)) : 0;
    }

    /** Called for each command that is sent. May start a placement change, or give the oracle an order. */
    void maybeChange(Footprint footprint) {
        if (!scenario.isDynamic()) {
            return;
        }
        IntStream.range(0, footprint.keyCount()).mapToObj(footprint::key).forEach(keys::add);
        if (events.random.nextDouble() < changesPerCommand) {
            switch (events.random.nextInt(10)) {
                case 0 ->
                    order(new OracleAdminCommands.Repartition(events.random.nextLong()), Objects::nonNull, () -> {});
                case 1, 2 -> grow();
                case 3 -> shrink();
                default -> moveSome();
            }
        }
    }

    boolean isDone() {
        return open == 0;
    }

    /** How many partitions were added or removed. */
    int resizes() {
        return resizes;
    }

    private void grow() {
        Integer partition = spare.poll();
        if (partition != null) {
            order(
                    OracleAdminCommands.Resize.add(partition, scenario.config().nodes(partition)),
                    Boolean.TRUE::equals,
                    () -> {
                        resizes++;
                        staying.add(partition);
                    });
        }
    }

    /** Removes a random partition. If clients know only the initial partitions, partition 0 is never shut down. */
    private void shrink() {
        if (staying.size() > 1) {
            int partition = staying.remove(events.random.nextInt(staying.size()));
            order(
                    OracleAdminCommands.Resize.remove(
                            partition,
                            scenario.config().nodes(partition),
                            staying.stream().mapToInt(Integer::intValue)),
                    Boolean.TRUE::equals,
                    () -> {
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

    private <R extends @Nullable Object> void order(Command<R> order, Predicate<R> isDone, Runnable then) {
        open++;
        CommandType type = CommandType.of(order.getClass());
        operator.sendTo(
                Node.ORACLE,
                type.envelope(order),
                outcome -> operator.process.after(POLL_MICROS, () -> {
                    open--;
                    if (outcome.kind() == Outcome.Kind.DONE && isDone.test(type.resultOf(order, outcome))) {
                        then.run();
                    } else if (!(plansMayFail
                            && outcome.kind() == Outcome.Kind.FAILED
                            && order instanceof OracleAdminCommands.Repartition)) {
                        order(order, isDone, then);
                    }
                }));
    }
}
