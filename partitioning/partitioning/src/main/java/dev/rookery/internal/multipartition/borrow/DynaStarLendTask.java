package dev.rookery.internal.multipartition.borrow;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.MultiPartitionTask;
import dev.rookery.internal.multipartition.execution.PrefetchedObjects;
import dev.rookery.internal.multipartition.lookahead.LookaheadAnswer;
import dev.rookery.internal.multipartition.lookahead.LookaheadTask;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.placement.KeySlot;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.util.MessageText;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A source partition's side of a command that another partition {@linkplain DynaStarBorrowTask runs}: Algorithm 3 of Le
 * et al., "DynaStar: Optimized Dynamic Partitioning for Scalable State Machine Replication". The task sends the objects
 * that the footprint names, answers requests for more, and holds its keys until the completion brings the writes. Only
 * copies are sent, so a crash anywhere loses nothing. The task runs none of the service's code, so a standby needs no
 * effects for it.
 */
public final class DynaStarLendTask extends MultiPartitionTask {
    private final int borrower;
    private @Nullable LocalView view;
    private int answered;
    private int lookaheadsAnswered;

    public DynaStarLendTask(
            TaskContext context,
            Placement placement,
            MultiPartitionCommand command,
            @Nullable ReplySlot slot,
            Inbox inbox,
            Port port,
            int borrower) {
        super(context, placement, command, slot, inbox, port);
        this.borrower = borrower;
    }

    @Override
    public boolean sendsObjectsTo(int partition) {
        return partition == borrower;
    }

    @Override
    public boolean runsServiceCode() {
        return false;
    }

    @Override
    protected Status attempt(Resumer resumer) {
        if (view == null) {
            view = localView();
            inbox.resumeOnArrival(resumer);
            PrefetchedObjects prefetched =
                    new PrefetchedObjects(context, this, command.envelope().footprint(), Map.of());
            prefetched.gather();
            send(borrower, PartitionMessage.MessageId.SHARE, prefetched.pack(borrower));
            if (command.executionKindAt(borrower, context.executor()) == CommandType.ExecutionKind.PER_KEY) {
                send(
                        borrower,
                        BorrowProtocol.SMALL_KEYS,
                        SmallKeyObjects.pack(
                                footprint(), view, context.executor().maxValueBytes()));
            }
        }
        for (ByteSlice request = received(answered + 1); request != null; request = received(answered + 1)) {
            send(
                    borrower,
                    PartitionMessage.MessageId.SHARE + ++answered,
                    BorrowProtocol.answer(request, context.executor(), view));
        }
        answerLookaheads(view);
        ByteSlice completion = received(0);
        ByteSlice outcome = inbox.get(new Inbox.Key(borrower, BorrowProtocol.OUTCOME));
        boolean coordinates = command.coordinator() == context.self().partition();
        // Any replica may have to resend an answer, so every replica computes all the answers before it finishes.
        if (completion == null
                || BorrowProtocol.requests(completion) > answered
                || BorrowProtocol.lookaheads(completion) > lookaheadsAnswered
                || (coordinates && outcome == null)) {
            return Status.PARKED;
        }
        BorrowProtocol.complete(
                completion, ownVote().hasBuild() ? null : context.executor().objects(), view, this::requireHeld);
        return finish(outcome == null ? Outcome.NOTHING : Outcome.read(new Decoder(outcome)));
    }

    private void answerLookaheads(LocalView objects) {
        while (true) {
            int index = LookaheadTask.FIRST_INDEX + lookaheadsAnswered;
            ByteSlice request = inbox.get(new Inbox.Key(borrower, index));
            if (request == null) {
                return;
            }
            send(
                    borrower,
                    index,
                    LookaheadAnswer.to(
                            request, footprint(), objects, context.executor().maxValueBytes()));
            lookaheadsAnswered++;
        }
    }

    /** A footprint of everything lists no keys, so the votes have not compared the oracles on them. */
    private void requireHeld(String key) {
        if (!footprint().coversEverything()) {
            return;
        }
        KeySlot own = placement().keySlot(key);
        if (!placement().canPlace(key) || !placement().holds(context.self().partition(), key)) {
            throw new ReplicaFatalError(
                    "This node's oracle puts the key " + MessageText.quote(key) + " " + own.describe()
                            + ", but a command at partition " + borrower + " has written it here."
                            + " Start the node with that partition's oracle.",
                    null);
        }
    }

    private @Nullable ByteSlice received(int request) {
        return inbox.get(new Inbox.Key(borrower, PartitionMessage.MessageId.SHARE + request));
    }
}
