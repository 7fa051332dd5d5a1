package dev.rookery.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.transport.CoalescingTask;
import dev.rookery.internal.transport.Mailbox;
import dev.rookery.internal.util.Invariant;
import dev.rookery.scheduling.Scheduler;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Submits tasks to the scheduler in the partition's order, and retires finished tasks on the event loop. */
public final class Dispatcher {
    /** Hears of the stages of a task's life, on the event loop. */
    public interface Listener {
        /** A logged task is about to get its sequence number. */
        void sequencing(CommandTask task);

        /** A logged command gets no sequence number, by a decision that this replica's code or settings had a part in. */
        void refused(long command);

        /** A task's last run has ended, and its outcome has not been sent. */
        void ran(CommandTask task);

        /** A task has begun to wait for the log's decision to abort or retry it. */
        void held(CommandTask task);

        /** A task has run to its end, though this partition's log has a vote to abort it. */
        void finishedDespiteVote(CommandTask task);

        /** A task's outcome and events have been sent. */
        void retired(CommandTask task);
    }

    private static final long MAX_UNFINISHED_BYTES = 32 << 20;
    /** Far more than a leader admits, even with all the other partitions' credit in use. */
    private static final int OVERRUN_COMMANDS = 1 << 17;

    private static final long OVERRUN_BYTES = 8 * MAX_UNFINISHED_BYTES;
    private static final long OVERFLOW_RETRY_MILLIS = 1;

    private final Mailbox<CommandTask> finished;
    private final TaskContext taskContext;
    private final Listener listener;

    private final Environment environment;
    private final SessionTable sessions;
    private final Scheduler scheduler;
    private final int capacity;
    /** The tasks that the scheduler had no room for. Admission control and the partitions' credit bound the queue. */
    private final Queue<CommandTask> overflow = new ArrayDeque<>();

    private final CoalescingTask drainOverflow;
    private final CoalescingTask reportEnded;
    private final Consumer<CommandTask> retire = this::retire;

    /** The ends of a linked list of the tasks whose last run has not ended, in dispatch order. */
    private @Nullable CommandTask oldest;

    private @Nullable CommandTask newest;

    /**
     * The task that is being submitted, which the scheduler may be running on the event loop. Other threads read this
     * field only if the loop hangs.
     */
    private @Nullable CommandTask submitting;

    private long ranks;

    private int unfinished;
    private int toRun;
    private int waiting;
    private long unfinishedBytes;
    private boolean ranLastTaskInline;
    private boolean closed;

    public Dispatcher(
            ReplicaContext context,
            CommandExecutor executor,
            ObjectStore store,
            SessionTable sessions,
            Listener listener) {
        this.sessions = sessions;
        this.environment = context.environment();
        this.listener = listener;
        this.scheduler = environment.startScheduler();
        this.capacity = environment.capacity();
        this.finished = new Mailbox<>(environment.loop(), this::received);
        this.reportEnded = new CoalescingTask(environment.loop(), this::reportEnded);
        this.drainOverflow = new CoalescingTask(environment.loop(), OVERFLOW_RETRY_MILLIS, this::drainOverflow);
        this.taskContext =
                new TaskContext(context, executor, store, finished, new Mailbox<>(environment.loop(), this::held));
    }

    /** The context for tasks that are given to this dispatcher. */
    public TaskContext taskContext() {
        return taskContext;
    }

    /** Gives the task the next rank and, if it is logged, the next sequence number, and submits it to the scheduler. */
    public void dispatch(CommandTask task) {
        Invariant.check(task.onReleased == null, "a task is dispatched once");
        task.onReleased = retire;
        task.sequenceNumber = sessions.nextSequenceNumber();
        if (task.isLogged()) {
            listener.sequencing(task);
            sessions.advanceSequenceNumber();
            if (task.slot != null) {
                task.slot.assignSequenceNumber(task.sequenceNumber);
            }
        }
        task.rank = ranks++;
        task.capture = taskContext.store().latestSnapshot();

        task.trace = environment.metrics().dispatched(task);
        unfinished++;
        toRun++;
        unfinishedBytes += task.size();
        link(task);
        if (task.isBackupMark()) {
            runOnLoop(task);
        } else if (!overflow.isEmpty() || !trySubmit(task)) {
            overflow.add(task);
            drainOverflow.request();
        }
        ranLastTaskInline = task.hasEndedOnLoop;
        if (!task.hasEndedOnLoop || task.isWithheld()) {
            task.hasWaited = true;
            waiting++;
        }
    }

    /** Reports that the logged command with that id has been refused, so that replicas compare that decision too. */
    public void refused(long command) {
        listener.refused(command);
    }

    public int unfinished() {
        return unfinished;
    }

    /** How many unretired tasks have yet to end their last run. */
    public int toRun() {
        return toRun;
    }

    /** Whether an unretired task has outlived its dispatch: it went to a worker, parked, or is held. */
    public boolean hasWaitingTasks() {
        return waiting > 0;
    }

    /** Whether the latest task has run on the event loop as it was dispatched, as the next ones then probably will. */
    public boolean ranLastTaskInline() {
        return ranLastTaskInline;
    }

    /** How many tasks have been dispatched, which is also the next rank. */
    public long ranks() {
        return ranks;
    }

    /** The first of the {@link #unfinishedTasks}, or null. */
    public @Nullable CommandTask oldestUnfinished() {
        return oldest;
    }

