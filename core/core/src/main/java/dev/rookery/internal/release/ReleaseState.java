package dev.rookery.internal.release;

import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.monitor.LeaderFitness;
import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.PartitionSet;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.protocol.PollFrame.Readiness;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.transport.CoalescingTask;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One replica's part in releases: it has each task run by the right build, and says whether the replica may serve and
 * whether it should lead. The leader's part is the {@link SwitchCoordinator}. For the event loop only.
 */
public final class ReleaseState {
    /** How many leader timeouts the stop of the active build's last replica waits for its open commands. */
    private static final int LAST_DRAIN_TIMEOUTS = 5;

    final ReplicaContext context;
    final CommandExecutor executor;
    final ActiveBuild active;
    final EffectLog effects;
    final PeerBuilds builds;
    final ResultVerifier confirmation;
    private final Dispatcher dispatcher;
    private final SessionTable sessions;
    private final RouterLoad load;
    private final PeerMonitor peers;
    private final LeaderFitness fitness;
    private final StartupSchemaCheck start;
    private final SchemaCheck schemaCheck;
    private final SettingsReporter settingsReporter;
    private final BooleanSupplier isRestoring;
    private final BooleanSupplier isSaved;
    private final CoalescingTask update;
    private @Nullable SwitchCoordinator coordinator;
    private Readiness readiness = Readiness.UNABLE;
    private int unretired;

    /** Whether the replica serves, and no switch is under way. Commands and log entries then change nothing here. */
    private boolean isSteady;

    /** Whether this copy of the state has once been as far as the leader's. */
    private boolean hasCaughtUp;

    private boolean stopping;
    private long stopBegunMillis;
    private boolean closed;

    /** @param isSaved whether a restart would reach the present state from what is on disk, which a repair ends */
    public ReleaseState(
            ReplicaContext context,
            Dispatcher dispatcher,
            ActiveBuild active,
            SessionTable sessions,
            long instance,
            RouterLoad load,
            PeerMonitor peers,
            LeaderFitness fitness,
            ResultVerifier confirmation,
            StartupSchemaCheck start,
            BooleanSupplier isRestoring,
            BooleanSupplier isSaved) {
        this.context = context;
        this.executor = dispatcher.taskContext().executor();
        this.dispatcher = dispatcher;
        this.active = active;
        this.sessions = sessions;
        this.load = load;
        this.peers = peers;
        this.fitness = fitness;
        this.confirmation = confirmation;
        this.start = start;
        this.isRestoring = isRestoring;
        this.isSaved = isSaved;
        this.effects =
                new EffectLog(executor.build(), instance, context.environment().capacity(), active, confirmation);
        this.builds = new PeerBuilds(executor.build(), active, peers);
        this.settingsReporter = new SettingsReporter(context, executor, active, builds, start);
        this.update = new CoalescingTask(context.loop(), this::update);
        this.schemaCheck = new SchemaCheck(
                context, executor, active, dispatcher.taskContext().store(), update::request);
    }

    /** See {@link ActiveBuild#release}. */
    public long number() {
        return active.release();
    }

    public boolean isStandby() {
        return active.isOtherThan(executor.build());
    }

    /** Whether the replica may answer clients and run reads. */
    public boolean mayServe() {
        return !isStandby() && confirmation.isConfirmed();
    }

    /**
     * Whether a rolling restart should wait before it stops the next replica. That may be the last one of the active
     * build, which a standby needs until it has caught up, and until its own build is active if that has a majority.
     */
    public boolean holdsUpRollout() {
        return isStandby()
                && !(hasCaughtUp
                        && (readiness.canTakeOver() || (!isCandidate() && hasGoodState()))
                        && builds.haveActiveBuild()
                        && peers.hasHeardAllOrWaited(1)
                        && !builds.giveMajority());
    }

    /** Whether this replica may serve, and none of the peers that answer could take its place. */
    public boolean isOnlyServer() {
        return active.id() != ActiveBuild.NONE && mayServe() && builds.formQuorum() && !builds.haveActiveBuild();
    }

