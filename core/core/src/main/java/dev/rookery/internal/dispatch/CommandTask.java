package dev.rookery.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.rookery.Faults;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.environment.MetricsListener;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.GrowthGuard;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.check.LoggedRouting;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.util.Invariant;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A command that has been sequenced in the partition's order: its objects, its handler and its digest. */
public abstract class CommandTask extends HoldableTask implements MetricsListener.Command {

    /** The {@link #digestIndex} of a task whose digest is not compared with the log's. */
    public static final long NO_DIGEST = -1;

    /** The placement when the task was created, which is when the command is sequenced. */
    private final Placement placement;

    List<Event> events = List.of();
    /** These four fields are set on the event loop, before the task reaches a worker. */
    long sequenceNumber;

    @Nullable
    Consumer<CommandTask> onReleased;

    @Nullable
    CopyOnWriteSnapshot capture;

    MetricsListener.@Nullable Trace trace;

    private long effect;

    /** These three flags are the dispatcher's. The last is set if the task has outlived its dispatch. */
    boolean hasEndedOnLoop;

    boolean skipsMailbox;
    boolean hasWaited;

    /** Names the command among the log's digests. For the event loop only. */
    public long digestIndex = NO_DIGEST;

    /** These four fields are for the event loop only: the dispatcher's list, and the stall detector's counters. */
    @Nullable
    CommandTask older;

    @Nullable
    CommandTask newer;

    public int ageTicks;
    public int busyTicks;

    private final List<LocalView> views = new ArrayList<>(1);
    private final Invocation invocation;
    private final int size;

    private long build;
    private boolean hasBuild;
    private long remoteEffect;

    /** Null while all replicas have the task's build. */
    private @Nullable HandlerRunner runner;

    /** Creates a task. The reply slot is null if this partition does not answer the client. */
    protected CommandTask(TaskContext context, Placement placement, Invocation invocation, @Nullable ReplySlot slot) {
        super(context, slot);
        this.placement = placement;
        this.invocation = invocation;
        this.size = invocation.envelope().size();
    }

