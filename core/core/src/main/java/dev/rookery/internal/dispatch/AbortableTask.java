package dev.rookery.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.rookery.Faults;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.store.NotCachedError;
import dev.rookery.internal.util.MessageText;
import dev.rookery.internal.util.VarHandles;
import dev.rookery.scheduling.Task;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The runs of a {@link CommandTask}. A run in which the handler throws an {@link Error} is undone, and the task then
 * waits until the log decides whether it runs again or is aborted.
 */
public abstract class AbortableTask implements Task {
    /** What the task's next run does. The {@link AbortTable} decides. */
    enum Mode {
        NORMAL,
        /** The task parks without running. */
        HELD,
        /** The task runs with a large stack. */
        RETRY,
        /** The command fails, and its handler is not called. */
        ABORTED
    }

    /** Unwinds a run in which the handler threw an {@link Error}. */
    protected static final class HandlerError extends Error {
        private HandlerError(Error cause) {
            super(null, cause, false, false);
        }
    }

    /** An error that the handler threw, and the mode of that run. */
    private record Fault(Error error, Failure failure, Mode mode) {}

    private static final Logger LOG = LoggerFactory.getLogger(AbortableTask.class);

    private static final VarHandle RUNNING = VarHandles.of(MethodHandles.lookup(), "running", boolean.class);
    private static final VarHandle MODE = VarHandles.of(MethodHandles.lookup(), "mode", Mode.class);

    protected final TaskContext context;

    /**
     * A run sets this flag before it reads the mode, and the event loop sets the mode before it reads this flag. So at
     * least one of them sees the other's write.
     */
    private volatile boolean running;

    @SuppressWarnings("NullAway.Init") // The constructor sets it through its handle, which needs no fence.
    private volatile Mode mode;

    private volatile @Nullable Fault fault;

    /** Whether the last attempt parked without an error. Written before {@link #running} is cleared. */
    private boolean waits;

    /**
     * Set while the task is being submitted, which is the only time that the scheduler may run it on the event loop.
     */
    boolean isBeingSubmitted;

    private @Nullable Resumer lastResumer;

    private Mode modeOfRun = Mode.NORMAL;

    /** Set with the mode, while this partition's log has a vote to abort the command. */
    private @Nullable Failure abortedWith;

    AbortableTask(TaskContext context) {
        this.context = context;
        MODE.set(this, Mode.NORMAL);
    }

    /** The command's id, which is the same at all its destinations. */
    public abstract long id();

    /** The command's type, keys and id, for a message. */
    public abstract String describe();

    /** Whether the command is in the log, so that every replica runs it. */
    public abstract boolean isLogged();

    /** The outcome, or null until the last run has ended. */
    public abstract @Nullable Outcome outcome();

    /** Whether the task is parked until the log has the effects that another build gave the command. */
    public abstract boolean awaitsEffects();

    /** Whether flow control lets a run begin. If not, the resumer is called when it may. */
    abstract boolean beginRun(Resumer resumer);

    /** Runs the command once. An implementation either parks or calls {@link #finish}. */
    protected abstract Status attempt(Resumer resumer);

    /** Ends the last run. */
    protected abstract Status finish(Outcome result);

    /** Drops the writes of the run that has just failed. */
    abstract void undoViews();

    /** Tells the event loop that the task waits for the log's decision. */
    abstract void postHeld();