    /**
     * Whether this is an unconfirmed standby that has sequenced that command in place of another build. It has shown
     * its own run to nobody, whatever came of that.
     */
    public boolean hasUnconfirmedRun(long sequenceNumber) {
        return isStandby()
                && !confirmation.isConfirmed()
                && !isRestoring.getAsBoolean()
                && sequenceNumber < sessions.nextSequenceNumber()
                && effects.hasOnlyOtherBuildsFrom(sequenceNumber);
    }

    /** Whether a leader may log new commands now. */
    public boolean mayAdmit() {
        return BuildId.includes(active.idForNewCommands(), executor.build())
                && coordinator != null
                && !coordinator.isSuspending()
                && effects.hasRoom()
                && confirmation.isConfirmed();
    }

    /** Whether so many effects wait for a standby's workers that the sequencer should pause. */
    public boolean isOverByteLimit() {
        return effects.isOverByteLimit();
    }

    /** What the replica tells its peers. */
    public PollFrame.Standing standing() {
        return new PollFrame.Standing(
                active.release(), readiness, hasCaughtUp, finishedCommands(), coordinator != null);
    }

    /** Called when a snapshot has been loaded. It throws if that refuses the start. */
    public void restored() {
        effects.startAt(sessions.nextSequenceNumber());
        start.snapshotLoaded(active);
        update.request();
    }

    /** Called when the log names this replica as the leader. It throws if the schema refuses the start. */
    public void named() {
        start.join(active);
    }

    /** Called when this replica is established as the leader. */
    public void lead(SwitchCoordinator.Leader leader) {
        coordinator = new SwitchCoordinator(this, leader);
        update();
    }

    public void follow() {
        coordinator = null;
        effects.stopLogging();
    }

    public void sequencing(CommandTask task) {
        unretired++;
        task.assignBuild(active.id());
        effects.sequencing(task);
        if (task instanceof RowMigrationTask && isStandby()) {
            confirmation.ranByOtherBuild(task);
        }
    }

    public void retired(CommandTask task) {
        if (task.isLogged()) {
            unretired--;
            effects.retired(task);
            progressed();
        }
    }

    /** Called when the sequencer reaches the record. */
    public void read(LogRecord.OfRelease record, Placement placement) {
        if (record instanceof LogRecord.Effects piece) {
            effects.read(piece);
            return;
        }
        if (record instanceof LogRecord.EffectsGap gap) {
            effects.read(gap);
        } else if (active.read(record)) {
            migrateRows(placement);
        }

        if (coordinator != null) {
            coordinator.decisionRead();
        }
        update.request();
    }

    /** Called when the replica has finished a command that the log fails. A standby then asks for a repair. */
    public boolean repairsAbortedRun() {
        if (isStandby()) {
            confirmation.cannotConfirm("Its build has finished a command that the active build has failed.");
        }
        return isStandby();
    }

    /** Called after each log position. */
    public void progressed() {
        if (!isSteady) {
            update.request();
        }
    }

    /** Says that no more entries will come, as in a recovery. Tasks that wait for effects then run this build's code. */
    public void endOfLog() {
        effects.endOfLog();
    }

    /**
     * Begins a clean stop, and returns whether it may go on. If the stop leaves no majority, or no replica of the active
     * build, the leader first suspends and drains the partition: the build that starts next may be another one.
     */
    public boolean drain() {
        if (!stopping) {
            stopping = true;
            stopBegunMillis = context.loop().monotonicMillis();
            update();
        }
        return active.id() == ActiveBuild.NONE
                || !hasGoodState()
                || !isAboutToStop()
                || (isDrained() && effects.isEmpty());
    }

    /**
     * Whether a clean stop should wait for {@link #drain} beyond its usual timeout. No other build can finish what
     * the last replica of the active build leaves open, and the partition that it waits for may only be restarting.
     */
    public boolean extendsDrain() {
        return isLastOfActiveBuild()
                && (builds.haveOtherBuild() || !context.book().layout().equals(PartitionSet.initial(1)))
                && context.loop().monotonicMillis() - stopBegunMillis
                        < LAST_DRAIN_TIMEOUTS * context.leaderTimeoutMillis();
    }

    public void close() {
        closed = true;
        context.environment().problems().clear(Problems.Kind.RELEASE);
        context.environment().problems().clear(Problems.Kind.SETTINGS);
    }

