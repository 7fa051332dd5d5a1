package dev.rookery.internal.monitor;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.Dispatcher;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Detects commands that do not finish: the handler hangs, or throws an {@link Error} that the log does not abort. The
 * detector reports these commands, says which keys they block, and marks the replica as unfit to lead if a peer has
 * finished a command that is stalled here.
 */
public final class StallDetector {
    /** Time is counted in ticks, so that a pause of the whole process does not count. */
    private static final int TICKS_PER_TIMEOUT = 4;

    private static final int TIMEOUTS_UNTIL_RESTART = 5;

    private final ReplicaContext context;
    private final Dispatcher dispatcher;
    private final PeerMonitor peers;
    private final LeaderFitness fitness;
    private final BooleanSupplier isOnlyServer;
    private final CoalescingTask tick;
    private final RetirementProbe retirements;

    /** The tasks that have been running, or stopped by an error, for a leader timeout. */
    private List<CommandTask> stuck = List.of();

    /** The stuck tasks, and the oldest logged task if it has been the oldest for a leader timeout. */
    private List<CommandTask> stalled = List.of();

    private List<Footprint> blocked = List.of();
    private @Nullable CommandTask oldest;
    private int oldestTicks;

    /** A stalled task that a peer has finished, and the task's age when that became known. */
    private @Nullable CommandTask overtaken;

    private int overtakenAtTicks;
    private boolean closed;

    /** @param isOnlyServer whether this replica may serve, and no peer could in its place */
    public StallDetector(
            ReplicaContext context,
            Dispatcher dispatcher,
            PeerMonitor peers,
            LeaderFitness fitness,
            BooleanSupplier isOnlyServer) {
        this.isOnlyServer = isOnlyServer;
        this.fitness = fitness;
        this.context = context;
        this.dispatcher = dispatcher;
        this.peers = peers;
        this.retirements = new RetirementProbe(dispatcher);
        this.tick = new CoalescingTask(context.loop(), context.leaderTimeoutMillis() / TICKS_PER_TIMEOUT, this::tick);
    }

    /** Called for each sequenced command. Starts the ticks, which continue until every task is retired. */
    public void sequencing() {
        tick.request();
        if (dispatcher.isOverrun()) {
            // The decision to retry is at the end of the log, and the commands up to there would not fit in the heap.
            dispatcher.unfinishedTasks().stream()
                    .filter(task -> task.failure() != null)
                    .findFirst()
                    .ifPresent(task -> {
                        throw cannotRun(task);
                    });
        }
    }

    public void retired(CommandTask task) {
        retirements.retired(task);
    }

    /**
     * Whether some command is stuck, or has waited for a leader timeout, as it does for a partition that is down. An
     * exclusive command would wait for it, and every later command for the exclusive one.
     */
    public boolean isHeldUp() {
        return blocksAny() || retirements.idleTicks() >= TICKS_PER_TIMEOUT;
    }

    public boolean hasStuckCommand() {
        return !stuck.isEmpty();
    }

    /**
     * Whether a command would wait for a stuck command. Such commands are rejected, so that they do not fill the
     * scheduler.
     */
    public boolean blocks(Footprint footprint) {
        return !blocked.isEmpty() && blocked.stream().anyMatch(footprint::conflictsWith);
    }

    /** False if {@link #blocks} is false for every footprint. */
    public boolean blocksAny() {
        return !blocked.isEmpty();
    }

    /** Whether a command that a peer has finished is stalled here. */
    public boolean isOvertaken() {
        return overtaken != null;
    }

    /**
     * Whether this replica has been overtaken for so long, also compared with the time that the peer took, that only a
     * restart will help.
     */
    public boolean needsRestart() {
        return overtaken != null
                && overtaken.ageTicks > 3 * overtakenAtTicks + TIMEOUTS_UNTIL_RESTART * TICKS_PER_TIMEOUT;
    }

    Stream<CommandTask> stalled() {
        return stalled.stream().filter(CommandTask::isLogged);
    }

    public void peersChanged() {
        CommandTask found = stalled()
                .filter(task -> isHeldUpHere(task) && finishers(task) > 0)
                .findFirst()
                .orElse(null);
        // The task stays overtaken even if the peer that finished it goes down.
        if (overtaken == null || !isHeldUpHere(overtaken)) {
            overtaken = found;
            overtakenAtTicks = found == null ? 0 : found.ageTicks;
        }
        // Only a leader sends to other partitions. A peer that has run further may wait for the answer to a request
        // that this replica never made.
        boolean holdsUpPeer = stuck.stream().anyMatch(task -> peersIn(PollFrame.State.WAITING, task) > 0);
        // Only a leader that serves decides about an error, so the last replica that can serve must lead.
        boolean mustDecide = stuck.stream().anyMatch(task -> task.failure() != null && task.errorOfRetry() == null)
                && isOnlyServer.getAsBoolean();
        fitness.set(LeaderFitness.Concern.STALL, mustDecide || (overtaken == null && !holdsUpPeer));
        for (CommandTask task : stuck) {
            int finishers = finishers(task);
            if (task.errorOfRetry() != null
                    && (finishers >= peers.majority() || (finishers > 0 && !dispatcher.hasRoom()))) {
                throw cannotRun(task);
            }
        }
        report();
    }

