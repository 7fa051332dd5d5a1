package dev.rookery.internal.multipartition;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.multipartition.channel.LeaderChannelTransport;
import dev.rookery.internal.multipartition.channel.ReliableChannels;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.execution.MultiPartitionTask;
import dev.rookery.internal.multipartition.execution.PrefetchedObjects;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.message.VoterState;
import dev.rookery.internal.multipartition.settlement.SettleRule;
import dev.rookery.internal.protocol.PollFrame;
import dev.rookery.internal.store.ObjectId;
import dev.rookery.internal.transport.Mailbox;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Saves a hop for each command in a run on the same objects. A partition that runs a command's handler computes the
 * other partitions' new objects too. If nothing else writes those before the next command, their owner's leader says so
 * as it sequences that command. The receiver then makes the owner's share itself, and logs it like one that has arrived.
 *
 * <p>The owner sends its share in any case, so it does no harm if a notice is lost or ignored. The two copies are equal
 * unless the handler behaves differently at the two partitions. Then a leader and its followers still use the same one,
 * but a leader that resigns before its copy is logged may have used the other, and is repaired as diverged.
 */
final class ValueForwarder {
    private final int self;
    private final ReliableChannels channels;
    private final SettleRule settleRule;
    private final UnloggedValues unlogged;
    private final Mailbox<Runnable> toLoop;
    private final LongFunction<@Nullable Inbox> inboxes;

    /** @param inboxes gives the inbox of an open command, or null */
    ValueForwarder(
            int self,
            ReliableChannels channels,
            SettleRule settleRule,
            UnloggedValues unlogged,
            Mailbox<Runnable> toLoop,
            LongFunction<@Nullable Inbox> inboxes) {
        this.self = self;
        this.channels = channels;
        this.settleRule = settleRule;
        this.unlogged = unlogged;
        this.toLoop = toLoop;
        this.inboxes = inboxes;
    }

    /** Called at the owner for a command that is being sequenced, before the settle rule has it. */
    void announce(MultiPartitionTask task) {
        List<ObjectId> objects = null;
        MultiPartitionTask earlier = null;
        for (int other : task.others) {
            if (task.sendsObjectsTo(other) && channels.with(other).transport() instanceof LeaderChannelTransport link) {
                if (earlier == null) {
                    earlier = lastWriter(task);
                    objects = earlier == null ? null : objectsLeftBy(earlier, task);
                }
                if (earlier == null || objects == null) {
                    return;
                }
                if (earlier.sendsObjectsTo(other)) {
                    link.announce(new PartitionMessage.Forward(task.command.id(), earlier.command.id(), objects));
                }
            }
        }
    }

    /** Called at a receiver's leader. */
    void announced(int owner, PartitionMessage.Forward notice) {
        Inbox earlier = inboxes.apply(notice.earlier());
        Inbox inbox = inboxes.apply(notice.command());
        if (earlier == null || inbox == null) {
            return;
        }
        Inbox.Key key = new Inbox.Key(owner, PartitionMessage.MessageId.SHARE);
        earlier.computed.whenKnown(known -> {
            ByteSlice share = inbox.get(key) == null ? PrefetchedObjects.packKnown(notice.objects(), known) : null;
            if (share != null) {
                toLoop.post(() -> useAndLog(notice.command(), key, share));
            }
        });
    }

    /** Only the loop stores shares, so the copy that the command uses is the one that goes into the log first. */
    private void useAndLog(long command, Inbox.Key key, ByteSlice share) {
        Inbox inbox = inboxes.apply(command);
        if (inbox != null && inbox.put(key, share)) {
            unlogged.addAndLog(
                    key.sender(),
                    new PartitionMessage.Value(new PartitionMessage.MessageId(command, key.index()), share));
        }
    }

    /** Null if the last writer has run, since the share itself can then leave at once. */
    private @Nullable MultiPartitionTask lastWriter(MultiPartitionTask task) {
        return settleRule.lastWriter(task.footprint()) instanceof MultiPartitionTask earlier
                        && earlier.state() != PollFrame.State.FINISHED
                        && !earlier.footprint().coversEverything()
                        && !task.footprint().coversEverything()
                        && storesWhatOthersCompute(earlier)
                        && storesWhatOthersCompute(task)
                ? earlier
                : null;
    }

    /** This partition's objects for the command, or null unless they are few and the earlier command has them all. */
    private @Nullable List<ObjectId> objectsLeftBy(MultiPartitionTask earlier, MultiPartitionTask task) {
        List<ObjectId> objects = ObjectId.namedBy(task.footprint());
        objects.removeIf(object -> task.placement().owner(object.key()) != self);
        for (ObjectId object : objects) {
            if (!earlier.footprint().allows(object.key(), object.name(), false)) {
                return null;
            }
        }
        return objects.size() > PartitionMessage.Forward.MAX_OBJECTS ? null : objects;
    }

    /**
     * Whether all destinations have voted with one build, and the command runs a handler. Otherwise the owner may store
     * other bytes than the receiver computes, since it converts those of another build, the first release or a backup.
     */
    private static boolean storesWhatOthersCompute(MultiPartitionTask task) {
        VoterState own = task.ownVote();
        for (VoterState voter : task.command.votes().values()) {
            if (voter.build() != own.build()) {
                return false;
            }
        }
        return own.hasBuild() && !task.command.envelope().runsNoHandler();
    }
}
