package dev.rookery.internal.multipartition.borrow;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.MultiPartitionTask;
import dev.rookery.internal.multipartition.execution.PrefetchedObjects;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A source partition's side of a command that another partition {@linkplain DynaStarBorrowTask runs}: Algorithm 3 of Le
 * et al., "DynaStar: Optimized Dynamic Partitioning for Scalable State Machine Replication". The task sends the objects
 * that the footprint names, answers requests for more, and holds its keys until the completion brings the writes. Only
 * copies are sent, so a crash anywhere loses nothing.
 */
public final class DynaStarLendTask extends MultiPartitionTask {
    private final int borrower;
    private final Footprint ownFootprint;
    private @Nullable LocalView view;
    private int answered;

    public DynaStarLendTask(
            TaskContext context, Placement placement, MultiPartitionCommand command, Inbox inbox, Port port) {
        super(context, placement, command, null, inbox, port);
        this.borrower = command.coordinator();
        this.ownFootprint = ownPart();
    }

    @Override
    public Footprint footprint() {
        return ownFootprint;
    }

    @Override
    protected Status attempt(Resumer resumer) {
        if (view == null) {
            view = localView();
            inbox.resumeOnArrival(resumer);
            PrefetchedObjects prefetched = new PrefetchedObjects(context, placement(), ownFootprint, Map.of());
            prefetched.gather();
            send(borrower, PartitionMessage.MessageId.SHARE, prefetched.pack(borrower));
        }
        for (ByteSlice request = received(answered + 1); request != null; request = received(answered + 1)) {
            send(
                    borrower,
                    PartitionMessage.MessageId.SHARE + ++answered,
                    BorrowProtocol.answer(request, context.executor(), view));
        }
        ByteSlice completion = received(0);
        // Any replica may have to resend an answer, so every replica computes all the answers before it finishes.
        if (completion == null || BorrowProtocol.requests(completion) > answered) {
            return Status.PARKED;
        }
        BorrowProtocol.complete(completion, context.executor(), view);
        return finish(Outcome.NOTHING);
    }

    private @Nullable ByteSlice received(int request) {
        return inbox.get(new Inbox.Key(borrower, PartitionMessage.MessageId.SHARE + request));
    }
}
