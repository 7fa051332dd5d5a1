package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.Node;
import dev.rookery.RookeryException;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.GrowthGuard;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the commands again, one by one, on a service without partitions, and compares the cluster's results with that.
 * Each command runs with the version that ran it in the cluster.
 */
final class SequentialReplay {
    private static final String NAME = "a service without partitions";

    private final ExecutionHistory history;
    private final ReleasePlan plan;
    private final boolean borrows;
    private final ObjectStore store = new ObjectStore();
    private final StateHasher hasher;
    private final ReleaseReplay releases;
    private final Map<Long, SimulatedCall> byAttempt = new HashMap<>();
    private final Map<Long, List<ExecutionHistory.SequencedCommand>> runsByCommand = new HashMap<>();
    private final Map<SimulatedCall.Feed, List<ByteSlice>> due = new LinkedHashMap<>();
    private final Set<SimulatedCall> tookEffect = new HashSet<>();

    SequentialReplay(SimulationContext context) {
        ClusterConfig config = context.scenario().config();
        this.plan = context.plan();
        this.hasher = new StateHasher(plan);
        this.releases = new ReleaseReplay(plan, store);
        this.history = context.history();
        this.borrows = config.execution() == Execution.BORROW;

        history.orders()
                .forEach(order -> order.forEach(run -> runsByCommand
                        .computeIfAbsent(run.invocation.seed(), unused -> new ArrayList<>())
                        .add(run)));
        history.requests.forEach(request -> request.attempts.stream()
                .flatMap(attempt -> SimulatedCall.runsOf(attempt, runsByCommand::containsKey).stream())
                .forEach(run -> byAttempt.put(run, request)));
    }

    /** Checks a run that stopped early, only for a bug in a handler, which may be the cause. */
    void findMisuse() {
        try {
            commands().forEach(invocation -> checkFailure(invocation, execute(invocation, new ArrayList<>())));
        } catch (Violation found) {
            throw found;
        } catch (RuntimeException | Error whatStoppedTheRunToo) {
            // The caller reports it.
        }
    }

    /** Checks a run that has become quiescent. */
    void check(List<ReplicatedState> replicas) {
        history.orders().forEach(order -> BuildChecker.checkOrder(plan, order));
        ClientOrderChecker.check(history);
        for (Invocation invocation : commands()) {
            List<Event> events = new ArrayList<>();
            Outcome outcome = execute(invocation, events);
            if (ReleaseReplay.migratesRows(invocation)) {
                continue;
            }
            checkFailure(invocation, outcome);
            checkReplicas(invocation, outcome);
            checkMiss(invocation, outcome);
            events.forEach(event -> due.forEach((feed, expected) -> {
                if (feed.key.equals(event.key())) {
                    expected.add(event.encoded());
                }
            }));
            SimulatedCall request = byAttempt.get(invocation.seed());
            if (request != null && outcome.kind() != Outcome.Kind.NEEDS && outcome.kind() != Outcome.Kind.BUSY) {
                checkClient(request, invocation, outcome);
            }
        }
        history.requests.forEach(request ->
                require(!request.ran() || tookEffect.contains(request), request, "has a result, but never ran"));
        due.forEach((feed, expected) -> require(
                feed.events.size() <= expected.size() && feed.events.equals(expected.subList(0, feed.events.size())),
                "A subscriber of " + MessageText.quote(feed.key),
                "received other events than were emitted"));
        for (ReplicatedState state : replicas) {
            Placement placement = state.placement();
            int partition = state.self().partition();
            // A retired partition's copies of the keys that are placed everywhere are no longer updated.
            Predicate<String> kept = key -> placement.layout().has(partition) || !placement.isEverywhere(key);
            require(
                    hasher.hash(state.store(), Footprint.everything(), kept)
                            == hashAt(state.self(), placement, Footprint.everything()),
                    state.self().name(),
                    "ends with other objects than " + NAME);
        }
    }

    /** How many commands had several destinations. */
    int multiPartitionCount() {
        return (int) runsByCommand.values().stream()
                .filter(runs -> runs.size() > 1 && !isPlacementCommand(runs.get(0).invocation))
                .count();
    }

    /** The commands in a linearization order, without placement changes and probes. */
    private List<Invocation> commands() {
        return LinearizationChecker.of(history).stream()
                .filter(invocation -> !isPlacementCommand(invocation))
                .toList();
    }

    private static boolean isPlacementCommand(Invocation invocation) {
        return invocation.envelope().system() instanceof SystemCommand.Placement;
    }

    private Outcome execute(Invocation invocation, List<Event> events) {
        List<ExecutionHistory.SequencedCommand> runs = requireNonNull(runsByCommand.get(invocation.seed()));
        if (ReleaseReplay.migratesRows(invocation)) {
            releases.migrateRows(runs.get(0));
            return Outcome.NOTHING;
        }
        for (ExecutionHistory.SequencedCommand run : runs) {
            if (run.effect != null && (run.effect.isAborted() || BuildChecker.isPutOff(run))) {
                return run.effect.outcome();
            }
        }
        return releases.inLendersForms(runs, versionOf(invocation), () -> runHandler(invocation, events));
    }

