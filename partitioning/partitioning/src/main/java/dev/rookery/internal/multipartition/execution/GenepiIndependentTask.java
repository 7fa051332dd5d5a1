package dev.rookery.internal.multipartition.execution;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ReplySlot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs an independent command or an audit, as in Algorithm 1 of Li, Van Roy and Romano, "Enhancing Throughput of
 * Partially Replicated State Machines via Multi-Partition Operation Scheduling" (Genepi). Each destination runs its own
 * steps and waits for no objects. The other destinations send their results to the coordinator, which combines them
 * after it has released its keys.
 */
public final class GenepiIndependentTask extends MultiPartitionTask {
    private final int self;
    private final int coordinator;

    public GenepiIndependentTask(
            TaskContext context,
            Placement placement,
            MultiPartitionCommand command,
            @Nullable ReplySlot slot,
            Inbox inbox,
            Port port) {
        super(context, placement, command, slot, inbox, port);
        this.self = context.self().partition();
        this.coordinator = command.coordinator();
    }

    @Override
    protected Status attempt(Resumer resumer) {
        if (!mayExecute()) {
            inbox.resumeOnArrival(resumer);
            if (!mayExecute()) {
                return Status.PARKED;
            }
        }
        Outcome share = executeSteps(key -> {
            int owner = placement().owner(key);
            return owner == self || (owner == Placement.EVERYWHERE && self == coordinator);
        });
        if (self != coordinator) {
            Encoder out = new Encoder();
            share.write(out);
            send(coordinator, PartitionMessage.MessageId.SHARE, out.done());
        }
        return finish(share);
    }

    @Override
    public boolean tryConclude(Resumer again) {
        if (self != coordinator) {
            return true;
        }
        if (inbox.count(PartitionMessage.MessageId.SHARE) < others.length || !sessionHasRoom(again)) {
            return false;
        }
        amend(own -> {
            List<Outcome.Part> parts = new ArrayList<>();
            BitSet destinations = command.destinations();
            for (int partition = destinations.nextSetBit(0);
                    partition >= 0;
                    partition = destinations.nextSetBit(partition + 1)) {
                Outcome share = partition == self
                        ? own
                        : Outcome.read(new Decoder(
                                requireNonNull(inbox.get(new Inbox.Key(partition, PartitionMessage.MessageId.SHARE)))));
                if (share.kind() != Outcome.Kind.PARTS) {
                    return share;
                }
                parts.addAll(share.parts());
            }
            return Outcome.of(parts, context.executor().maxValueBytes());
        });
        return true;
    }
}
