package dev.rookery.internal.replica;

import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.internal.backup.BackupParticipant;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.divergence.DivergenceDetector;
import dev.rookery.internal.divergence.MajorityComparison;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.leader.LeaderState;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.monitor.FillMonitor;
import dev.rookery.internal.monitor.LeaderFitness;
import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.monitor.ProgressReporter;
import dev.rookery.internal.monitor.StallDetector;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.read.ReadGrant;
import dev.rookery.internal.read.ReadIndexQueue;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.release.ReleaseState;
import dev.rookery.internal.release.StartupSchemaCheck;
import dev.rookery.internal.routing.CommandRouter;
import dev.rookery.internal.routing.RouterLoad;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.sequencer.Sequencer;
import dev.rookery.internal.snapshot.SnapshotReader;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.snapshot.capture.SnapshotDigestStatus;
import dev.rookery.internal.snapshot.capture.SnapshotScheduler;
import dev.rookery.internal.snapshot.capture.SpaceReclaimer;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.util.Invariant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A replica's copy of its partition: the replicated state, and the components that apply the log to it. Loading a
 * snapshot replaces the entire object.
 */
public final class PartitionState implements Sequencer.Observer, Dispatcher.Listener, DivergenceDetector.Listener {
    private static final long CONGESTION_POLL_MILLIS = 1;
    private static final int COMMANDS_PER_FILL_MEASUREMENT = 64;

    private record Delivery(LogPosition at, List<byte[]> entries, Runnable onRead) {}

    final ReplicatedState state;
    private final ReplicaContext context;
    final SnapshotCoordinator snapshots;
    final BackupParticipant backups;
    final DivergenceDetector divergence;
    /** Present in Byzantine mode, and only then. */
    final @Nullable MajorityComparison majority;

    final RateMeter meter;
    final StallDetector stalls;
    final ReleaseState release;
    private final FillMonitor fill;
    private final SpaceReclaimer reclaimer;
    private final BooleanSupplier isRestoring;
    final ProgressReporter reporter;
    /** Both are null unless the engine is durable. */
    final @Nullable ReadIndexQueue reads;

    final @Nullable SnapshotScheduler snapshotScheduler;

    final Routing routing;
    private final CommandRouter router;
    private final RouterLoad load;
    private final Sequencer sequencer;
    private final @Nullable ByzantineFrontEnd frontEnd;
    private final PeerMonitor peers;
    private final ReadGrant grant;
    private final LeaderRole role;
    private final LeaderFitness fitness;
    private final Runnable onUnconfirmed;
    /** Bounded by whoever delivers, through {@code onRead}. */
    private final Queue<Delivery> unread = new ArrayDeque<>();

    private final CoalescingTask readAgain;

    /** Whether this replica has begun, and has finished, to compare its replay before it serves as a follower. */
    private boolean comparesReplay;

    private boolean hasComparedReplay;
    private boolean knowsLeader;
    private boolean leads;
    private boolean hasControlRecord;
    private boolean closed;
    private LogPosition checkpoint = LogPosition.START;

