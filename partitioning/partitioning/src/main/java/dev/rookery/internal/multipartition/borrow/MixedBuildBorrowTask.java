package dev.rookery.internal.multipartition.borrow;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.store.ObjectId;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a whole command whose destinations have different builds, so that one build alone gives it its behaviour. This
 * partition need not be the coordinator, and the command may be an independent one. A run that a lender could not take
 * is undone and answered as busy. That verdict follows from the written bytes and the votes, so a standby reaches it too.
 */
public final class MixedBuildBorrowTask extends DynaStarBorrowTask {
    private final int self;
    private final Consumer<String> onBusy;
    private @Nullable String whyBusy;

    /** @param onBusy hears, on the event loop, why the command must wait for the end of the release */
    public MixedBuildBorrowTask(
            TaskContext context,
            Placement placement,
            MultiPartitionCommand command,
            @Nullable ReplySlot slot,
            Inbox inbox,
            Port port,
            Consumer<String> onBusy) {
        super(context, placement, command, slot, inbox, port);
        this.self = context.self().partition();
        this.onBusy = onBusy;
    }

    @Override
    Outcome run(BorrowView view) {
        view.waiveSizeLimit();
        return command.executionKindAt(self, context.executor()) == CommandType.ExecutionKind.ATOMIC
                ? execute(view)
                : execute(view, this::runAllSteps);
    }

    @Override
    Outcome conclude(BorrowView view, Outcome ofRun) {
        whyBusy = ofRun.kind() == Outcome.Kind.BUSY ? "it reads too much of other partitions." : whyUnfit(view);
        Outcome outcome = ofRun;
        if (whyBusy != null) {
            view.undo();
            outcome = Outcome.BUSY;
        }
        if (self != command.coordinator()) {
            Encoder out = new Encoder();
            outcome.write(out);
            send(command.coordinator(), BorrowProtocol.OUTCOME, out.done());
        }
        return outcome;
    }

    @Override
    protected void released() {
        if (whyBusy != null) {
            onBusy.accept(whyBusy);
        }
    }

    private Outcome runAllSteps(TransactionView view) {
        StepViews views = new StepViews(view);
        Outcome outcome = runSteps(key -> true, key -> true, views);
        return views.hasFailedRead() ? Outcome.BUSY : outcome;
    }

    /** Why some lender cannot take what the run has written, or null. */
    private @Nullable String whyUnfit(BorrowView view) {
        ServiceSchema own = command.voteOf(self).schema();
        for (Map.Entry<ObjectId, ByteSlice> write : view.written().entrySet()) {
            ObjectId id = write.getKey();
            for (int lender : others) {
                String why = write.getValue().length() > 0 && placement().holds(lender, id.key())
                        ? own.whyUnfit(
                                id.name(),
                                write.getValue(),
                                command.voteOf(lender).schema())
                        : null;
                if (why != null) {
                    return "partition " + lender + " cannot store an object that it writes: " + why;
                }
            }
        }
        int maxBytes = context.executor().maxValueBytes();
        return view.completions().values().stream().anyMatch(completion -> completion.length() > maxBytes)
                ? "it writes too much at another partition."
                : null;
    }
}
