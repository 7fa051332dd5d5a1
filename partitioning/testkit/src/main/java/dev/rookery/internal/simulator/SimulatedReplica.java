package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.StoreKind;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.MetricsListener;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.MemoryStore;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Scheduler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One process of one replica: the production {@link Replica}, with a simulated {@link Environment}. */
final class SimulatedReplica implements Environment {
    /** How far a leader lets its own clock differ from the majority's, and a little more. */
    private static final long CLOCK_SLACK_MILLIS = 200;

    final Node node;
    final SimulatedProcess process;
    final SimulatedDisk disk;
    final HandlerHang hang;
    final HandlerMiscalculation miscalculation;
    final ServiceVersion version;
    private final SimulationContext context;
    private final EventQueue events;
    private final SimulatedLog log;

    private final Problems problems;
    private final boolean usesDiskStore;
    private final Replica replica;
    private ReplicaRecorder recorder;
    private final MetricsListener sequencingListener = new MetricsListener() {
        @Override
        public @Nullable Trace dispatched(Command command) {
            sequenced((CommandTask) command);
            return null;
        }
    };

    private int position;
    private long laggingUntilMicros;
    private long skewMillis;
    private boolean delivering;
    private boolean restoring;
    private boolean fit = true;
    private boolean hasStarted;
    private boolean isStopping;
    private boolean hasStoppedLeading;
    private boolean onLargeStack;
    /** Whether this replica's stack is deep enough for a command that overflows other replicas' stacks. */
    private final boolean hasDeepStack;
    /** Whether this replica has finished such a command. */
    private boolean inDoubt;

    /** Whether it has stopped for that reason. Its snapshot may hold the command, so the operator deletes it. */
    private boolean isToBeRebuilt;
    /** Whether the present copy of the state has been a standby. */
    private boolean hasBeenStandby;
    /** The replica has lost entries before this position, and does not lead until it has them again. */
    private int lostUntilPosition;

    SimulatedReplica(
            SimulationContext context, SimulatedLog log, Node node, SimulatedDisk disk, ServiceVersion version) {
        this.version = version;
        this.disk = disk;
        this.context = context;
        this.events = context.events();
        this.log = log;
        this.node = node;
        this.problems = new Problems(node.name());
        this.process = new SimulatedProcess(events, context.network(), node.partition());
        this.hang = new HandlerHang(events, process, this::mustStepDown, this::isFinishedByPeer);
        this.hasDeepStack = context.isAllFeatures() && events.oneIn(4);
        this.miscalculation = new HandlerMiscalculation(events, this, () -> log.toleratesWrongResult(this));
        this.recorder = new ReplicaRecorder(context.history());
        StateMachine service = version.newService();
        if (service instanceof AllFeaturesService allFeatures) {
            allFeatures.injectFaults(this::stackSuffices, miscalculation::strikes);
        }
        process.onFatalError(this::stopOn);
        // A location oracle that has not been upgraded cannot read a placement with a later version's keys.
        process.excuseMalformedFrames(
                () -> node.partition() == Node.ORACLE && context.releases().mayRefuse(version));
        ClusterConfig config = context.scenario().config();
        // Now and then a replica starts with the other store.
        this.usesDiskStore = config.store() == StoreKind.DISK && node.partition() != Node.ORACLE && !events.oneIn(8);
        disk.useDiskStore(usesDiskStore ? this::diskStore : null);
        this.replica = new Replica(
                node.partition() < config.initialPartitions()
                        ? context.scenario().firstConfig()
                        : config,
                node,
                service,
                this);
        context.network().listen(node, process, replica::accept);
        hearOfLeader();
    }

    /** Starts the replica's next process, which loads the snapshot on its disk if the engine is durable. */
    @SuppressWarnings("FutureReturnValueIgnored") // A failure ends the run.
    SimulatedReplica restart() {
        SimulatedReplica next = new SimulatedReplica(context, log, node, disk, log.installedOn(this));
        next.lostUntilPosition = lostUntilPosition;
        if (isToBeRebuilt) {
            disk.loseSnapshot();
        }
        if (context.scenario().isDurable()) {
            next.restoring = true;
            next.inDoubt = inDoubt && !isToBeRebuilt;
            next.process.execute(
                    () -> next.process.offLoop(() -> next.replica.recover().thenAccept(next::resumeFrom)));
        }
        return next;
    }

