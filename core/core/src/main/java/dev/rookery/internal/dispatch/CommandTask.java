package dev.rookery.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.rookery.Faults;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.environment.MetricsListener;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.CopyOnWriteSnapshot;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.util.Invariant;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A command that has its place in the partition's order. Its outcome and events leave when nothing holds it any more. */
public abstract class CommandTask implements Task, MetricsListener.Command {
    /** How the next run goes. The {@link AbortTable} decides. */
    enum Mode {
        NORMAL,
        /** It does not run. */
        HELD,
        /** It runs with a large stack. */
        RETRY,
        /** It fails, and its handler is not called. */
        ABORTED
    }

    /** Unwinds a run in which the handler threw an {@link Error}. */
    protected static final class HandlerError extends Error {
        private HandlerError(Error cause) {
            super(null, cause, false, false);
        }
    }

    /** The last such error, and the mode of its run. */
    private record Fault(Error error, Failure failure, Mode mode) {}

    private static final Logger LOG = LoggerFactory.getLogger(CommandTask.class);

    protected final TaskContext context;

    /** As it was when the job was made, which is when it takes its place. */
    private final Placement placement;

    final @Nullable ReplySlot slot;
    final List<Event> events = new ArrayList<>(0);
    /** These six are set on the loop, before the job reaches a worker. */
    long place;

    long rank;

    @Nullable
    Consumer<CommandTask> onReleased;

    @Nullable
    DigestSpan span;

    @Nullable
    CopyOnWriteSnapshot capture;

    MetricsListener.@Nullable Trace trace;

    @Nullable
    Outcome outcome;

    /** A hash of what it did, once its last run has ended. */
    long effect;

    /** These four are the loop's: the dispatcher's list, and the stall detector's counts. */
    @Nullable
    CommandTask older;

    @Nullable
    CommandTask newer;

    public int ageTicks;
    public int busyTicks;

    /** A run sets this before it reads the mode, and the loop sets the mode before it reads this. So neither misses the other. */
    private volatile boolean running;

    private volatile Mode mode = Mode.NORMAL;
    private volatile @Nullable Fault fault;
    /** Whether its last attempt parked without an error. Written before {@link #running} is cleared. */
    private boolean waits;

    private @Nullable Resumer lastResumer;
    private Mode modeOfRun = Mode.NORMAL;

    /** Set with the mode, while this partition's log has a vote to abort the command. */
    private @Nullable Failure abortedWith;

    private final List<LocalView> views = new ArrayList<>(1);
    private final Invocation invocation;
    /** At first, its own run holds it. */
    private int holds = 1;
    /** What bounds its memory while it is held for other partitions. Its session is charged only afterwards. */
    private @Nullable ByteBudget room;

    /** The slot is null if this partition does not answer for the command. */
    protected CommandTask(TaskContext context, Placement placement, Invocation invocation, @Nullable ReplySlot slot) {
        this.context = context;
        this.placement = placement;
        this.invocation = invocation;
        this.slot = slot;
    }

    /** A command whose keys are all here. */
    public static CommandTask local(TaskContext context, Placement placement, Invocation invocation, ReplySlot slot) {
        return new CommandTask(context, placement, invocation, slot) {
            @Override
            protected Status attempt(Resumer resumer) {
                boolean atomic = context.executor().way(invocation.envelope()) == CommandType.Way.ATOMIC;
                return finish(atomic ? execute(localView()) : executeSteps(key -> true));
            }
        };
    }

    @Override
    public final Invocation invocation() {
        return invocation;
    }

    public final Placement placement() {
        return placement;
    }

    /** Whether it has other destinations. */
    @Override
    public boolean isShared() {
        return false;
    }

    /**
     * Whether it only marks the point of a backup. It then waits for no earlier command, so one that hangs blocks nothing through it.
     * Later writes still settle after it, which keeps the cuts of several partitions consistent.
     */
    public final boolean isBackupMark() {
        return invocation.envelope().system() == BackupCommandType.MARK;
    }

    @Override
    public final boolean isAnsweredHere() {
        return slot != null;
    }

    /** Whether it is work for the service, and not a try that will be repeated with more keys. After its last run. */
    @Override
    public final boolean isLoad() {
        return requireNonNull(outcome).kind() != Outcome.Kind.NEEDS
                && !invocation.envelope().runsNoHandler();
    }