    public void close() {
        closed = true;
        stuck = List.of();
        stalled = List.of();
        overtaken = null;
        peersChanged();
    }

    private static ReplicaFatalError cannotRun(CommandTask task) {
        return new ReplicaFatalError(
                "It cannot run the command " + task.describe()
                        + ", which other replicas have run. Give it the heap, stack and classes that they had. The command threw "
                        + MessageText.line(String.valueOf(task.failure())),
                task.errorOfRetry());
    }

    /**
     * Whether this replica itself is the reason that the task is unfinished. Waiting for another partition's value does
     * not count, unless a command is stuck here. The leader uses such a value before it is logged, so a leader whose
     * disk hangs may be the only replica to finish the command, and a follower must then be able to take over.
     */
    private boolean isHeldUpHere(CommandTask task) {
        PollFrame.State state = task.state();
        return state != PollFrame.State.FINISHED && (state != PollFrame.State.WAITING || hasStuckCommand());
    }

    /** An unconfirmed run shows that a command need not hang. It may have ended in the same error, though. */
    private int finishers(CommandTask task) {
        return peersIn(PollFrame.State.FINISHED, task)
                + (task.failure() == null ? peersIn(PollFrame.State.UNCONFIRMED, task) : 0);
    }

    private int peersIn(PollFrame.State state, CommandTask task) {
        return task.isLogged()
                ? (int) peers.answers().stream()
                        .filter(answer -> answer.stateOf(task.commandId()) == state)
                        .count()
                : 0;
    }

    private void tick() {
        if (closed) {
            return;
        }
        List<CommandTask> unfinished = dispatcher.unfinishedTasks();
        for (CommandTask task : unfinished) {
            task.ageTicks++;
            task.busyTicks = task.isRunning() || task.failure() != null ? task.busyTicks + 1 : 0;
        }
        CommandTask first =
                unfinished.stream().filter(CommandTask::isLogged).findFirst().orElse(null);
        oldestTicks = first != null && first.equals(oldest) ? oldestTicks + 1 : 0;
        oldest = first;
        stuck = unfinished.stream()
                .filter(task -> task.busyTicks > TICKS_PER_TIMEOUT)
                .toList();
        stalled = Stream.concat(stuck.stream(), Stream.ofNullable(oldestTicks >= TICKS_PER_TIMEOUT ? first : null))
                .distinct()
                .toList();
        blocked = stuck.isEmpty()
                ? List.of()
                : footprintsOf(unfinished.stream()
                        .filter(task -> task.ageTicks > TICKS_PER_TIMEOUT)
                        .toList());
        retirements.tick();
        if (dispatcher.unfinished() > 0) {
            tick.request();
        }
        if (!stalled.isEmpty()) {
            peers.pollSoon();
        }
        peersChanged();
    }

    private static List<Footprint> footprintsOf(List<CommandTask> tasks) {
        Footprint listed = Footprint.of(tasks.stream()
                .flatMap(task -> task.footprint().entries().stream())
                .toArray(Footprint.Entry[]::new));
        return Stream.concat(
                        Stream.of(listed),
                        tasks.stream()
                                .map(CommandTask::footprint)
                                .filter(Footprint::coversEverything)
                                .distinct())
                .toList();
    }

    private void report() {
        CommandTask task = stuck.isEmpty() ? overtaken : stuck.get(0);
        context.environment().problems().set(Problems.Kind.COMMAND, task == null ? "" : describe(task));
        context.environment()
                .metrics()
                .stuck(stuck.stream()
                        .map(each -> each.invocation().envelope().type())
                        .toList());
    }

    private String describe(CommandTask task) {
        Failure failure = task.failure();
        String state = failure == null
                ? "has not ended after " + context.leaderTimeoutMillis() + " ms"
                : "threw " + MessageText.truncate(failure.toString(), 200)
                        + (task.errorOfRetry() == null
                                ? ", and waits for the other replicas to confirm that"
                                : ", and cannot be failed, since it may have been acknowledged");
        return "The command " + task.describe() + " " + state + "."
                + (overtaken == null
                        ? " Commands on its keys are turned away."
                        : " Another replica has made more progress, so this replica does not lead.");
    }
}