    ReplicatedState state() {
        return replica.state();
    }

    boolean isUpAndRestored() {
        return process.isAlive() && !restoring;
    }

    /** Whether the replica has told its engine that it can lead. */
    boolean isWillingToLead() {
        return fit && !hasStoppedLeading;
    }

    boolean believesItLeads() {
        return replica.knowsLeader() && !replica.follows();
    }

    /** Whether an engine would accept this replica as its leader. */
    boolean isFitToLead() {
        return isWillingToLead()
                && !restoring
                && disk.hangMicros() == 0
                && position >= lostUntilPosition
                && !miscalculation.isUnnoticed();
    }

    /** Whether the replica's build is the one that its log names. */
    boolean isActive() {
        long active = state().activeBuild().id();
        return active == ActiveBuild.NONE || active == state().executor().build();
    }

    boolean isConfirmed() {
        return replica.isConfirmed();
    }

    /** Whether the replica is up and claims that its state is right, and as far as the simulator knows it is. */
    boolean hasGoodState() {
        return isUpAndRestored() && !replica.isRestoring() && isConfirmed() && !miscalculation.hasStruck();
    }

    /** Whether the replica has a good state, and has read its log. */
    boolean isSettled() {
        return hasGoodState() && !isStopping && replica.position() >= log.log.size();
    }

    /** Whether a rolling restart may go on. A standby's readiness also holds the rollout until a switch is over. */
    boolean isReady() {
        return isSettled()
                && (isActive()
                        || !state().identity().isConfirmed()
                        || replica.status().ready());
    }

    boolean isNotToBeStopped() {
        return (isStopping && process.isAlive()) || miscalculation.isUnnoticed();
    }

    boolean hasProblem() {
        return !replica.status().problem().isEmpty();
    }

    String describe() {
        String problem = replica.status().problem();
        return node.name() + " has " + version + (isActive() ? "" : ", as a standby")
                + (process.isAlive() ? "" : ", down")
                + (restoring ? ", restoring" : "") + (isConfirmed() ? "" : ", unconfirmed")
                + (log.leader() == node.replica() ? ", leading" : "") + (problem.isEmpty() ? "" : " (" + problem + ")");
    }

    /** Stops the process after a delay: cleanly, or by a crash. */
    void stop(long afterMicros, boolean cleanly, Runnable kill) {
        isStopping = true;
        process.after(afterMicros, cleanly ? new CleanStop(context, this, replica, kill)::start : kill);
    }

    /** Tells the engine that the replica is about to stop. */
    void stopLeading() {
        hasStoppedLeading = true;
        log.replaceUnfitLeader();
    }

    /** Breaks the replica's connections, and makes it refuse new ones and write no snapshot, or ends that. */
    void isolate(boolean isolated) {
        process.refuseConnections(isolated);
        disk.refuseWrites(isolated);
    }

    /** Whether the replica may rightly differ from its peers. */
    boolean mayDiffer() {
        return inDoubt || !isActive() || !hasGoodState();
    }

    /** Returns why the replica is not quiescent, or null if it is. */
    @Nullable
    String whyNotQuiescent() {

        if (!isUpAndRestored()) {
            return "is not restored";
        }
        if (miscalculation.isUnnoticed()) {
            return "has computed a wrong result, and does not notice";
        }
        if (!hasGoodState() || !isActive() || state().activeBuild().isSuspended()) {
            return "does not serve: " + describe();
        }
        if (replica.queueDepths().unfinishedCommands() > 0
                || replica.queueDepths().outgoing() > 0) {
            return "has commands or messages that wait";
        }
        if (state().isStoreFull()) {
            return "refuses growth, though no store is full";
        }
        if (replica.position() < log.log.size()) {
            return "has not read its log";
        }
        List<Timer.Due> first = new ArrayList<>();
        state().store().reader().forEachTimer(null, due -> !first.add(due));
        return state().placement().layout().has(node.partition())
                        && !first.isEmpty()
                        && first.get(0).millis() <= events.wallMillis()
                ? "has a timer that is overdue"
                : null;
    }

