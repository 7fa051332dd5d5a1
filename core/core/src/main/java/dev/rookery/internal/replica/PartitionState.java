package dev.rookery.internal.replica;

import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.internal.backup.BackupParticipant;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.divergence.DivergenceDetector;
import dev.rookery.internal.divergence.MajorityComparison;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.leader.LeaderState;
import dev.rookery.internal.monitor.FillMonitor;
import dev.rookery.internal.monitor.LeaderFitness;
import dev.rookery.internal.monitor.PeerMonitor;
import dev.rookery.internal.monitor.ProgressReporter;
import dev.rookery.internal.monitor.StallDetector;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.read.ReadGrant;
import dev.rookery.internal.read.ReadIndexQueue;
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
public final class PartitionState {
    private static final long CONGESTION_POLL_MILLIS = 1;

    private record Delivery(LogPosition at, List<byte[]> entries, Runnable onRead) {}

    final ReplicatedState state;
    final ReplicaContext context;
    final SnapshotCoordinator snapshots;
    final BackupParticipant backups;
    final DivergenceDetector divergence;
    /** Present in Byzantine mode, and only then. */
    final @Nullable MajorityComparison majority;

    final RateMeter meter;
    final StallDetector stalls;
    final ReleaseState release;
    final FillMonitor fill;
    private final SpaceReclaimer reclaimer;
    private final BooleanSupplier isRestoring;
    final ProgressReporter reporter;
    /** Both are null unless the engine is durable. */
    final @Nullable ReadIndexQueue reads;

    final @Nullable SnapshotScheduler snapshotScheduler;

    final Routing routing;
    final CommandRouter router;
    private final RouterLoad load;
    private final Sequencer sequencer;
    private final @Nullable ByzantineFrontEnd frontEnd;
    final PeerMonitor peers;
    private final ReadGrant grant;
    final ReadGate gate;
    final LeaderRole role;
    private final LeaderFitness fitness;
    /** Bounded by whoever delivers, through {@code onRead}. */
    private final Queue<Delivery> unread = new ArrayDeque<>();

    private final CoalescingTask readAgain;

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
        PartitionListener listener = new PartitionListener(this, onUnconfirmed);
        this.fitness = new LeaderFitness(context.environment());
        this.peers = peers;

        this.frontEnd = frontEnd;
        this.context = context;
        this.state = new ReplicatedState(context, executor, placement, entries, listener);
        this.meter = new RateMeter(context.loop());
        this.routing = routings.apply(state);
        this.router = routing.router();
        this.load = routing.load();

        this.snapshots =
                new SnapshotCoordinator(context, state, routing.snapshotSection(), () -> checkpoint, this::cut);
        this.divergence = new DivergenceDetector(context, state, snapshots, this::position, listener);
        this.majority = frontEnd == null ? null : new MajorityComparison(context, state, snapshots, () -> leads);
        this.stalls = new StallDetector(context, state.dispatcher(), peers, fitness, this::isOnlyServer);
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
                isRestoring,
                this::isSaved);
        this.fill = new FillMonitor(context, state.store(), this::snapshotBytes, state::isStoreFull, this::fullChanged);
        this.role = new LeaderRole(
                state,
                release,
                divergence,
                awaitsLayout,
                () -> new LeaderState(
                        context, state, routing, peers, stalls, fill, release, divergence, () -> !unread.isEmpty()));
        this.sequencer = new Sequencer(context, state, routing, listener, role);
        this.grant = new ReadGrant(context, state.serving(), state.instance(), peers);
        this.gate = new ReadGate(context, role, release, divergence, grant);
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
                release::hasUnconfirmedRun,
                release::standing,
                this::peersChanged);
        this.backups = new BackupParticipant(
                context, state.currentPlacement(), state.sessions(), snapshots, gate::mayServe, state.activeBuild());

        DurableStorage storage = context.environment().storage();
        this.reads = storage == null
                ? null
                : new ReadIndexQueue(
                        context,
                        state.identity(),
                        storage,
                        sequencer,
                        this::position,
                        () -> release.mayServe() && gate.mayServe(),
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
        entries.forEach(role::delivered);
        unread.add(new Delivery(at, entries, onRead));
        read();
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
            reads.redirect(request -> !gate.serves(request, leader), leader);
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

    private void fullChanged() {
        if (frontEnd == null) {
            // The poll also has this replica decide, if it leads.
            peers.announce();
        }
    }

    private boolean isOnlyServer() {
        return release.isOnlyServer();
    }

    private boolean isSaved() {
        return snapshotScheduler == null || !snapshotScheduler.isOutdated();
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
}
