package dev.rookery.internal.multipartition.execution;

import dev.rookery.Settling;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** This partition's task for a multi-partition command. While the task waits, it is parked and holds no thread. */
public abstract class MultiPartitionTask extends CommandTask {
    /** The task's calls to the event loop. */
    public interface Port {
        /** Sends a value to those partitions. Any thread may call this. */
        void send(int[] partitions, PartitionMessage.Value value);

        /** Called on the event loop, after the task's last run. */
        void ran(MultiPartitionTask task);
    }

    public final MultiPartitionCommand command;
    public final int[] others;
    public final Inbox inbox;

    private final Port port;
    private final Footprint ownPart;

    public MultiPartitionTask(
            TaskContext context,
            Placement placement,
            MultiPartitionCommand command,
            @Nullable ReplySlot slot,
            Inbox inbox,
            Port port) {
        super(context, placement, command.invocation(), slot);
        this.command = command;
        this.others = command.others(context.self().partition());
        this.inbox = inbox;
        this.port = port;
        this.ownPart =
                partAt(context.self().partition(), placement, command.envelope().conflictFootprint());
    }

    @Override
    public final boolean isMultiPartition() {
        return true;
    }

    /**
     * The part of the command's footprint that is at this partition. The other keys' owners order conflicts on them, so
     * the task sends its objects without waiting for commands that conflict only elsewhere.
     */
    @Override
    public Footprint footprint() {
        return ownPart;
    }

    private static Footprint partAt(int partition, Placement placement, Footprint whole) {
        if (whole.coversEverything()) {
            return whole;
        }
        List<Footprint.Entry> own = new ArrayList<>();
        for (Footprint.Entry entry : whole.entries()) {
            if (placement.holds(partition, entry.key())) {
                own.add(entry);
            }
        }
        return Footprint.of(own.toArray(new Footprint.Entry[0]));
    }

    /** What the command conflicts on at all its destinations together; null if they do not all know that. */
    public @Nullable Footprint sharedFootprint() {
        return footprint().coversEverything() ? footprint() : command.envelope().footprint();
    }

    /** Whether that partition gets this one's named objects in full, and runs the handler on them. */
    public boolean sendsObjectsTo(int partition) {
        return false;
    }

    /** What this partition has said about itself with its vote. */
    public final VoterState ownVote() {
        return command.voteOf(context.self().partition());
    }

    /** Whether this partition's part depends on its build. If not, a standby runs the task like any other replica. */
    public boolean runsServiceCode() {
        return command.envelope().runsServiceCode();
    }

    /** After the last run, a digest of the outcome and of all writes, if every destination must have the same. */
    public OptionalInt wholeRunDigest() {
        return OptionalInt.empty();
    }

    /** Whether every other destination has signalled the command. */
    public final boolean isSignalled() {
        return inbox.count(PartitionMessage.MessageId.SIGNAL) == others.length;
    }

    /**
     * Completes the outcome with the other partitions' results, and returns false if it cannot yet. For the event loop,
     * after the last run.
     */
    public boolean tryConclude(Resumer again) {
        return true;
    }

    public final boolean mayExecute() {
        return context.config().settling() == Settling.DELAYED_REPLY || isSignalled();
    }

    public final void send(int partition, int index, ByteSlice content) {
        send(new int[] {partition}, index, content);
    }

    public final void send(int[] partitions, int index, ByteSlice content) {
        charge(content);
        port.send(partitions, new PartitionMessage.Value(new PartitionMessage.MessageId(command.id(), index), content));
    }

    /** Frees nothing: the values that the task has sent count against the budget until they are acknowledged. */
    @Override
    protected final void free(ByteBudget charged) {}

    @Override
    protected final void ran() {
        port.ran(this);
    }
}