    void hearOfLeader() {
        process.after(
                events.aboutMicros(4 * context.scenario().pace().networkMicros()),
                () -> replica.leaderChanged(log.leader()));
    }

    void catchUp() {
        if (!delivering) {
            delivering = true;
            process.after(Math.max(laggingUntilMicros - events.nowMicros(), disk.hangMicros()), this::deliver);
        }
    }

    void lag(long micros) {
        laggingUntilMicros = events.nowMicros() + micros;
    }

    void skewClock(long millis) {
        skewMillis = millis;
    }

    /** Makes the replica's next process start without the end of its log. */
    void loseLogTail() {
        lostUntilPosition = log.log.size();
    }

    /** Asks peers for a snapshot until one is installed. */
    void restore() {
        restoring = true;
        process.execute(this::askForSnapshot);
    }

    @Override
    public EventLoop loop() {
        return process;
    }

    @Override
    public void propose(byte[] entry) {
        log.propose(entry);
    }

    @Override
    public long wallMillis() {
        return events.wallMillis() + skewMillis;
    }

    @Override
    public long nonce() {
        return events.random.nextLong();
    }

    @Override
    public Problems problems() {
        return problems;
    }

    @Override
    public int capacity() {
        return context.scenario().capacity();
    }

    @Override
    public Scheduler startScheduler() {
        hang.forget();
        if (hasStarted) {
            checkConfirmation();
            // A repair may bring the state of a peer that is in doubt.
            inDoubt |= !restoring && log.hasHadDoubt;
        }
        hasStarted = true;
        hasBeenStandby = false;
        recorder = new ReplicaRecorder(context.history());
        return new SimulatedWorkers(events, process, context.scenario(), hang, miscalculation::aboutToRun, this::ran);
    }

    @Override
    public <T> T withLargeStack(Supplier<T> action) {
        onLargeStack = true;
        try {
            return action.get();
        } finally {
            onLargeStack = false;
        }
    }

    @Override
    public void setFitToLead(boolean isFit) {
        fit = isFit;
        if (!isFit) {
            hang.endSoon();
        }
        log.replaceUnfitLeader();
    }

    @Override
    public void inBackground(Runnable task) {
        process.after(disk.hangMicros() + events.spanMicros(5), () -> process.offLoop(task));
    }

    @Override
    public KeyValueStore newStore() {
        return usesDiskStore ? diskStore(new MemoryStore()) : new MemoryStore();
    }

    @Override
    public SnapshotBlocks newSpool() {
        return disk.newSpool();
    }

    @Override
    public double storeFill(long usedBytes, boolean onHeap) {
        return disk.isStoreFull() && node.partition() != Node.ORACLE ? 1 : 0;
    }

    /** The listener hears of each task at the moment that it is sequenced. The scheduler may get it much later. */
    @Override
    public MetricsListener metrics() {
        return sequencingListener;
    }

    @Override
    public Runnable newThrottle() {
        return () -> {};
    }

    @Override
    public @Nullable DurableStorage storage() {
        return context.scenario().isDurable() ? disk : null;
    }

    private KeyValueStore diskStore(MemoryStore entries) {
        return new SimulatedDiskStore(entries, events, process::isOnLoop);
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
        recorder.sequenced(state(), task, counts());
    }

    private void ran(CommandTask task) {
        if (task.isAborted() && !context.isAllFeatures()) {
            Outcome outcome = requireNonNull(task.outcome());
            throw new Violation(ExecutionHistory.describe(task.invocation()) + " failed with "
                    + MessageText.line((outcome.kind() == Outcome.Kind.PARTS
                                    ? outcome.parts().get(0).outcome()
                                    : outcome)
                            .reason())
                    + ".");
        }
        recorder.ran(state(), task, counts(), inDoubt);
    }

