package dev.rookery.internal.oracle;

import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.Repartitioned;
import dev.rookery.StateMachine;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.resize.MigrationExecutor;
import dev.rookery.internal.resize.ReplicaRpcClient;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.transport.CoalescingTask;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The work of the oracle's leader. It logs the partitions' hints, and makes one placement change at a time: first for the current plan, then to remove the overrides of empty keys. The
 * remaining work follows from the placement and the replicated state, so a new leader continues where the old one
 * stopped.
 */
final class OracleLeader {
    private static final Logger LOG = LoggerFactory.getLogger(OracleLeader.class);
    private static final int MAX_OPEN_HINTS = 256;
    private static final int MAX_EMPTY_OVERRIDES = 4096;

    private final ReplicaContext context;
    private final ObjectStore store;
    private final DynaStarOracle.PlanReader plans = new DynaStarOracle.PlanReader();
    private final ReplicaRpcClient rpc;
    private final PartitionMonitor monitor;
    private final MigrationExecutor migrations;

    private final PlacementPlanner planner;
    private final CoalescingTask advance;

    private final Set<String> emptyOverrides = new LinkedHashSet<>();

    /** The moves of the current plan that have been neither made nor skipped. */
    private final Map<String, Integer> todo = new LinkedHashMap<>();

    private long planNumber;
    private int openHints;
    private boolean submitting;
    private boolean upToDate;
    private boolean closed;

    OracleLeader(ReplicaContext context, ObjectStore store, PartitionIdentity identity, StateMachine service) {
        this.context = context;
        this.store = store;
        this.rpc = new ReplicaRpcClient(context);
        this.monitor = new PartitionMonitor(context, identity, service.oracle(), this::receiveHints);
        this.migrations = new MigrationExecutor(context, rpc, monitor::placement, monitor::learn, this::advance);
        this.planner = new PlacementPlanner(context, store, service.placementPolicy(), this::submit);
        this.advance =
                new CoalescingTask(context.loop(), MigrationExecutor.periodMillis(context.config()), this::advance);

        context.loop().execute(this::advance);
    }

    void close() {
        closed = true;
        planner.close();
        monitor.watch(Set.of());
        rpc.close();
    }

    private void receiveHints(WorkloadReport.Hints hints) {
        hints.emptyOverrides().stream()
                .limit(Math.max(0, MAX_EMPTY_OVERRIDES - emptyOverrides.size()))
                .forEach(emptyOverrides::add);
        if (hints.sample().length() > 0 && openHints < MAX_OPEN_HINTS) {
            openHints++;
            rpc.sendToOracle(
                    new DynaStarOracle.RecordSample(
                            hints.sample().toArray(),
                            context.config().repartitioning().halfLife().toMillis()),
                    logged -> {
                        openHints--;
                        planner.observed(hints.multiPartition());
                    });
        }
    }

    private void advance() {
        if (closed) {
            return;
        }
        advance.request();
        DynaStarOracle.PendingOperations pending = DynaStarOracle.pendingIn(store);
        watch(pending);
        if (!upToDate && !submitting) {
            submit(new DynaStarOracle.Ping());
        }
        if (!monitor.isCurrent() || submitting || migrations.isBusy()) {
            return;
        }
        Placement placement = monitor.placement();
        noteResizes(placement, pending);
        List<Integer> staying = placement.staying();
        DynaStarOracle.SetPlan plan = plans.planIn(store);
        if (isFree() && plan != null) {
            executePlan(plan, placement, staying);
        } else if (isFree()) {
            planner.planIfDue(pending, placement, staying);
        }
        if (isFree()) {
            removeEmptyOverrides(placement, staying);
        }
    }

    /** Logs one partition that has come or gone, so that a plan follows, and so that later leaders know its nodes. */
    private void noteResizes(Placement placement, DynaStarOracle.PendingOperations pending) {
        PartitionSet layout = placement.layout();
        IntStream.range(0, SizeLimits.MAX_PARTITIONS)
                .filter(partition -> layout.isRetired(partition)
                        || (layout.has(partition)
                                && partition >= context.config().initialPartitions()))
                .filter(partition -> placement.orderFor(partition).isEmpty()
                        && pending.done.stream()
                                .noneMatch(
                                        done -> done.partition() == partition && done.adds() == layout.has(partition)))
                .findFirst()
                .ifPresent(partition -> submit(new DynaStarOracle.NoteResize(new DynaStarOracle.Resize(
                        partition,
                        layout.has(partition),
                        placement.addedNodes().stream()
                                .filter(node -> node.partition() == partition)
                                .toList(),
                        List.of()))));
    }

