package dev.rookery.internal.multipartition.lookahead;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.MultiPartitionTask;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ReplySlot;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A task whose handler reads other partitions' objects. A run that lacks one is undone, and repeated when the answer to
 * its remote read, or all answers to its lookahead, have arrived. A replica whose log has those answers already makes
 * the same lookaheads as any other, since it must be able to send the same messages.
 *
 * @param <V> the view of one run
 */
public abstract class LookaheadTask<V extends LookaheadTask.View> extends MultiPartitionTask {
    /** The view of one run. */
    public interface View extends TransactionView {
        /** The answer to a remote read that the run needed and that has not arrived, or null. */
        Inbox.@Nullable Key missing();
    }

    /** A run that has lacked nothing. Its writes are still in its view. */
    public record Run<V>(V view, Outcome outcome) {}

    private record Attempt<V>(V view, LookaheadReads reads, Outcome outcome) {}

    /** The index of the first lookahead's request and answer. No remote read's index is that high. */
    public static final int FIRST_INDEX = 1 << 19;

    private final LookaheadPolicy policy;
    private final Queue<Inbox.Key> awaitedAnswers = new ArrayDeque<>(0);
    private Inbox.@Nullable Key awaitedRead;

    protected LookaheadTask(
            TaskContext context,
            Placement placement,
            MultiPartitionCommand command,
            @Nullable ReplySlot slot,
            Inbox inbox,
            Port port,
            LookaheadPolicy.Mode mode) {
        super(context, placement, command, slot, inbox, port);
        this.policy = new LookaheadPolicy(isOfFirstRelease(command) ? LookaheadPolicy.Mode.OFF : mode);
    }

    protected abstract V newView(LocalView local, LookaheadReads reads);

    /** Makes one run, which may yet turn out to lack an object. */
    protected abstract Outcome run(V view);

    /**
     * Has the owners answer a lookahead, through {@link #await} and {@link #learn}.
     *
     * @param round how many lookaheads came before
     * @param requests gives the request for a partition's objects, or null if the lookahead has read none
     */
    protected abstract void fetch(int round, IntFunction<@Nullable ByteSlice> requests);

    /** Runs the handler for as long as the answers that have arrived let it get further. Returns null if it must wait. */
    protected final @Nullable Run<V> runToEnd() {
        for (boolean mayRun = isAborted() || takeAnswers(); mayRun; mayRun = takeAnswers()) {
            Attempt<V> attempt = runOnce(false);
            awaitedRead = attempt.view().missing();
            if (awaitedRead == null && !attempt.reads().isLookahead()) {
                return new Run<>(attempt.view(), attempt.outcome());
            }
            attempt.view().undo();
            if (attempt.reads().isLookahead()) {
                int round = policy.rounds();
                int usedRows = attempt.reads().end();
                fetch(round, owner -> request(round, usedRows, owner, attempt.reads()));
            }
        }
        return null;
    }

    /** Has the next run wait for that answer to the lookahead. */
    protected final void await(Inbox.Key answer) {
        awaitedAnswers.add(answer);
    }

    /** Takes this partition's own answer to the lookahead. */
    protected final void learn(ByteSlice answer) {
        policy.add(answer);
    }

    private boolean takeAnswers() {
        while (!awaitedAnswers.isEmpty()) {
            ByteSlice answer = inbox.get(awaitedAnswers.element());
            if (answer == null) {
                return false;
            }
            awaitedAnswers.remove();
            policy.add(answer);
        }
        return awaitedRead == null || inbox.get(awaitedRead) != null;
    }

    /**
     * An error may come from a guess, and then only ends the lookahead. But all replicas must end it at the same read.
     * So a stack overflow counts only on a large stack, and the log decides on an error that is one replica's accident.
     */
    private Attempt<V> runOnce(boolean hasLargeStack) {
        LocalView local = localView();
        LookaheadReads reads = new LookaheadReads(policy, context.self().partition(), local);
        V view = newView(local, reads);
        try {
            return new Attempt<>(view, reads, run(view));
        } catch (HandlerError e) {
            Throwable error = e.getCause();
            boolean overflows = error instanceof StackOverflowError;
            if (!reads.isLookahead()
                    || error instanceof LinkageError
                    || (error instanceof VirtualMachineError && !overflows)) {
                throw e;
            } else if (overflows && !hasLargeStack) {
                view.undo();
                return context.withLargeStack(() -> runOnce(true));
            }
            return new Attempt<>(view, reads, Outcome.NOTHING);
        }
    }

    private @Nullable ByteSlice request(int round, int usedRows, int owner, LookaheadReads reads) {
        // The ids of the service's other calls count up from zero.
        long id = Long.MAX_VALUE - (long) round * SizeLimits.MAX_PARTITIONS - owner;
        ByteSlice own = reads.requestTo(owner);
        ByteSlice request =
                requestOfLookahead(id, own.length() == 0 ? own : LookaheadRequest.withHeader(round, usedRows, own));
        return request.length() == 0 ? null : request;
    }

    /** The first release made no lookaheads, and its logs have one message for each remote read. */
    protected static boolean isOfFirstRelease(MultiPartitionCommand command) {
        for (VoterState voter : command.votes().values()) {
            if (!voter.hasBuild()) {
                return true;
            }
        }
        return false;
    }
}
