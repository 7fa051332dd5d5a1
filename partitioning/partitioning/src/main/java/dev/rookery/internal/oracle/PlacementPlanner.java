package dev.rookery.internal.oracle;

import dev.rookery.Command;
import dev.rookery.PlacementPolicy;
import dev.rookery.Repartitioning;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.resize.MigrationExecutor;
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
    private static final int MAX_BACKOFF = 16;
    private static final long TIMEOUT_MINUTES = 5;

    /** Between routine plans, the planner waits this many times as long as the last plan took. */
    private static final int PAUSE_FACTOR = 4;

    private final ReplicaContext context;
    private final ObjectStore store;
    private final PlacementPolicy policy;
    private final Consumer<Command<Void>> log;
    private final Repartitioning settings;

    /** The requests that are old enough for the hints about the commands before them to have arrived. */
    private final Set<Long> readyRequests = new HashSet<>();

    private final Set<Long> delayedRequests = new HashSet<>();
    private long multiPartition;
    private boolean observed;
    private int backoff = 1;
    private long lastMillis;
    private long pauseMillis;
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
    void planIfDue(DynaStarOracle.PendingOperations pending, Placement placement, List<Integer> staying) {
        delayRequests(pending.requests);
        List<Long> requests =
                pending.requests.stream().filter(readyRequests::contains).toList();
        long idleMillis = context.loop().monotonicMillis() - lastMillis;
        boolean due = multiPartition / backoff >= settings.planAfter()
                || (observed && idleMillis >= settings.planEvery().toMillis());
        if (planning && !requests.isEmpty() && idleMillis > TimeUnit.MINUTES.toMillis(TIMEOUT_MINUTES)) {
            log.accept(none(
                    pending,
                    requests,
                    "has not returned in " + TIMEOUT_MINUTES + " minutes; restart "
                            + context.self().name()));
        }
        if (planning || !(pending.resized || !requests.isEmpty() || (due && idleMillis >= pauseMillis))) {
            return;
        }
        planning = true;
        observed = false;
        multiPartition = 0;
        lastMillis = context.loop().monotonicMillis();
        // Read here, since the store may be closed before the background task runs.
        List<DynaStarOracle.Hint> hints = DynaStarOracle.hintsIn(store);
        context.environment().inBackground(() -> {
            SampledUsage workload =
                    new SampledUsage(hints, placement, staying, settings, pending.resized, !requests.isEmpty());
            DynaStarOracle.SetPlan plan = plan(pending, requests, workload);
            context.loop().execute(() -> planned(plan));
        });
    }

    void close() {
        closed = true;
    }

    private void delayRequests(List<Long> requests) {
        readyRequests.retainAll(requests);
        for (long token : requests) {
            if (!readyRequests.contains(token) && delayedRequests.add(token)) {
                context.loop().schedule(2 * MigrationExecutor.periodMillis(context.config()), () -> {
                    delayedRequests.remove(token);
                    readyRequests.add(token);
                });
            }
        }
    }

    /**
     * Runs the policy. Its failure must not stop the replica, because the same request would stop the next leader too.
     */
    private DynaStarOracle.SetPlan plan(
            DynaStarOracle.PendingOperations pending, List<Long> requests, SampledUsage workload) {
        try {
            Map<String, Integer> moves = new LinkedHashMap<>(workload.evictions());
            policy.plan(workload).forEach((key, target) -> {
                if (workload.isMove(key, target)) {
                    moves.put(key, target);
                }
            });
            return fit(pending, requests, moves);
        } catch (Exception | AssertionError | StackOverflowError | LinkageError e) {
            LOG.error("The service's placement policy failed, so nothing moves", e);
            return none(pending, requests, "failed: " + MessageText.line(MessageText.truncate(e.toString(), 300)));
        }
    }

    private static DynaStarOracle.SetPlan none(
            DynaStarOracle.PendingOperations pending, List<Long> requests, String why) {
        return new DynaStarOracle.SetPlan(
                pending.plans + 1,
                requests,
                pending.resized,
                List.of(),
                List.of(),
                "The service's placement policy " + why + ".");
    }

    /** Builds the plan's command. Moves that do not fit in one command are left to a later plan. */
    private DynaStarOracle.SetPlan fit(
            DynaStarOracle.PendingOperations pending, List<Long> requests, Map<String, Integer> moves) {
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
        return new DynaStarOracle.SetPlan(pending.plans + 1, requests, pending.resized, keys, targets, "");
    }

    private void planned(DynaStarOracle.SetPlan plan) {
        planning = false;
        pauseMillis = PAUSE_FACTOR * (context.loop().monotonicMillis() - lastMillis);
        lastMillis = context.loop().monotonicMillis();
        backoff = plan.keys().isEmpty() ? Math.min(MAX_BACKOFF, 2 * backoff) : 1;
        if (!closed && (!plan.keys().isEmpty() || !plan.requests().isEmpty() || plan.resized())) {
            log.accept(plan);
        }
    }
}