    private Outcome runHandler(Invocation invocation, List<Event> events) {
        Placement placement =
                requireNonNull(runsByCommand.get(invocation.seed())).get(0).placement;
        CommandExecutor executor = versionOf(invocation).executor;
        List<LocalView> views = new ArrayList<>();
        Supplier<TransactionView> next = () -> {
            // No object stays decoded here, so a class with its own prepareUndo is checked like any other.
            views.add(new LocalView(store).withoutInPlaceChanges());
            return views.get(views.size() - 1);
        };
        Outcome outcome = wayOf(invocation) == CommandType.ExecutionKind.ATOMIC
                ? executor.execute(
                        invocation,
                        GrowthGuard.ifNeeded(next.get(), invocation, placement::holds),
                        placement.reachOf(invocation.envelope()))
                : executor.steps().execute(invocation, key -> true, key -> true, store.reader(), next);
        for (LocalView view : views) {
            view.commit();
            events.addAll(view.events());
        }
        return outcome;
    }

    private void checkReplicas(Invocation invocation, Outcome outcome) {
        Footprint footprint = invocation.envelope().footprint();
        List<ExecutionHistory.SequencedCommand> runs = requireNonNull(runsByCommand.get(invocation.seed()));
        Placement placement = runs.get(0).placement;
        BitSet destinations = placement.destinations(footprint);
        require(
                runs.size() == Math.max(1, destinations.cardinality())
                        && runs.stream()
                                .allMatch(run -> run.placement.epoch() == placement.epoch()
                                        && (destinations.isEmpty() || destinations.get(run.node.partition()))),
                ExecutionHistory.describe(invocation),
                "did not run at exactly its destinations, in one epoch");
        for (ExecutionHistory.SequencedCommand run : runs) {
            require(
                    run.invocation.fullPartitions().equals(invocation.fullPartitions()),
                    ExecutionHistory.describe(invocation),
                    "has destinations that disagree on which of them are full");
            // A partition has only its own steps of an independent command's outcome, and a lender has no outcome. In
            // those cases only the client's result is compared.
            Outcome own = requireNonNull(run.effect).outcome();
            boolean mayLend = runs.size() > 1 && (borrows || run.build == ActiveBuild.NONE);
            boolean partial = own.kind() == Outcome.Kind.REPORT
                    || (mayLend && own.equals(Outcome.NOTHING))
                    || (outcome.kind() != Outcome.Kind.BUSY && wayOf(invocation) != CommandType.ExecutionKind.ATOMIC);
            history.compare(
                    run,
                    partial ? own : outcome.comparable(),
                    hashAt(run.node, run.placement, invocation.envelope().conflictFootprint()),
                    plan.hasReleases() ? NAME + ", with " + versionOf(invocation) : NAME);
        }
    }

    /** Contention cannot starve an exclusive command, since each of its misses adds a destination or the first write. */
    private void checkMiss(Invocation invocation, Outcome outcome) {
        if (outcome.kind() == Outcome.Kind.NEEDS && invocation.envelope().isExclusive()) {
            Placement placement =
                    requireNonNull(runsByCommand.get(invocation.seed())).get(0).placement;
            Footprint listed = invocation.envelope().footprint();
            Footprint wider = listed.and(outcome.needed());
            require(
                    listed.isReadOnly() != wider.isReadOnly()
                            || !placement.destinations(listed).equals(placement.destinations(wider)),
                    ExecutionHistory.describe(invocation),
                    "ran alone, and yet missed a key of its own partitions");
        }
    }

    private void checkFailure(Invocation invocation, Outcome outcome) {
        if (outcome.kind() == Outcome.Kind.PARTS) {
            outcome.parts().forEach(part -> checkFailure(invocation, part.outcome()));
        } else if (outcome.kind() == Outcome.Kind.FAILED
                && versionOf(invocation).workload.isBug(CommandType.exceptionOf(Failure.read(outcome.body())))) {
            throw new Violation(ExecutionHistory.describe(invocation) + " failed with "
                    + MessageText.line(outcome.reason()) + ". If that is meant, say so with Workload.expecting.");
        }
    }

    private void checkClient(SimulatedCall request, Invocation invocation, Outcome outcome) {
        require(tookEffect.add(request), request, "ran twice");
        require(request.mayHaveRun, request, "ran, though its client was told that it did not");
        if (request.feed != null) {
            due.put(request.feed, new ArrayList<>());
        }
        if (request.outcome != null) {
            boolean same = wayOf(invocation) == CommandType.ExecutionKind.PER_PARTITION
                    ? Objects.deepEquals(combined(request, request.outcome), combined(request, outcome))
                    : request.outcome.comparable().equals(outcome.comparable());
            // A command that writes nothing may be aborted after a replica with a larger stack has answered it.
            same = same
                    || (invocation.envelope().footprint().isReadOnly()
                            && request.outcome
                                    .comparable()
                                    .equals(runHandler(invocation, new ArrayList<>())
                                            .comparable()));
            require(same, request, "gave its client another result than " + NAME + " gives");
        }
        request.heard.forEach((feed, count) -> require(
                count >= due.getOrDefault(feed, List.of()).size(),
                request,
                "gave its result ahead of an earlier event"));
    }

    private static @Nullable Object combined(SimulatedCall audit, Outcome outcome) {
        try {
            return audit.resultOf(outcome);
        } catch (RookeryException e) {
            return e.getClass();
        }
    }

    private long hashAt(Node node, Placement placement, Footprint footprint) {
        return hasher.hash(store, footprint, key -> ExecutionHistory.holds(placement, node.partition(), key));
    }

    private CommandType.ExecutionKind wayOf(Invocation invocation) {
        return versionOf(invocation).executor.executionKind(invocation.envelope());
    }

    private ServiceVersion versionOf(Invocation invocation) {
        return BuildChecker.versionOf(plan, requireNonNull(runsByCommand.get(invocation.seed())));
    }

    private static void require(boolean condition, Object subject, String otherwise) {
        if (!condition) {
            throw new Violation(subject + " " + otherwise + ".");
        }
    }
}