    /** @param awaitsLayout whether the replica has yet to hear which partitions the cluster has */
    PartitionState(
            ReplicaContext context,
            CommandExecutor executor,
            CurrentPlacement placement,
            KeyValueStore entries,
            Function<ReplicatedState, Routing> routings,
            PeerMonitor peers,
            StartupSchemaCheck start,
            BooleanSupplier awaitsLayout,
            BooleanSupplier isRestoring,
            Runnable onUnconfirmed,
            @Nullable ByzantineFrontEnd frontEnd) {
        this.onUnconfirmed = onUnconfirmed;
        this.fitness = new LeaderFitness(context.environment());
        this.peers = peers;

        this.frontEnd = frontEnd;
        this.context = context;
        this.state = new ReplicatedState(context, executor, placement, entries, this);
        this.meter = new RateMeter(context.loop());
        this.routing = routings.apply(state);
        this.router = routing.router();
        this.load = routing.load();

        this.snapshots =
                new SnapshotCoordinator(context, state, routing.snapshotSection(), () -> checkpoint, this::cut);
        this.divergence = new DivergenceDetector(context, state, snapshots, this::position, this);
        this.majority = frontEnd == null ? null : new MajorityComparison(context, state, snapshots, () -> leads);
        this.stalls = new StallDetector(context, state.dispatcher(), peers, fitness);
        this.release = new ReleaseState(
                context,
                state.dispatcher(),
                state.activeBuild(),
                state.sessions(),
                state.instance(),
                load,
                peers,
                fitness,
                divergence,
                start,
                isRestoring);

        this.fill = new FillMonitor(context, state.store(), this::snapshotBytes, state::isStoreFull, this::fullChanged);
        this.role = new LeaderRole(
                state,
                release,
                divergence,
                awaitsLayout,
                () -> new LeaderState(
                        context, state, routing, peers, stalls, fill, release, divergence, () -> !unread.isEmpty()));
        this.sequencer = new Sequencer(context, state, routing, this, role);
        this.grant = new ReadGrant(context, state.serving(), state.instance(), peers);
        this.reporter = new ProgressReporter(
                context,
                state.sessions(),
                state.dispatcher(),
                state.aborts(),
                state.instance(),
                stalls,
                fill,
                grant::ticket,
                isRestoring,
                divergence::isConfirmed,
                release::standing,
                this::peersChanged);
        this.backups = new BackupParticipant(
                context, state.currentPlacement(), state.sessions(), snapshots, this::mayServe, state.activeBuild());

        DurableStorage storage = context.environment().storage();
        this.reads = storage == null
                ? null
                : new ReadIndexQueue(
                        context,
                        state.identity(),
                        storage,
                        sequencer,
                        this::position,
                        () -> release.mayServe() && mayServe(),
                        stalls);
        this.snapshotScheduler = storage == null ? null : new SnapshotScheduler(context, state, storage, snapshots);
        this.reclaimer = new SpaceReclaimer(context, state.store(), fill, snapshotScheduler);
        this.isRestoring = isRestoring;

        this.readAgain = new CoalescingTask(context.loop(), CONGESTION_POLL_MILLIS, this::read);

        state.aborts().connect(router::sendAbortVote, this::aborted);
        state.aborts().onDoubt(release::repairsAbortedRun);
        if (frontEnd != null || context.self().partition() == Node.ORACLE) {
            state.identity().confirm();
        }
        if (frontEnd != null && majority != null) {
            frontEnd.attach(new ByzantineReplicaPort(context, state, sequencer, routing, snapshots, majority));
        }
    }

    long position() {
        return checkpoint.position();
    }

    ReplicaStatus.QueueDepths queueDepths() {
        LeaderState leaderState = role.term();
        Dispatcher dispatcher = state.dispatcher();
        return new ReplicaStatus.QueueDepths(
                leaderState == null ? 0 : leaderState.batcher.waitingCommands(),
                unread.size(),
                load.unsequenced(),
                dispatcher.toRun(),
                dispatcher.unfinished() - dispatcher.toRun(),
                load.unacknowledged());
    }

    /** As {@link Replica#drain}. */
    boolean drain() {
        boolean isHandedOver = release.drain();
        LeaderState leaderState = role.term();
        return (leaderState == null
                        || (leaderState.batcher.drain() && queueDepths().unfinishedCommands() == 0))
                && isHandedOver;
    }

    boolean leads() {
        return leads;
    }

    @Nullable
    LeaderState leaderState() {
        return role.term();
    }

    void deliver(LogPosition at, List<byte[]> entries, Runnable onRead) {
        unread.add(new Delivery(at, entries, onRead));
        read();
    }