    /** Creates the task of a command whose keys are all at this partition. */
    public static CommandTask local(TaskContext context, Placement placement, Invocation invocation, ReplySlot slot) {
        boolean isAtomic = !context.executor().runsInSteps(invocation.envelope());
        return new CommandTask(context, placement, invocation, slot) {
            @Override
            boolean canRepeatRun() {
                return isAtomic;
            }

            @Override
            protected Status attempt(Resumer resumer) {
                if (!canRepeatRun()) {
                    return finish(executeSteps(key -> true));
                }
                LocalView view = localView();
                // Such a footprint lists no keys, so nothing has asked the oracle about those that the handler writes.
                if (footprint().coversEverything() && placement.checksSlots()) {
                    view.checkWrittenKeys(placement::requirePlaceable);
                }
                return finish(execute(view));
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

    /** The build that must run the command's handler, or 0 if every build may. */
    public final long build() {
        return build;
    }

    /**
     * Names the build before the task is dispatched. The first call counts: a router gives its partition's vote, and
     * any other task gets the active build when it is sequenced.
     */
    public final void assignBuild(long id) {
        if (!hasBuild) {
            hasBuild = true;
            build = id;
        }
    }

    /** For the event loop, while the task is being sequenced. */
    public final void runThrough(HandlerRunner next) {
        runner = next;
    }

    @Override
    public final boolean awaitsEffects() {
        return runner != null && runner.awaitsEffects();
    }

    /** Gets a result of the service's code outside the handler. See {@link HandlerRunner#call}. */
    public final @Nullable ByteSlice callService(long id, Supplier<@Nullable ByteSlice> code) {
        return runner == null ? code.get() : runner.call(id, code);
    }

    /** See {@link HandlerRunner#lookahead}. */
    protected final ByteSlice requestOfLookahead(long id, ByteSlice own) {
        return runner == null ? own : runner.lookahead(id, own);
    }

    /** Whether a run can be dropped at any read of the store. Only such a task may try the disk store on the event loop. */
    boolean canRepeatRun() {
        return false;
    }

    /** Whether the command has other destinations than this partition. */
    @Override
    public boolean isMultiPartition() {
        return false;
    }

    /**
     * Whether the command only marks the point of a backup. A mark waits for no earlier command, so a hung command
     * blocks nothing through it. Later writes still settle after the mark, which keeps the partitions' snapshots
     * consistent with each other.
     */
    public final boolean isBackupMark() {
        return invocation.envelope().system() == BackupCommandType.MARK;
    }

    @Override
    public final boolean isAnsweredHere() {
        return slot != null;
    }

    /**
     * Whether the command counts as load on the service: it ran a handler, and will not be sent again. Call only after the last run.
     */
    @Override
    public final boolean isLoad() {
        Outcome.Kind kind = requireNonNull(outcome()).kind();
        return kind != Outcome.Kind.NEEDS
                && kind != Outcome.Kind.BUSY
                && !invocation.envelope().runsNoHandler();
    }

    /** The events that the command emitted. Call only after the last run. */
    public final List<Event> events() {
        return events;
    }

    /** A hash of a logged command's outcome, writes and events. Call only after the last run. */
    public final long effect() {
        return effect;
    }

    /** The sequence number: how many logged commands come before this command. */
    public final long sequenceNumber() {
        return sequenceNumber;
    }

    @Override
    public Footprint footprint() {
        return invocation.envelope().conflictFootprint();
    }

    @Override
    public final @Nullable Object kind() {
        String type = invocation.envelope().type();
        // The type of a system command says nothing of its cost: a timer runs any command, and a migration moves any
        // number of objects.
        boolean hasAnyCost = type.startsWith(SystemCommand.PREFIX)
                && invocation.envelope().system() != SystemCommand.Subscription.SUBSCRIBE;
        boolean mayWaitForDisk = context.store().usesDisk() && !canRepeatRun();
        return hasAnyCost || mayWaitForDisk || !context.mayRunOnLoop(type) ? null : type;
    }

    @Override
    public final long id() {
        return invocation.seed();
    }

    @Override
    public final String describe() {
        return invocation.describe();
    }

    /** The other partitions that also run the command's handler. */
    public int[] otherExecutors() {
        return new int[0];
    }

    public final PollFrame.CommandId commandId() {
        return new PollFrame.CommandId(id(), sequenceNumber);
    }

    @Override
    final boolean beginRun(Resumer resumer) {
        if (runner != null && !runner.mayRun(resumer)) {
            return false;
        }
        if (trace != null) {
            trace.runBegins();
        }
        return hasRoomToRun(resumer);
    }

    @Override
    final void postHeld() {
        context.postHeld(this);
    }

    @Override
    final void undoViews() {
        for (int i = views.size() - 1; i >= 0; i--) {
            views.get(i).undo();
        }
        // An undone view would still put the objects that it has decoded into the cache, in place of those of the next
        // run.
        views.clear();
    }

    /** The command's approximate size in memory, in bytes. */
    public final int size() {
        return size;
    }

    /**
     * Has the command's digest cover bytes that the handler has caused and that are not stored here. A standby that
     * ran its own code may later send them, so they too must be what the active build made.
     */
    protected final void addToDigest(long seed, ByteSlice bytes) {
        remoteEffect += Hashes.of(seed, bytes);
    }

    /** A view for one run. Unless it is undone, {@link #finish} commits it. */
    protected final LocalView localView() {
        ObjectStore store = context.store();
        boolean onLoop = store.usesDisk() && isOnLoop() && canRepeatRun();
        LocalView view = new LocalView(store, onLoop ? store.cachedReader() : store.reader(), requireNonNull(capture));
        views.add(view);
        return view;
    }

    /** A view that the caller commits, for a task that is never undone and whose writes may not fit in memory. */
    protected final LocalView detachedView() {
        return new LocalView(context.store(), context.store().reader(), requireNonNull(capture));
    }

    /** Runs the handler, or at a standby replays its effects. */
    protected final Outcome execute(TransactionView view) {
        return runner == null ? runHandler(view) : execute(view, this::runHandler);
    }

    /** As {@link #execute(TransactionView)}, for code that calls {@link #runHandler} and then does more with the view. */
    protected final Outcome execute(TransactionView view, Function<TransactionView, Outcome> code) {
        return runner == null
                ? code.apply(view)
                : runner.run(() -> view, isMultiPartition(), views -> code.apply(views.get()));
    }

    /** Only for the code that is given to {@link #execute(TransactionView, Function)}. */
    protected final Outcome runHandler(TransactionView view) {
        if (isAborted()) {
            return context.executor().abort(invocation, view, abortedWith());
        }
        try {
            return context.executor()
                    .execute(
                            invocation,
                            GrowthGuard.ifNeeded(view, invocation, placement::holds),
                            placement.reachOf(invocation.envelope()));
        } catch (Error e) {
            throw unwinding(e);
        }
    }

    /**
     * Runs the steps of the keys that the predicate accepts. In Byzantine mode the answering partition accepts only
     * identical bytes from several replicas, so the steps' failure messages are left out.
     */
    protected final Outcome executeSteps(Predicate<String> ownsKey) {
        return runner == null
                ? runSteps(ownsKey, this::isHeld, this::localView)
                : runner.run(this::localView, false, views -> runSteps(ownsKey, this::isHeld, views));
    }

    private boolean isHeld(String key) {
        return placement.holds(context.self().partition(), key);
    }

    /** As {@link #runHandler}, for steps, which may use the keys that {@code reachable} accepts. */
    protected final Outcome runSteps(
            Predicate<String> ownsKey, Predicate<String> reachable, Supplier<TransactionView> newViews) {
        if (isAborted()) {
            return context.executor().steps().abort(invocation, ownsKey, abortedWith());
        }
        Outcome steps;
        try {
            steps = context.executor()
                    .steps()
                    .execute(invocation, ownsKey, reachable, context.store().reader(), newViews);
        } catch (Error e) {
            throw unwinding(e);
        }
        boolean needsAttestation = !isAnsweredHere() && context.config().faults() == Faults.BYZANTINE;
        return needsAttestation && steps.kind() == Outcome.Kind.PARTS ? steps.comparable() : steps;
    }

    @Override
    protected final Status finish(Outcome result) {
        Invariant.check(outcome() == null, "a task finishes once");
        for (int i = 0; i < views.size(); i++) {
            LocalView view = views.get(i);
            if (runner != null && invocation.envelope().isExclusive() && !isMultiPartition()) {
                view.forEachWrittenKey(key ->
                        LoggedRouting.requireOnlyHere(placement, context.self().partition(), key));
            }
            view.commit();
            if (!view.events().isEmpty()) {
                events = events.isEmpty() ? new ArrayList<>() : events;
                events.addAll(view.events());
            }
        }

        if (isLogged()) {
            effect = effectOf(result);
        }
        views.clear();
        setOutcome(result, events);
        if (trace != null) {
            trace.lastRunEnded();
        }
        if (isOnLoop()) {
            hasEndedOnLoop = true;
        } else {
            context.postFinished(this);
        }
        return Status.DONE;
    }

    /** Called on the loop after the last run. */
    protected void ran() {}

    @Override
    final boolean isDispatched() {
        return onReleased != null;
    }

    @Override
    final void retire() {
        requireNonNull(onReleased).accept(this);
    }

    private long effectOf(Outcome result) {
        long sum =
                Hashes.of(result.kind().name().hashCode(), result.comparable().body());
        // The runs before an abort may have come further at one replica than at another.
        sum += isAborted() ? 0 : remoteEffect;
        for (int i = 0; i < views.size(); i++) {
            sum += views.get(i).effect();
        }
        for (int i = 0; i < events.size(); i++) {
            sum += Hashes.of(events.get(i).key().hashCode(), events.get(i).encoded());
        }
        return Hashes.of(id(), sum);
    }
}