    @Override
    @SuppressWarnings("ReferenceEquality") // Each error has a record of its own.
    public final Status run(Resumer resumer) {
        lastResumer = resumer;
        // A memory fence waits for all of the command's fresh objects to reach the cache, so none is used without need.
        if (isOnLoop()) {
            RUNNING.setRelease(this, true);
        } else {
            running = true;
        }
        Fault before = fault;
        waits = false;
        try {
            modeOfRun = mode;
            if (modeOfRun == Mode.ABORTED && context.executor().decoder().isSkipped(id())) {
                modeOfRun = Mode.NORMAL;
            }
            if (modeOfRun == Mode.HELD || (before != null && before.mode() == modeOfRun)) {
                return Status.PARKED;
            }
            if (!beginRun(resumer)) {
                return Status.PARKED;
            }
            Status status = modeOfRun == Mode.RETRY ? context.withLargeStack(() -> attempt(resumer)) : attempt(resumer);
            waits = status == Status.PARKED;
            return status;
        } catch (NotCachedError e) {
            undoViews();
            isBeingSubmitted = false;
            // A worker runs a task that has been resumed.
            resumer.resume();
            return Status.PARKED;
        } catch (HandlerError e) {
            return recover((Error) requireNonNull(e.getCause()));
        } catch (Error e) {
            LOG.error("{} cannot run the command {}", context.self().name(), describe());
            throw e;
        } finally {

            if (outcome() != null) {
                RUNNING.setRelease(this, false);
            } else {
                running = false;
                if (fault != before || mode == Mode.HELD) {
                    postHeld();
                }
            }
        }
    }

    /** Whether the caller is the event loop, in the middle of submitting this task. */
    final boolean isOnLoop() {
        return isBeingSubmitted && context.isOnLoop();
    }

    public final boolean isRunning() {
        return running;
    }

    /** The task's state, as reported to peers. For the event loop only. */
    public final PollFrame.State state() {
        if (running) {
            return PollFrame.State.PENDING;
        } else if (outcome() != null) {
            return PollFrame.State.FINISHED;
        }
        if (mode == Mode.HELD || (mode == Mode.NORMAL && fault != null)) {
            return PollFrame.State.HELD;
        }
        return waits || awaitsEffects() ? PollFrame.State.WAITING : PollFrame.State.PENDING;
    }

    /** The error that keeps the task from running, or null. */
    public final @Nullable Failure failure() {
        Fault last = fault;
        return last != null && (last.mode() == mode || mode == Mode.HELD) ? last.failure() : null;
    }

    /** The error of a run with a large stack, or null. After such an error the task never runs again. */
    public final @Nullable Error errorOfRetry() {
        Fault last = fault;
        return last != null && last.mode() == Mode.RETRY ? last.error() : null;
    }

    /**
     * Sets the mode of the next run. For the event loop only.
     *
     * @param failure the failure in this partition's vote to abort the command, or null if there is no such vote
     */
    final void setMode(Mode next, @Nullable Failure failure) {
        abortedWith = failure;
        mode = next;
        if (next != Mode.HELD) {
            resumeIfUnfinished();
        } else if (!running) {
            postHeld();
        }
    }

    /** Has a parked task try again. For the event loop only. */
    public final void resumeIfUnfinished() {
        // The read of the flag also makes the resumer of every earlier run visible.
        boolean busy = running;
        Resumer resumer = lastResumer;
        if (resumer != null && (busy || outcome() == null)) {
            resumer.resume();
        }
    }

    /** Whether the task finished despite a vote to abort it. For the event loop, after the last run. */
    final boolean ranDespiteAbortVote() {
        return abortedWith != null && modeOfRun != Mode.ABORTED;
    }

    /** Whether this run only aborts the command. Such a run needs none of the objects that the handler asked for. */
    public final boolean isAborted() {
        return modeOfRun == Mode.ABORTED;
    }

    /** The failure that an {@linkplain #isAborted aborted} run gives the command. */
    final Failure abortedWith() {
        return requireNonNull(abortedWith);
    }

    /** Undoes a run that threw an error. The log then decides whether to abort or retry the command. */
    private Status recover(Error error) {
        if (context.config().faults() == Faults.BYZANTINE) {
            LOG.error("{} cannot run the command {}", context.self().name(), describe());
            throw error;
        }
        undoViews();
        if (!isLogged()) {
            return finish(Outcome.BUSY);
        }
        fault = new Fault(error, CommandExecutor.failureOf(error), modeOfRun);
        LOG.warn(
                "{} has undone the command {}, which threw {}",
                context.self().name(),
                describe(),
                MessageText.line(requireNonNull(fault).failure().toString()));
        return Status.PARKED;
    }

    /** What a run throws for an error in the service's code. */
    protected static Error unwinding(Error error) {
        return error instanceof ReplicaFatalError || error instanceof NotCachedError ? error : new HandlerError(error);
    }
}