    private boolean isFree() {
        return !submitting && !migrations.isBusy();
    }

    /** Monitors every known partition that is not retired: any of them may be the last that can report the layout. */
    private void watch(DynaStarOracle.PendingOperations pending) {
        List<DynaStarOracle.Resize> resizes =
                pending.done.stream().filter(DynaStarOracle.Resize::adds).toList();
        resizes.forEach(order -> context.book().introduce(order.nodes()));
        PartitionSet layout = context.book().layout();
        monitor.watch(Stream.of(
                        layout.stream().boxed(),
                        resizes.stream().map(DynaStarOracle.Resize::partition),
                        context.config().nodes().stream().map(Node::partition))
                .flatMap(partitions -> partitions)
                .filter(partition -> partition != Node.ORACLE && !layout.isRetired(partition))
                .collect(Collectors.toCollection(TreeSet::new)));
    }

    private void executePlan(DynaStarOracle.SetPlan plan, Placement placement, List<Integer> staying) {
        if (plan.number() != planNumber) {
            planNumber = plan.number();
            todo.clear();
            IntStream.range(0, plan.keys().size())
                    .forEach(i -> todo.put(plan.keys().get(i), plan.targets().get(i)));
        }
        boolean full = placement.overrideCount() + MigrationExecutor.MAX_KEYS > Placement.MAX_OVERRIDES;
        // A leader of another build may have made the plan.
        todo.entrySet()
                .removeIf(move -> !placement.canPlace(move.getKey())
                        || placement.owner(move.getKey()) == move.getValue()
                        || !staying.contains(move.getValue())
                        || (full && !placement.hasOverride(move.getKey())));
        if (!todo.isEmpty()) {
            // Skip empty keys, which would only fill the table of key overrides.
            move(placement, todo, bytes -> bytes > 0, todo.keySet());
            return;
        }
        int moved = (int) IntStream.range(0, plan.keys().size())
                .filter(i -> placement.canPlace(plan.keys().get(i)))
                .filter(i ->
                        placement.owner(plan.keys().get(i)) == plan.targets().get(i))
                .count();
        if (moved > 0) {
            LOG.info("Plan {} is in force in epoch {}, and has moved {} keys", plan.number(), placement.epoch(), moved);
        }
        submit(new DynaStarOracle.FinishPlan(plan.number(), new Repartitioned(placement.epoch(), moved)));
    }

    private void removeEmptyOverrides(Placement placement, List<Integer> staying) {
        emptyOverrides.removeIf(key -> !placement.canPlace(key)
                || !placement.hasOverride(key)
                || !staying.contains(placement.partitionOfSlot(placement.slotOf(key))));
        if (!emptyOverrides.isEmpty()) {
            Map<String, Integer> homes = new LinkedHashMap<>();
            emptyOverrides.forEach(key -> homes.put(key, placement.partitionOfSlot(placement.slotOf(key))));
            move(placement, homes, bytes -> bytes == 0, emptyOverrides);
        }
    }

    /**
     * Starts a placement change for the first of these keys, and for other keys of the same partition. Keys that cannot
     * or should not move are removed from {@code wanted}.
     */
    private void move(Placement placement, Map<String, Integer> targets, LongPredicate shouldMove, Set<String> wanted) {
        int source = placement.owner(targets.keySet().iterator().next());
        migrations.move(
                source,
                MigrationExecutor.firstOf(
                        targets.entrySet().stream().filter(move -> placement.owner(move.getKey()) == source)),
                shouldMove,
                staying -> staying.keys().keySet().forEach(wanted::remove));
    }

    private void submit(Command<Void> command) {
        submitting = true;
        rpc.sendToOracle(command, logged -> {
            submitting = false;
            upToDate |= logged;
            if (logged) {
                advance();
            }
        });
    }
}