    /** Whether this replica serves the request for reads, given the current leader. */
    boolean serves(Frame.Reads request, int leader) {
        return divergence.isConfirmed()
                && (leader == context.self().replica()
                        || (request.fromFollowers() && !release.isStandby() && leader != EngineListener.NO_LEADER));
    }

    /** A replica that loads a peer's snapshot for a repair has a current log, so its engine would let it lead. */
    void updateFitness() {
        fitness.set(LeaderFitness.Concern.STATE, divergence.isFitToLead() && !isRestoring.getAsBoolean());
    }

    /** As {@link DivergenceDetector#setMayAccept}. */
    void setMayAccept(boolean may) {
        divergence.setMayAccept(may);
        updateFitness();
        if (may) {
            role.digestsMayBeDue();
        }
    }

    void leaderChanged(int leader) {
        if (reads != null) {
            reads.redirect(request -> !serves(request, leader), leader);
        }
        if (snapshotScheduler != null && leader != EngineListener.NO_LEADER) {
            snapshotScheduler.leaderKnown();
        }
        leads = leader == context.self().replica();
        knowsLeader = leader != EngineListener.NO_LEADER;
        noteIfCaughtUp();
        if (!leads) {
            role.follow(leader);
        } else if (frontEnd == null) {
            role.lead();
        }
    }

    /** Only for a partition that has read nothing. */
    public SnapshotReader snapshotReader() {
        return SnapshotReader.into(
                state.executor(),
                context.config().faults() != Faults.BYZANTINE,
                state.store(),
                state.sessions(),
                routing.snapshotSection()::load,
                this::loadControl);
    }

    public void restoredTo(LogPosition snapshot, long snapshotBytes) {
        checkpoint = snapshot;
        release.restored();
        if (!hasControlRecord) {
            // The snapshot has format 1.
            state.identity().confirmAsUpgraded();
        }
        if (snapshotScheduler != null) {
            snapshotScheduler.restored(snapshot.position(), snapshotBytes);
        }
    }

    void close() {
        leaderChanged(EngineListener.NO_LEADER);
        unread.forEach(delivery -> delivery.onRead().run());
        unread.clear();
        closed = true;
        stalls.close();
        release.close();
        divergence.close();
        if (majority != null) {
            majority.close();
        }
        if (snapshotScheduler != null) {
            snapshotScheduler.close();
        }
        backups.close();
        snapshots.close();
        state.dispatcher().close();
        // Last, when no command and no snapshot can see the store. Pending timers and calls hold this copy for a while
        // yet.
        state.store().close();
    }

    @Override
    public void digestsRead(LogRecord.OfDigests record) {
        divergence.read(record);
    }

    @Override
    public void confirmationChanged() {
        updateFitness();
        release.requestUpdate();
        peers.announce();
        boolean isConfirmed = divergence.isConfirmed();
        if (!isConfirmed && reads != null) {
            reads.redirect(request -> true, EngineListener.NO_LEADER);
        }
        role.confirmationChanged();
        if (!isConfirmed) {
            onUnconfirmed.run();
        }
    }

    @Override
    public void resultsAccepted() {
        if (snapshotScheduler != null) {
            snapshotScheduler.saveSoon();
        }
    }

    @Override
    public void releaseRead(LogRecord.OfRelease record) {
        long before = state.activeBuild().id();
        release.read(record, state.placement());
        if (snapshotScheduler != null
                && before != ActiveBuild.NONE
                && before != state.activeBuild().id()) {
            // No one build can replay the commands of two, and the next may not read the schema of the snapshot on
            // disk.
            snapshotScheduler.saveSoon();
        }
        if (record instanceof LogRecord.Activate && release.isStandby() && reads != null && !leads) {
            reads.redirect(request -> true, EngineListener.NO_LEADER);
        }
    }

    private void fullChanged() {
        if (frontEnd == null) {
            // The poll also has this replica decide, if it leads.
            peers.announce();
        }
    }

    private long snapshotBytes() {
        return snapshotScheduler == null ? 0 : snapshotScheduler.savedBytes();
    }

