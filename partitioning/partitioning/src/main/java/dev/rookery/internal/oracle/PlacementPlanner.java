package dev.rookery.internal.oracle;

import dev.rookery.Command;
import dev.rookery.PlacementPolicy;
import dev.rookery.Repartitioning;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.util.MessageText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the service's placement policy in the background: after a number of multi-partition commands, on a timer, or on
 * request.
 */
final class PlacementPlanner {
    private static final Logger LOG = LoggerFactory.getLogger(PlacementPlanner.class);
    private static final int MAX_RELUCTANCE = 16;
    private static final long PATIENCE_MINUTES = 5;

    /** Between routine plans, the planner waits this many times as long as the last plan took. */
    private static final int REST_FACTOR = 4;

    private final ReplicaContext context;
    private final ObjectStore store;
    private final PlacementPolicy policy;
    private final Consumer<Command<Void>> log;
    private final Repartitioning settings;

    /** The requests that are old enough for the hints about the commands before them to have arrived. */
    private final Set<Long> ripe = new HashSet<>();

    private final Set<Long> ripening = new HashSet<>();
    private long multiPartition;
    private boolean observed;
    private int reluctance = 1;
    private long lastMillis;
    private long restMillis;
    private boolean planning;
    private boolean closed;

    PlacementPlanner(ReplicaContext context, ObjectStore store, PlacementPolicy policy, Consumer<Command<Void>> log) {
        this.context = context;
        this.store = store;
        this.policy = policy;
        this.log = log;
        this.settings = context.config().repartitioning();
        this.lastMillis = context.loop().monotonicMillis();
    }

    void observed(long commandsAcross) {
        observed = true;
        multiPartition += commandsAcross;
    }

    /** Starts to compute a plan, if one is due. Call only while no plan is in progress. */
    void consider(DynaStarOracle.PendingOperations agenda, Placement placement, List<Integer> staying) {
        ripen(agenda.requests);
        List<Long> requests = agenda.requests.stream().filter(ripe::contains).toList();
        long idleMillis = context.loop().monotonicMillis() - lastMillis;
        boolean due = multiPartition / reluctance >= settings.planAfter()
                || (observed && idleMillis >= settings.planEvery().toMillis());
        if (planning && !requests.isEmpty() && idleMillis > TimeUnit.MINUTES.toMillis(PATIENCE_MINUTES)) {
            log.accept(none(
                    agenda,
                    requests,
                    "has not returned in " + PATIENCE_MINUTES + " minutes; restart "
                            + context.self().name()));
        }
        if (planning || !(agenda.resized || !requests.isEmpty() || (due && idleMillis >= restMillis))) {
            return;
        }
        planning = true;
        observed = false;
        multiPartition = 0;
        lastMillis = context.loop().monotonicMillis();
        context.environment().inBackground(() -> {
            SampledUsage workload = new SampledUsage(
                    DynaStarOracle.hintsIn(store), placement, staying, settings, agenda.resized, !requests.isEmpty());
            DynaStarOracle.SetPlan plan = plan(agenda, requests, workload);
            context.loop().execute(() -> planned(plan));
        });
    }

    void close() {
        closed = true;
    }

    private void ripen(List<Long> requests) {
        ripe.retainAll(requests);
        for (long token : requests) {
            if (!ripe.contains(token) && ripening.add(token)) {
                context.loop().schedule(2 * WorkloadSampler.periodMillis(context.config()), () -> {
                    ripening.remove(token);
                    ripe.add(token);
                });
            }
        }
    }

    /**
     * Runs the policy. Its failure must not stop the replica, because the same request would stop the next leader too.
     */
    private DynaStarOracle.SetPlan plan(
            DynaStarOracle.PendingOperations agenda, List<Long> requests, SampledUsage workload) {
        try {
            Map<String, Integer> moves = new LinkedHashMap<>(workload.evictions());
            policy.plan(workload).forEach((key, target) -> {
                if (workload.isMove(key, target)) {
                    moves.put(key, target);
                }
            });
            return fit(agenda, requests, moves);
        } catch (Exception | AssertionError | StackOverflowError | LinkageError e) {
            LOG.error("The service's placement policy failed, so nothing moves", e);
            return none(agenda, requests, "failed: " + MessageText.line(MessageText.cut(e.toString(), 300)));
        }
    }

    private static DynaStarOracle.SetPlan none(
            DynaStarOracle.PendingOperations agenda, List<Long> requests, String why) {
        return new DynaStarOracle.SetPlan(
                agenda.plans + 1,
                requests,
                agenda.resized,
                List.of(),
                List.of(),
                "The service's placement policy " + why + ".");
    }

    /** Builds the plan's command. Moves that do not fit in one command are left to a later plan. */
    private DynaStarOracle.SetPlan fit(
            DynaStarOracle.PendingOperations agenda, List<Long> requests, Map<String, Integer> moves) {
        List<String> keys = new ArrayList<>();
        List<Integer> targets = new ArrayList<>();
        long room = context.config().maxCommandBytes() - 1024L;
        for (Map.Entry<String, Integer> move : moves.entrySet()) {
            room -= (move.getKey().chars().allMatch(c -> c < 0x80) ? 1L : 6L)
                            * move.getKey().length()
                    + 6;
            if (room < 0) {
                break;
            }
            keys.add(move.getKey());
            targets.add(move.getValue());
        }
        return new DynaStarOracle.SetPlan(agenda.plans + 1, requests, agenda.resized, keys, targets, "");
    }

    private void planned(DynaStarOracle.SetPlan plan) {
        planning = false;
        restMillis = REST_FACTOR * (context.loop().monotonicMillis() - lastMillis);
        lastMillis = context.loop().monotonicMillis();
        reluctance = plan.keys().isEmpty() ? Math.min(MAX_RELUCTANCE, 2 * reluctance) : 1;
        if (!closed && (!plan.keys().isEmpty() || !plan.requests().isEmpty() || plan.resized())) {
            log.accept(plan);
        }
    }
}