    /** The tasks whose last run has not ended, in dispatch order. */
    public List<CommandTask> unfinishedTasks() {
        return Stream.iterate(oldest, Objects::nonNull, task -> task.newer).toList();
    }

    /** Returns the logged task with that {@linkplain CommandTask#id id} if its last run has not ended, or else null. */
    public @Nullable CommandTask findUnfinished(long command) {
        CommandTask task = oldest;
        while (task != null && !(task.id() == command && task.isLogged())) {
            task = task.newer;
        }
        return task;
    }

    /** The tasks that wait for the log's decision to abort or retry them. */
    public List<CommandTask> held() {
        return unfinishedTasks().stream()
                .filter(task -> task.state() == PollFrame.State.HELD)
                .toList();
    }

    /**
     * The task whose handler runs on the event loop, or null. Any thread may call this, but the result is reliable only
     * if the loop hangs.
     */
    public @Nullable CommandTask runningOnLoop() {
        CommandTask task = submitting;
        return task != null && task.isRunning() ? task : null;
    }

    /** Whether the workers are busy, and more than that many tasks have yet to run. */
    public boolean hasToRun(long commands) {
        return toRun > commands && !scheduler.isStalled();
    }

    /**
     * Whether so many tasks are unfinished that the leader which logged them cannot have been blocked where this
     * replica is.
     */
    public boolean isOverrun() {
        return unfinished > OVERRUN_COMMANDS || unfinishedBytes > OVERRUN_BYTES;
    }

    /** Whether a leader should take new commands. */
    public boolean hasRoom() {
        return hasRoomBeside(0, 0);
    }

    /** As {@link #hasRoom}, if so many more commands and bytes are on their way here. */
    public boolean hasRoomBeside(int commands, long bytes) {
        return unfinished + commands < capacity && unfinishedBytes + bytes < MAX_UNFINISHED_BYTES;
    }

    /**
     * Whether the sequencer should pause. It must not pause while all tasks wait for other partitions, because the
     * awaited messages are later in the log.
     */
    public boolean isCongested(boolean overByteLimit) {
        drainOverflow();
        if (!hasRoom()) {
            // A scheduler that runs tasks on the event loop is always stalled, so its finished tasks would pile up
            // here.
            reportEnded();
            finished.drain();
        }
        return (overByteLimit || !hasRoom()) && !scheduler.isStalled();
    }

    /** Stops the scheduler. No outcome is sent afterwards, because interrupted workers may produce wrong outcomes. */
    public void close() {
        closed = true;
        overflow.clear();
        environment.stop(scheduler);
    }

    private void drainOverflow() {
        while (!overflow.isEmpty() && trySubmit(overflow.element())) {
            overflow.remove();
        }
        if (!overflow.isEmpty()) {
            drainOverflow.request();
        }
    }

    private void runOnLoop(CommandTask task) {
        if (!closed && task.outcome() == null) {
            task.run(() -> environment.loop().execute(() -> runOnLoop(task)));
        }
    }

    private boolean trySubmit(CommandTask task) {
        submitting = task;
        task.isBeingSubmitted = true;
        boolean taken = scheduler.trySubmit(task);
        task.isBeingSubmitted = false;
        submitting = null;
        if (task.hasEndedOnLoop) {
            endedOnLoop(task);
        }
        return taken;
    }

    /**
     * Conflicting tasks must be reported in the order of their runs. So a task skips the mailbox only if all unfinished
     * tasks before it have, and those are reported before any in the mailbox.
     */
    private void endedOnLoop(CommandTask task) {
        task.skipsMailbox = task.older == null || task.older.skipsMailbox;
        if (task.skipsMailbox) {
            reportEnded.request();
        } else {
            finished.post(task);
        }
    }

    private void reportEnded() {
        while (!closed && oldest != null && oldest.skipsMailbox) {
            ran(oldest);
        }
    }

    private void received(CommandTask task) {
        reportEnded();
        ran(task);
    }

    private void link(CommandTask task) {
        task.older = newest;
        if (newest == null) {
            oldest = task;
        } else {
            newest.newer = task;
        }
        newest = task;
    }

    private void unlink(CommandTask task) {
        if (task.older == null) {
            oldest = task.newer;
        } else {
            task.older.newer = task.newer;
        }
        if (task.newer == null) {
            newest = task.older;
        } else {
            task.newer.older = task.older;
        }
        task.older = null;
        task.newer = null;
    }

    private void held(CommandTask task) {
        if (!closed) {
            listener.held(task);
        }
    }

    private void ran(CommandTask task) {
        if (!closed) {
            toRun--;
            unlink(task);
            if (task.ranDespiteAbortVote()) {
                listener.finishedDespiteVote(task);
            }
            listener.ran(task);
            task.ran();
            task.release();
        }
    }

    /** Sends the events and the outcome of a task whose last hold has been released. */
    private void retire(CommandTask task) {
        unfinished--;
        waiting -= task.hasWaited ? 1 : 0;
        unfinishedBytes -= task.size();
        Invariant.check(
                unfinished >= toRun && toRun >= 0 && unfinishedBytes >= 0,
                "a task is retired once, after its last run");
        if (!task.events.isEmpty()) {
            sessions.subscriptions().publish(task.sequenceNumber, task.events);
        }
        if (task.slot != null) {
            task.slot.answer(requireNonNull(task.outcome()));
        }
        if (task.trace != null) {
            task.trace.retired();
        }
        listener.retired(task);
    }
}