    /** Replicas repair themselves, which would hide a bug that makes them differ. */
    private void checkConfirmation() {
        hasBeenStandby |= !isActive();
        if (!isConfirmed() && !hasBeenStandby && !log.hasHadDoubt && !miscalculation.hasStruck()) {
            throw new Violation(node.name() + " differs from the logged digests for no cause: "
                    + replica.divergence().whyUnconfirmed());
        }
    }

    private boolean counts() {
        checkConfirmation();
        return isActive() && isConfirmed() && !miscalculation.hasStruck();
    }

    private boolean stackSuffices() {
        inDoubt |= hasDeepStack && !onLargeStack;
        log.hasHadDoubt |= inDoubt;
        return hasDeepStack || onLargeStack;
    }

    /**
     * Whether a hang must make this replica give up leading: a peer will finish the command, and no earlier command can
     * keep this replica from noticing.
     */
    private boolean mustStepDown() {
        return log.members.size() > 1 && replica.queueDepths().unfinishedCommands() == 1;
    }

    /** A replica may stop itself only if it has finished an aborted command, or its version may be refused. */
    private void stopOn(ReplicaFatalError error) {
        observeRelease();
        if (context.releases().mayRefuse(version)) {
            log.refused(this);
        } else if (!inDoubt) {
            throw error;
        }
        isToBeRebuilt = inDoubt;
        log.crash(this, events.spanMicros(100));
        log.handOverFrom(this);
    }

    private boolean isFinishedByPeer(CommandTask task) {
        return log.members.stream()
                .anyMatch(peer -> peer.isUpAndRestored()
                        && peer.state().sessions().nextSequenceNumber() > task.sequenceNumber()
                        && peer.state().dispatcher().findUnfinished(task.id()) == null);
    }

    private void resumeFrom(LogPosition snapshot) {
        position = (int) snapshot.position();
        restoring = false;
        context.history().restores += position > 0 ? 1 : 0;
        catchUp();
    }

    private void deliver() {
        delivering = false;
        while (!restoring && position < log.log.size()) {
            checkConfirmation();
            byte[] entry = log.log.get(position++);
            replica.deliver(new LogPosition(position, 0), List.of(entry), () -> {});
            checkBound();
            observeRelease();
        }
    }

    private void observeRelease() {
        if (!log.isEmptyReplacement) {
            context.releases().observe(node, state().activeBuild());
        }
    }

    /**
     * Checks the bound on unfinished commands. It exceeds the capacity, because a leader admits a client's entire
     * frame, and cannot refuse commands for which other partitions have credit.
     */
    private void checkBound() {
        int unfinished = replica.queueDepths().unfinishedCommands();
        int bound = 2
                * (capacity()
                        + context.network().mostCommandsInAFrame()
                        + replica.context().config().partitionBound());
        // A replica that is blocked on a command that its leader could run has a far higher bound, as has a standby.
        if (unfinished > bound && !log.hasHadDoubt && !context.plan().hasReleases()) {
            throw new Violation(
                    node.name() + " holds " + unfinished + " unfinished commands, over the bound of " + bound + ".");
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The action only posts a task.
    private void askForSnapshot() {
        if (log.leader() == node.replica()) {
            // The peers may have to finish commands before they can provide a snapshot, and need a leader for that.
            log.elect(events.spanMicros(100));
        }
        int peer = (node.replica() + events.random.nextInt(1, log.members.size())) % log.members.size();
        SimulatedReplica source = log.members.get(peer);
        replica.restore(peer, position)
                .whenComplete((restored, failure) ->
                        inDoubt |= failure == null && (source.inDoubt || log.members.get(peer).inDoubt))
                .whenComplete((restored, failure) -> process.after(events.spanMicros(20), () -> {
                    if (failure == null) {
                        resumeFrom(restored);
                    } else if (failure.getCause() instanceof IOException && !log.mayLoseData(this)) {
                        // The peers may need this replica's build, and no engine truncates a log without a snapshot.
                        resumeFrom(new LogPosition(position, 0));
                    } else if (failure.getCause() instanceof IOException) {
                        askForSnapshot();
                    } else {
                        throw new Violation(node.name() + " failed to restore: " + failure, failure);
                    }
                }));
    }
}
