package dev.rookery.internal.multipartition.borrow;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.PrefetchedObjects;
import dev.rookery.internal.multipartition.execution.StackGuard;
import dev.rookery.internal.multipartition.lookahead.LookaheadPolicy;
import dev.rookery.internal.multipartition.lookahead.LookaheadReads;
import dev.rookery.internal.multipartition.lookahead.LookaheadTask;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ReplySlot;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Runs a multi-partition command at the target partition: Algorithm 3 of Le et al., "DynaStar: Optimized Dynamic
 * Partitioning for Scalable State Machine Replication". The target is the command's coordinator. Only the target runs
 * the handler, on objects that the {@linkplain DynaStarLendTask lenders} send, and it sends each lender one completion.
 */
public sealed class DynaStarBorrowTask extends LookaheadTask<BorrowView> implements BorrowView.Lenders
        permits MixedBuildBorrowTask {
    /** How many requests each lender has been sent. A new run repeats the previous run's requests. */
    private final Map<Integer, Integer> requested = new HashMap<>();

    /** How many lookaheads each lender has been sent. */
    private final Map<Integer, Integer> lookaheads = new HashMap<>();

    private @Nullable PrefetchedObjects prefetched;

    public DynaStarBorrowTask(
            TaskContext context,
            Placement placement,
            MultiPartitionCommand command,
            @Nullable ReplySlot slot,
            Inbox inbox,
            Port port) {
        super(context, placement, command, slot, inbox, port, LookaheadPolicy.Mode.BORROW);
    }

    @Override
    protected Status attempt(Resumer resumer) {
        inbox.resumeOnArrival(resumer);
        if (inbox.count(PartitionMessage.MessageId.SHARE) < others.length || !mayExecute()) {
            return Status.PARKED;
        }
        if (prefetched == null) {
            prefetched = new PrefetchedObjects(context, this, command.envelope().footprint(), Map.of());
            for (int lender : others) {
                prefetched.unpack(
                        lender, requireNonNull(inbox.get(new Inbox.Key(lender, PartitionMessage.MessageId.SHARE))));
            }
        }
        Run<BorrowView> run = runToEnd();
        if (run == null) {
            return Status.PARKED;
        }
        BorrowView view = run.view();
        Outcome outcome = conclude(view, run.outcome());
        view.completions().forEach((lender, completion) -> {
            addToDigest(lender, completion);
            send(lender, PartitionMessage.MessageId.SHARE, completion);
        });
        inbox.computed.publish(prefetched.remoteObjectsAfter(view.written()));
        return finish(outcome);
    }

    @Override
    protected BorrowView newView(LocalView local, LookaheadReads reads) {
        return new BorrowView(context, placement(), local, reads, requireNonNull(prefetched).values, others, this);
    }

    @Override
    protected Outcome run(BorrowView view) {
        return execute(view);
    }

    @Override
    protected void fetch(int round, IntFunction<@Nullable ByteSlice> requests) {
        for (int lender : others) {
            ByteSlice request = requests.apply(lender);
            if (request != null) {
                int index = FIRST_INDEX + lookaheads.merge(lender, 1, Integer::sum) - 1;
                addToDigest(Hashes.of(lender, index), request);
                send(lender, index, request);
                await(new Inbox.Key(lender, index));
            }
        }
    }

    /** The runs before an abort may have come further at one replica than at another. */
    @Override
    public int lookaheads(int lender) {
        return isAborted() ? 0 : lookaheads.getOrDefault(lender, 0);
    }

    /** Returns the command's outcome after the last run, before the lenders are sent what the view then holds. */
    Outcome conclude(BorrowView view, Outcome ofRun) {
        return ofRun;
    }

    /**
     * Sends a request even if its answer has arrived, because the lender's other replicas need the request in their
     * log.
     */
    @Override
    public @Nullable ByteSlice ask(Inbox.Key answer, ByteSlice request) {
        if (answer.index() > requested.getOrDefault(answer.sender(), 0)) {
            StackGuard.requireRoom();
            requested.put(answer.sender(), answer.index());
            addToDigest(Hashes.of(answer.sender(), answer.index()), request);
            send(answer.sender(), answer.index(), request);
        }
        return inbox.get(answer);
    }
}
