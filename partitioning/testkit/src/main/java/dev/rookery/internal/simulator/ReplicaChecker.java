package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.MetricsListener;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.util.MessageText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks one {@link SimulatedReplica} while it runs, and has its commands recorded. */
final class ReplicaChecker implements MetricsListener {
    /** How far a leader lets its own clock differ from the majority's, and a little more. */
    private static final long CLOCK_SLACK_MILLIS = 200;

    /** Whether the replica has finished a command that overflows other replicas' stacks, and may yet be aborted. */
    boolean inDoubt;

    private final SimulationContext context;
    private final EventQueue events;
    private final SimulatedLog log;
    private final SimulatedReplica member;
    private final Node node;
    private @Nullable ReplicaRecorder recorder;
    /** Whether the present copy of the state has been a standby. */
    private boolean hasBeenStandby;

    ReplicaChecker(SimulationContext context, SimulatedLog log, SimulatedReplica member) {
        this.context = context;
        this.events = context.events();
        this.log = log;
        this.member = member;
        this.node = member.node;
    }

    /** Called when the replica makes a new copy of its state: at its start, and to load a snapshot. */
    void newCopy() {
        if (recorder != null) {
            checkConfirmation();
            // A repair may bring the state of a peer that is in doubt.
            inDoubt |= member.isUpAndRestored() && log.hasHadDoubt;
        }
        hasBeenStandby = false;
        recorder = new ReplicaRecorder(context);
    }

    /** Comes at the moment that the task is sequenced. The scheduler may get it much later. */
    @Override
    public @Nullable Trace dispatched(MetricsListener.Command command) {
        CommandTask task = (CommandTask) command;
        sequenced(task);
        CostRecorder costs = context.costs();
        return costs == null ? null : costs.trace(task, member.state().executor());
    }

    /** Returns why the replica is not quiescent, or null if it is. */
    @Nullable
    String whyNotQuiescent() {
        if (!member.isUpAndRestored()) {
            return "is not restored";
        }
        if (member.miscalculation.isUnnoticed()) {
            return "has computed a wrong result, and does not notice";
        }
        if (!member.hasGoodState()
                || !member.isActive()
                || member.state().activeBuild().isSuspended()) {
            return "does not serve: " + member.describe();
        }
        if (member.replica.queueDepths().unfinishedCommands() > 0
                || member.replica.queueDepths().outgoing() > 0) {
            return "has commands or messages that wait";
        }
        if (member.state().isStoreFull()) {
            return "refuses growth, though no store is full";
        }
        if (member.replica.position() < log.log.size()) {
            return "has not read its log";
        }
        List<Timer.Due> first = new ArrayList<>();
        member.state().store().reader().forEachTimer(null, due -> !first.add(due));
        return member.state().placement().layout().has(node.partition())
                        && !first.isEmpty()
                        && first.get(0).millis() <= events.wallMillis()
                ? "has a timer that is overdue"
                : null;
    }

    private void sequenced(CommandTask task) {
        if (log.isEmptyReplacement) {
            throw new Violation(node.name() + " runs a command, though its partition has started without its data.");
        }
        long aheadMillis = task.invocation().nowMillis() - events.wallMillis();
        if (task.isLogged() && aheadMillis > context.history().mostSkewMillis + CLOCK_SLACK_MILLIS) {
            throw new Violation(ExecutionHistory.describe(task.invocation()) + " has a time that is " + aheadMillis
                    + " ms ahead, though no majority's clocks were.");
        }
        requireNonNull(recorder).sequenced(member.state(), task, counts());
    }

    void ran(CommandTask task) {
        if (task.isAborted() && !context.isAllFeatures()) {
            Outcome outcome = requireNonNull(task.outcome());
            throw new Violation(ExecutionHistory.describe(task.invocation()) + " failed with "
                    + MessageText.line((outcome.kind() == Outcome.Kind.PARTS
                                    ? outcome.parts().get(0).outcome()
                                    : outcome)
                            .reason())
                    + ".");
        }
        if (context.isAllFeatures()
                && member.replica.context().environment().problems().has(Problems.Kind.PARTITIONS_DIFFER)) {
            throw new Violation("A command is split between two behaviours: " + member.describe());
        }
        requireNonNull(recorder).ran(member.state(), task, counts(), inDoubt);
    }

    /** Replicas repair themselves, which would hide a bug that makes them differ. */
    void checkConfirmation() {
        hasBeenStandby |= !member.isActive();
        if (!member.isConfirmed() && !hasBeenStandby && !log.hasHadDoubt && !member.miscalculation.hasStruck()) {
            throw new Violation(node.name() + " differs from the logged digests for no cause: "
                    + member.replica.divergence().whyUnconfirmed());
        }
    }

    /** A standby whose build is activated may stop before it runs another command, and its snapshot outlives it. */
    void reportIfCounts() {
        if (counts()) {
            requireNonNull(recorder).reportHeldBack();
        }
    }

    private boolean counts() {
        checkConfirmation();
        return member.isActive() && member.isConfirmed() && !member.miscalculation.hasStruck();
    }

    void observeRelease() {
        if (!log.isEmptyReplacement) {
            context.releases().observe(node, member.state().activeBuild());
        }
    }

    /**
     * Checks the bound on unfinished commands. It exceeds the capacity, because a leader admits a client's entire
     * frame, and cannot refuse commands for which other partitions have credit.
     */
    void checkBound() {
        int unfinished = member.replica.queueDepths().unfinishedCommands();
        int bound = 2
                * (context.scenario().capacity()
                        + context.network().mostCommandsInAFrame()
                        + member.replica.context().config().partitionBound());
        // A replica that is blocked on a command that its leader could run has a far higher bound, as has a standby.
        // One that has computed a wrong result may be blocked in that way until it is repaired.
        if (unfinished > bound && !log.hasHadDoubt && !hasBeenStandby && !member.miscalculation.hasStruck()) {
            throw new Violation(
                    node.name() + " holds " + unfinished + " unfinished commands, over the bound of " + bound + ".");
        }
    }
}