    /** After its last run. */
    public final List<Event> events() {
        return events;
    }

    /** How many logged commands come before it. */
    public final long place() {
        return place;
    }

    /** Rises with the order at this replica, which has reads that the others have not. */
    public final long rank() {
        return rank;
    }

    /** Whether all replicas have it. */
    public final boolean isLogged() {
        return slot == null || slot.isLogged();
    }

    @Override
    public Footprint footprint() {
        return invocation.envelope().footprint();
    }

    @Override
    public final @Nullable Object kind() {
        String type = invocation.envelope().type();
        // The type of a system command says nothing of its cost: a timer runs any command, and a migration moves any
        // number of objects.
        boolean hasAnyCost = type.startsWith(SystemCommand.PREFIX)
                && invocation.envelope().system() != SystemCommand.Subscription.SUBSCRIBE;
        return hasAnyCost || !context.mayRunOnLoop(type) ? null : type;
    }

    /** Null until the last run has ended. */
    @Override
    public final @Nullable Outcome outcome() {
        return outcome;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Each error has a record of its own.
    public final Status run(Resumer resumer) {
        lastResumer = resumer;
        running = true;
        Fault before = fault;
        waits = false;
        try {
            modeOfRun = mode;
            if (modeOfRun == Mode.ABORTED && context.executor().isSkipped(id())) {
                modeOfRun = Mode.NORMAL;
            }
            if (modeOfRun == Mode.HELD || (before != null && before.mode() == modeOfRun)) {
                return Status.PARKED;
            }
            if (trace != null) {
                trace.runBegins();
            }
            if (!sessionHasRoom(resumer) || (room != null && !room.admits(rank, resumer))) {
                return Status.PARKED;
            }
            Status status = modeOfRun == Mode.RETRY ? context.withLargeStack(() -> attempt(resumer)) : attempt(resumer);
            waits = status == Status.PARKED;
            return status;
        } catch (HandlerError e) {
            return recover((Error) requireNonNull(e.getCause()));
        } catch (Error e) {
            LOG.error("{} cannot run the command {}", context.self().name(), describe());
            throw e;
        } finally {
            running = false;
            if (outcome == null && (fault != before || mode == Mode.HELD)) {
                context.postHeld(this);
            }
        }
    }

    /** The same at all its partitions. */
    public final long id() {
        return invocation.seed();
    }

    /** Its type, keys and id, for a message. */
    public final String describe() {
        return invocation.describe();
    }

    /** The other partitions that run its handler too. */
    public int[] otherExecutors() {
        return new int[0];
    }

    public final PollFrame.CommandId commandId() {
        return new PollFrame.CommandId(id(), place);
    }

    public final boolean isRunning() {
        return running;
    }

    /** For the loop. */
    public final PollFrame.State state() {
        if (running) {
            return PollFrame.State.PENDING;
        } else if (outcome != null) {
            return PollFrame.State.FINISHED;
        }
        if (mode == Mode.HELD || (mode == Mode.NORMAL && fault != null)) {
            return PollFrame.State.HELD;
        }
        return waits ? PollFrame.State.WAITING : PollFrame.State.PENDING;
    }

    /** The error that keeps it from running, or null. */
    public final @Nullable Failure failure() {
        Fault last = fault;
        return last != null && (last.mode() == mode || mode == Mode.HELD) ? last.failure() : null;
    }

    /** The error of a run with a large stack, or null. Such a job never runs again. */
    public final @Nullable Error errorOfRetry() {
        Fault last = fault;
        return last != null && last.mode() == Mode.RETRY ? last.error() : null;
    }

    /** For the loop. The failure is that of this partition's vote to abort it, if there is one. */
    final void direct(Mode next, @Nullable Failure failure) {
        abortedWith = failure;
        mode = next;
        // The read of the flag also makes the resumer of every earlier run visible.
        boolean busy = running;
        Resumer resumer = lastResumer;
        if (next == Mode.HELD && !busy) {
            context.postHeld(this);
        } else if (next != Mode.HELD && resumer != null && outcome == null) {
            resumer.resume();
        }
    }

    /** For the loop, after the last run. */
    final boolean ranDespiteAbortVote() {
        return abortedWith != null && modeOfRun != Mode.ABORTED;
    }

    /** Whether this run only fails the command. It needs nothing that the handler has asked for. */
    public final boolean isAborted() {
        return modeOfRun == Mode.ABORTED;
    }

    /** Undoes the run. What becomes of the command is for the log to decide. */
    private Status recover(Error error) {
        if (context.config().faults() == Faults.BYZANTINE) {
            LOG.error("{} cannot run the command {}", context.self().name(), describe());
            throw error;
        }
        for (int i = views.size() - 1; i >= 0; i--) {
            views.get(i).undo();
        }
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

    private static Error unwinding(Error error) {
        return error instanceof ReplicaFatalError ? error : new HandlerError(error);
    }

    /** Keeps the outcome back until {@link #release()}. For the loop, before the job is handed over. */
    public final void hold(ByteBudget within) {
        room = within;
        Invariant.check(onReleased == null, "a task is held only before it is dispatched");
        holds++;
    }

    public final void release() {
        Invariant.check(holds > 0, "a task is released no more often than it is held");
        if (--holds == 0) {
            if (room != null) {
                chargeSession();
                free(room);
            }
            released();
            requireNonNull(onReleased).accept(this);
        }
    }

    /** About what it takes in memory. */
    public final int size() {
        return invocation.envelope().size();
    }

    /** Whether its session can take another result. If not, the resumer hears when it may. */
    protected final boolean sessionHasRoom(Resumer resumer) {
        return slot == null || slot.mayRun(resumer);
    }

    /** Counts bytes that stay in memory while the job is held. */
    protected final void charge(ByteSlice value) {
        if (room != null && room.isLarge(value)) {
            room.charge(rank, value);
        }
    }

    /** The job is no longer held. */
    protected void free(ByteBudget charged) {
        charged.release(rank);
    }

    /** One run, which parks or calls {@link #finish}. */
    protected abstract Status attempt(Resumer resumer);

    /** A view for one run. */
    protected final LocalView localView() {
        LocalView view = new LocalView(context.executor(), context.store(), requireNonNull(capture), events);
        views.add(view);
        return view;
    }

    protected final Outcome execute(TransactionView view) {
        if (isAborted()) {
            return context.executor().abort(invocation, view, requireNonNull(abortedWith));
        }
        try {
            return context.executor().execute(invocation, view);
        } catch (Error e) {
            throw unwinding(e);
        }
    }

    /**
     * Runs the steps of these keys. Where replicas may lie, only equal bytes reach the partition that answers, so the steps' messages
     * stay behind.
     */
    protected final Outcome executeSteps(Predicate<String> share) {
        if (isAborted()) {
            return context.executor().abortSteps(invocation, share, requireNonNull(abortedWith));
        }
        Outcome steps;
        try {
            steps = context.executor()
                    .executeSteps(
                            invocation,
                            share,
                            key -> placement.holds(context.self().partition(), key),
                            context.store(),
                            this::localView);
        } catch (Error e) {
            throw unwinding(e);
        }
        boolean needsWitnesses = !isAnsweredHere() && context.config().faults() == Faults.BYZANTINE;
        return needsWitnesses && steps.kind() == Outcome.Kind.PARTS ? steps.comparable() : steps;
    }

    /** Ends the last run. */
    protected final Status finish(Outcome result) {
        Invariant.check(outcome == null, "a task finishes once");
        outcome = result;
        if (span != null) {
            effect = effectOf(result);
        }
        views.clear();
        if (room == null) {
            chargeSession();
        } else {
            charge(result.body());
            events.forEach(event -> charge(event.encoded()));
        }
        if (trace != null) {
            trace.lastRunEnded();
        }
        context.postFinished(this);
        return Status.DONE;
    }

    /** Called on the loop after the last run. */
    protected void ran() {}

    /** Called on the loop just before the outcome leaves. Earlier commands that conflict with it have been released. */
    protected void released() {}

    /** Changes the outcome. For the loop, after the last run and before the outcome leaves. */
    protected final void amend(UnaryOperator<Outcome> change) {
        outcome = change.apply(requireNonNull(outcome));
    }

    private long effectOf(Outcome result) {
        long sum =
                Hashes.of(result.kind().name().hashCode(), result.comparable().body());
        for (LocalView view : views) {
            sum += view.effect();
        }
        for (Event event : events) {
            sum += Hashes.of(event.key().hashCode(), event.encoded());
        }
        return Hashes.of(place, sum);
    }

    private void chargeSession() {
        if (slot != null) {
            slot.charge(requireNonNull(outcome));
        }
    }
}