    /** Looks at the state and at the peers' answers again. Call only between two log positions. */
    public void update() {
        if (closed) {
            return;
        }
        if (!start.hasJoined() && !isRestoring.getAsBoolean() && builds.haveLeaderNotAhead()) {
            start.join(active);
        }
        boolean hadCaughtUp = hasCaughtUp;
        hasCaughtUp = hasCaughtUp
                || (isStandby()
                        ? active.logsEffects() && builds.haveLeaderWithin(finishedCommands())
                        : active.id() != ActiveBuild.NONE && start.hasJoined());
        start.noteIfActive(active);
        Readiness before = readiness;
        readiness = findReadiness();
        isSteady = mayServe() && !active.isSuspended();
        reportSchema();
        settingsReporter.update(confirmation.isConfirmed());
        if (coordinator != null) {
            coordinator.advance();
        }
        fitness.set(LeaderFitness.Concern.RELEASE, shouldLead());
        if ((readiness != before || hasCaughtUp != hadCaughtUp) && (isStandby() || stopping)) {
            peers.announce();
        }
    }

    public void requestUpdate() {
        update.request();
    }

    Readiness readiness() {
        return readiness;
    }

    long nextSequenceNumber() {
        return sessions.nextSequenceNumber();
    }

    long finishedCommands() {
        return sessions.nextSequenceNumber() - unretired;
    }

    /** Whether the active build has nothing left to run. Once that holds, it holds until the next activation. */
    boolean isDrained() {
        return active.isSuspended() && unretired == 0 && !load.hasUnsequenced(active.id());
    }

    /** Whether the clean stops under way leave no majority or no active build, and the log can still say so. */
    boolean isAboutToStop() {
        return builds.formQuorum() && (isLastOfActiveBuild() || builds.leaveNoQuorum(stopping));
    }

    /** Whether this standby's build should replace the active one. */
    boolean isSuccessor() {
        return builds.lackActiveBuild() || (builds.giveMajority() && (isDrained() || !builds.haveActiveBuild()));
    }

    private void migrateRows(Placement placement) {
        dispatcher.dispatch(new RowMigrationTask(dispatcher.taskContext(), placement, active.release(), !isStandby()));
    }

    private boolean isLastOfActiveBuild() {
        return stopping && active.includes(executor.build()) && !builds.haveActiveBuild();
    }

    private boolean hasGoodState() {
        return !isRestoring.getAsBoolean() && confirmation.isConfirmed();
    }

    private Readiness findReadiness() {
        if (stopping) {
            return Readiness.STOPPING;
        } else if (!hasGoodState()) {
            return Readiness.UNABLE;
        } else if (!isStandby()) {
            return Readiness.FOLLOWING;
        }
        if (isCandidate()) {
            schemaCheck.update(isDrained());
        }
        if (!isCandidate() || !schemaCheck.seemsReadable() || !start.fitsOtherPartitions()) {
            return Readiness.UNABLE;
        } else if (!isSaved.getAsBoolean()) {
            // A crash after the switch would otherwise leave a log that neither build can replay.
            return Readiness.UNABLE;
        } else if (!isDrained() || !isSuccessor()) {
            return Readiness.FOLLOWING;
        }
        return schemaCheck.isReadable() ? Readiness.READY : Readiness.SCANNING;
    }

    /** Whether this standby's build may be activated next. Otherwise each release would have the old one scan the store. */
    private boolean isCandidate() {
        return !start.hasBeenActive() || builds.giveMajority() || builds.lackActiveBuild();
    }

    private boolean shouldLead() {
        if (!confirmation.isConfirmed()) {
            // The build does not matter then: only the operator's word makes such a replica fit.
            return true;
        } else if (isStandby()) {
            return readiness.canTakeOver()
                    && isSuccessor()
                    && (readiness == Readiness.READY || !builds.haveActiveBuild());
        }
        // A leader first sends its last replies.
        return !(active.isSuspended() && builds.include(Readiness.READY) && (coordinator == null || isDrained()));
    }

    private void reportSchema() {
        List<String> problems = isStandby() && isCandidate() ? schemaCheck.problems() : List.of();
        context.environment()
                .problems()
                .set(
                        Problems.Kind.RELEASE,
                        problems.isEmpty()
                                ? ""
                                : "Its build cannot read what the partition stores, so it stays a standby. "
                                        + String.join(" ", problems));
    }
}
