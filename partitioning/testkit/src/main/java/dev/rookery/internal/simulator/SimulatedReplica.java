package dev.rookery.internal.simulator;

import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.state.ReplicatedState;
import java.io.IOException;
import java.util.List;

/** One process of one replica: the production {@link Replica}, with a {@link SimulatedEnvironment}. */
final class SimulatedReplica {

    final Node node;
    final SimulatedProcess process;
    final SimulatedDisk disk;
    final HandlerHang hang;
    final HandlerMiscalculation miscalculation;
    final ServiceVersion version;
    final ReplicaChecker checker;
    final SimulatedEnvironment environment;
    final Replica replica;
    private final SimulationContext context;
    private final EventQueue events;
    private final SimulatedLog log;

    private int position;
    private long laggingUntilMicros;

    private boolean delivering;
    private boolean restoring;

    private boolean isStopping;
    private boolean hasStoppedLeading;

    /** Whether this replica's stack is deep enough for a command that overflows other replicas' stacks. */
    private final boolean hasDeepStack;

    /** Whether it has stopped after such a command was aborted. Its snapshot may hold the command, so the operator deletes it. */
    private boolean isToBeRebuilt;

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

        this.process = new SimulatedProcess(events, context.network(), node.partition());
        this.hang = new HandlerHang(events, process, this::mustStepDown, this::isFinishedByPeer);
        this.hasDeepStack = context.isAllFeatures() && events.oneIn(4);
        this.miscalculation = new HandlerMiscalculation(events, this, () -> log.toleratesWrongResult(this));
        this.checker = new ReplicaChecker(context, log, this);
        this.environment = new SimulatedEnvironment(context, log, this);
        StateMachine service = version.newService();
        if (service instanceof AllFeaturesService allFeatures) {
            allFeatures.injectFaults(this::stackSuffices, miscalculation::strikes);
        }
        process.onFatalError(this::stopOn);

        this.replica = new Replica(context.scenario().configOf(node, events.nowMicros()), node, service, environment);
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
            next.checker.inDoubt = checker.inDoubt && !isToBeRebuilt;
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
        return environment.isFitToLead() && !hasStoppedLeading;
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
        return !state().activeBuild().isOtherThan(state().executor().build());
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
        process.after(afterMicros, cleanly ? new CleanStop(context, this, kill)::start : kill);
    }

    /** Tells the engine that the replica is about to stop. */
    void stopLeading() {
        hasStoppedLeading = true;
        log.replaceUnfitLeader();
    }

    /**
     * Breaks the replica's connections, and makes it refuse new ones and write no snapshot of its own, or ends that. It
     * can still install a peer's snapshot: it reads no log meanwhile, so nothing else would end the isolation.
     */
    void isolate(boolean isolated) {
        process.refuseConnections(isolated);
        disk.refuseOwnState(isolated);
    }

    /** Whether the replica may rightly differ from its peers. */
    boolean mayDiffer() {
        return checker.inDoubt || !isActive() || !hasGoodState();
    }

    void hearOfLeader() {
        process.after(
                events.aboutMicros(4 * context.scenario().pace().networkMicros()),
                () -> replica.leaderChanged(log.leader()));
    }

    void catchUp() {
        if (!delivering) {
            delivering = true;
            long usualMicros =
                    log.leader() == node.replica() ? 0 : context.scenario().followerLagMicros();
            long faultMicros = Math.max(laggingUntilMicros - events.nowMicros(), disk.hangMicros());
            process.after(Math.max(usualMicros, faultMicros), this::deliver);
        }
    }

    void lag(long micros) {
        laggingUntilMicros = events.nowMicros() + micros;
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

    private boolean stackSuffices() {
        checker.inDoubt |= hasDeepStack && !environment.isOnLargeStack();
        log.hasHadDoubt |= checker.inDoubt;
        return hasDeepStack || environment.isOnLargeStack();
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
        checker.observeRelease();
        if (!(error instanceof AbortTable.RanAbortedError) && context.releases().mayRefuse(version)) {
            log.refused(this);
        } else if (!checker.inDoubt) {
            throw error;
        }
        // Without a peer to rebuild it from, the operator keeps its data, and tries another size of stack.
        isToBeRebuilt = checker.inDoubt && log.mayLoseData(this);
        log.crash(this, events.spanMicros(100));
        log.handOverFrom(this);
    }

    private boolean isFinishedByPeer(CommandTask task) {
        return log.members.stream()
                .anyMatch(peer -> peer.isUpAndRestored()
                        // Such a peer answers no polls.
                        && !peer.miscalculation.isUnnoticed()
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
            checker.checkConfirmation();
            byte[] entry = log.log.get(position++);
            replica.deliver(new LogPosition(position, 0), List.of(entry), () -> {});
            checker.checkBound();
            checker.reportIfCounts();
            checker.observeRelease();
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
        disk.fetch(() -> replica.restore(peer, position))
                .whenComplete((restored, failure) -> checker.inDoubt |=
                        failure == null && (source.checker.inDoubt || log.members.get(peer).checker.inDoubt))
                .whenComplete((restored, failure) -> process.after(events.spanMicros(20), () -> {
                    if (failure == null) {
                        resumeFrom(restored);
                    } else if (failure.getCause() instanceof IOException
                            && (!log.mayLoseData(this) || miscalculation.isUnnoticed())) {
                        // The peers may need this replica's build, or its answer to a poll while it is isolated.
                        // And no engine truncates a log without a snapshot.
                        resumeFrom(new LogPosition(position, 0));
                    } else if (failure.getCause() instanceof IOException) {
                        askForSnapshot();
                    } else {
                        throw new Violation(node.name() + " failed to restore: " + failure, failure);
                    }
                }));
    }
}
