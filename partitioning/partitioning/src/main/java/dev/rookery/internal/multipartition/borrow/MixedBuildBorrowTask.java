package dev.rookery.internal.multipartition.borrow;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.CompatibilityResult;
import dev.rookery.internal.codehash.BuildId;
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
 * Where only the settings differ, which they may do for good, such a run is refused instead.
 */
public final class MixedBuildBorrowTask extends DynaStarBorrowTask {
    static final String READS_TOO_MUCH = "it reads too much of other partitions.";

    /** Each request makes all steps run again, so this bounds the steps times the requests. */
    private static final int MAX_STEP_RUNS = 1 << 18;

    private final int self;
    private final boolean isIndependent;
    private final boolean checksReads;
    private final Consumer<String> onBusy;
    private final SmallKeyObjects inlinedKeys = new SmallKeyObjects();

    /** How many lenders' small keys have been unpacked. */
    private int unpacked;

    private @Nullable String whyBusy;

    /**
     * @param checksReads whether a lender may have objects that this partition's build no longer reads
     * @param onBusy hears, on the event loop, why the command must wait for the end of the release
     */
    public MixedBuildBorrowTask(
            TaskContext context,
            Placement placement,
            MultiPartitionCommand command,
            @Nullable ReplySlot slot,
            Inbox inbox,
            Port port,
            boolean checksReads,
            Consumer<String> onBusy) {
        super(context, placement, command, slot, inbox, port);
        this.self = context.self().partition();
        this.isIndependent = command.executionKindAt(self, context.executor()) == CommandType.ExecutionKind.PER_KEY;
        this.checksReads = checksReads;
        this.onBusy = onBusy;
    }

    @Override
    protected Status attempt(Resumer resumer) {
        inbox.resumeOnArrival(resumer);
        for (; isIndependent && unpacked < others.length; unpacked++) {
            ByteSlice packed = inbox.get(new Inbox.Key(others[unpacked], BorrowProtocol.SMALL_KEYS));
            if (packed == null) {
                return Status.PARKED;
            }
            inlinedKeys.unpack(packed);
        }
        return super.attempt(resumer);
    }

    @Override
    protected Outcome run(BorrowView view) {
        int maxRequests =
                isIndependent ? MAX_STEP_RUNS / command.envelope().footprint().keyCount() : Integer.MAX_VALUE;
        MixedBuildView checked = new MixedBuildView(view, inlinedKeys, this::whyUnreadable, maxRequests);
        Outcome outcome = execute(checked, this::runService);
        whyBusy = checked.whyStopped();
        return outcome;
    }

    @Override
    Outcome conclude(BorrowView view, Outcome ofRun) {
        if (whyBusy == null) {
            whyBusy = ofRun.kind() == Outcome.Kind.BUSY ? READS_TOO_MUCH : fitWrites(view);
        }
        Outcome outcome = ofRun;
        if (whyBusy != null) {
            view.undo();
            outcome = differInSettingsOnly() ? refusal(whyBusy) : Outcome.BUSY;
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
        if (whyBusy != null && !differInSettingsOnly()) {
            onBusy.accept(whyBusy);
        }
    }

    private boolean differInSettingsOnly() {
        return command.votes().values().stream()
                .allMatch(voter -> BuildId.haveSameCode(voter.build(), ownVote().build()));
    }

    private Outcome refusal(String why) {
        return Outcome.refused("The service's settings differ between the partitions " + command.destinations()
                + ", so one of them must run the whole command, and " + why
                + " Split the command, or give all partitions the same settings. If a value differs by node or by"
                + " partition, read it in main and keep it in a transient field.");
    }

    private Outcome runService(TransactionView view) {
        String undecodable = whyUndecodable();
        if (undecodable != null) {
            return Outcome.refused("The command " + undecodable);
        }
        return isIndependent ? runAllSteps(view) : runHandler(view);
    }

    /** Another build has admitted the command, and a constructor or a migration of this one may reject it. */
    private @Nullable String whyUndecodable() {
        if (self == command.coordinator()
                || command.envelope().system() != null
                || isAborted()
                || context.executor().decoder().isSkipped(id())) {
            return null;
        }
        try {
            return context.executor().decoder().whyUndecodableAnywhere(command.envelope());
        } catch (Error e) {
            throw unwinding(e);
        }
    }

    private @Nullable String whyUnreadable(String key, String name, ByteSlice object) {
        return checksReads
                ? ownVote()
                        .schema()
                        .whyUnreadable(
                                name,
                                object,
                                command.voteOf(placement().owner(key)).schema())
                : null;
    }

    private Outcome runAllSteps(TransactionView view) {
        StepViews views = new StepViews(view);
        Outcome outcome = runSteps(key -> true, key -> true, views);
        return views.hasFailedRead() ? Outcome.BUSY : outcome;
    }

    /** Puts what the run has written into each lender's form. Returns why some lender cannot take it, or null. */
    private @Nullable String fitWrites(BorrowView view) {
        ServiceSchema own = command.voteOf(self).schema();
        for (Map.Entry<ObjectId, ByteSlice> write : view.written().entrySet()) {
            ObjectId id = write.getKey();
            for (int lender : others) {
                if (write.getValue().length() > 0 && placement().holds(lender, id.key())) {
                    CompatibilityResult fit = own.fit(
                            id.name(), write.getValue(), command.voteOf(lender).schema());
                    if (fit.whyNot() != null) {
                        return "partition " + lender + " cannot store an object that it writes: " + fit.whyNot();
                    }
                    view.sendAs(lender, id, fit.bytes());
                }
            }
        }
        int maxBytes = context.executor().maxValueBytes();
        return view.completions().values().stream().anyMatch(completion -> completion.length() > maxBytes)
                ? "it writes too much at another partition."
                : null;
    }
}