    private SnapshotDigestStatus cut() {
        return divergence.cut();
    }

    /** An engine names no leader until it has delivered what its group had committed when it started. */
    private void noteIfCaughtUp() {
        if (knowsLeader && unread.isEmpty()) {
            divergence.caughtUp();
        }
    }

    /** Whether the {@link ServingHistory} lets this replica serve reads and backups now. */
    private boolean mayServe() {
        LeaderState leaderState = role.term();
        if (leaderState != null && leaderState.isEstablished()) {
            return true;
        } else if (!divergence.isConfirmed() || !grant.acquire()) {
            return false;
        } else if (!comparesReplay) {
            comparesReplay = true;
            divergence.whenCompared(() -> hasComparedReplay = true);
        }
        return hasComparedReplay;
    }

    private void peersChanged() {
        if (closed) {
            return;
        }
        if (!backups.awaitsMark() && (reads == null || !reads.hasCallers())) {
            grant.release();
        }
        peers.clock.check(state.sessions().nowMillis());
        stalls.peersChanged();
        divergence.checkWaitingCommands();
        release.update();
        fill.measure();
        if (position() > 0 && !isRestoring.getAsBoolean()) {
            reclaimer.check(position());
        }
        LeaderState leaderState = role.term();
        if (leaderState != null && leaderState.isEstablished()) {
            leaderState.advance();
            grant.changes().forEach(leaderState::log);
            leaderState.batcher.digestsMayBeDue();
        }
    }

    private void aborted() {
        snapshots.aborted();
        if (snapshotScheduler != null) {
            snapshotScheduler.saveSoon();
        }
    }

    private void loadControl(Decoder in) {
        hasControlRecord = true;
        state.loadControl(in);
        divergence.load(in);
    }

    private void read() {
        while (!unread.isEmpty()) {
            // Commands of a state that differs may wait for values that never come.
            if (state.dispatcher().isCongested(load.isOverByteLimit() || release.isOverByteLimit())
                    || (state.dispatcher().isOverrun() && !divergence.isConfirmed())) {
                readAgain.request();
                return;
            }
            Delivery delivery = unread.remove();
            Invariant.check(delivery.at().position() > checkpoint.position(), "log positions rise");
            delivery.entries().forEach(frontEnd == null ? sequencer::read : frontEnd::read);
            checkpoint = delivery.at();
            delivery.onRead().run();
            if (majority != null) {
                majority.positionRead();
            }
            noteIfCaughtUp();
            release.progressed();
            fill.measure();
            snapshots.advance();
            if (snapshotScheduler != null && reads != null) {
                snapshotScheduler.read(delivery.entries());
                reads.advance();
            }
        }
    }

    @Override
    public void refused(long command) {
        divergence.refused(command);
        role.digestsMayBeDue();
    }

    @Override
    public void ran(CommandTask task) {
        divergence.ran(task);
        if (majority != null && task.isLogged()) {
            majority.ran(task);
        }
        role.digestsMayBeDue();
    }

    @Override
    public void held(CommandTask task) {
        peers.announce();
    }

    @Override
    public void finishedDespiteVote(CommandTask task) {
        state.aborts().finishedDespiteVote(task);
    }

    @Override
    public void sequencing(CommandTask task) {
        state.loggedRouting().sequencing();
        divergence.sequencing(task);
        if (majority != null) {
            majority.sequencing(task);
        }
        release.sequencing(task);
        state.aborts().sequencing(task);
        stalls.sequencing();
        backups.sequencing(task.invocation().envelope());
    }

    @Override
    public void retired(CommandTask task) {
        snapshots.retired(task);
        release.retired(task);
        meter.retired(task);
        context.environment().metrics().retired(task);
        router.retired(task);
        if (task.rank() % COMMANDS_PER_FILL_MEASUREMENT == 0) {
            fill.measure();
        }
        role.taskRetired();
    }
}
