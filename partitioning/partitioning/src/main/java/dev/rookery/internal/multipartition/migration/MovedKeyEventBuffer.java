package dev.rookery.internal.multipartition.migration;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.dispatch.TaskContext;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.placement.KeyMovedEvent;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ReplySlot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Buffers the events of keys that have just moved to this partition, for subscribers that follow the keys here. The
 * buffer is filled in the order in which tasks are released, and is not replicated state: after installing a snapshot,
 * a replica tells such a subscriber that events were lost.
 */
public final class MovedKeyEventBuffer {
    private static final int MAX_CHANGES = 256;
    private static final long MAX_BYTES = 16 << 20;
    private static final long MAX_BYTES_PER_KEY = 1 << 20;
    private static final int BYTES_PER_EVENT = 64;

    private static final class AppliedChange {
        final Placement before;
        final Placement after;
        final long millis;
        final Map<String, List<ByteSlice>> events = new HashMap<>();
        final Map<String, Long> bytesByKey = new HashMap<>();
        long bytes;

        AppliedChange(Placement before, Placement after, long millis) {
            this.before = before;
            this.after = after;
            this.millis = millis;
        }

        boolean hasAll(String key) {
            return bytesByKey.getOrDefault(key, 0L) <= MAX_BYTES_PER_KEY;
        }
    }

    private final ReplicaContext context;

    /** The recent placement changes, newest first. */
    private final Deque<AppliedChange> changes = new ArrayDeque<>();

    private long bytes;

    public MovedKeyEventBuffer(ReplicaContext context) {
        this.context = context;
    }

    /** Records a placement change in which this partition sent or received anything. */
    public void placementChanged(Placement before, Placement after) {
        changes.addFirst(new AppliedChange(before, after, context.loop().monotonicMillis()));
        forgetOld();
    }

    public void published(List<Event> events) {
        if (events.isEmpty()) {
            return;
        }
        for (Event event : events) {
            AppliedChange change = lastToMove(event.key());
            if (change != null && change.hasAll(event.key())) {
                long size = (long) BYTES_PER_EVENT
                        + event.key().length()
                        + event.encoded().length();
                change.events
                        .computeIfAbsent(event.key(), key -> new ArrayList<>())
                        .add(event.encoded());
                change.bytesByKey.merge(event.key(), size, Long::sum);
                change.bytes += size;
                bytes += size;
            }
        }
        forgetOld();
    }

    /**
     * Creates the task of a {@linkplain KeyMovedEvent#subscription resumed subscription}, which returns the backlog.
     */
    public CommandTask resume(TaskContext taskContext, Placement placement, Invocation invocation, ReplySlot slot) {
        String key = invocation.envelope().footprint().key(0);
        long epoch = new Decoder(invocation.envelope().payload()).number();
        return new CommandTask(taskContext, placement, invocation, slot) {
            @Override
            protected Status attempt(Resumer resumer) {
                return finish(KeyMovedEvent.Backlog.LOST.outcome());
            }

            @Override
            protected void released() {
                AppliedChange change = lastToMove(key);
                if (change != null && change.after.epoch() == epoch && change.hasAll(key)) {
                    Outcome backlog =
                            new KeyMovedEvent.Backlog(true, change.events.getOrDefault(key, List.of())).outcome();
                    amend(lost -> backlog);
                    slot.charge(backlog);
                }
            }
        };
    }

    /**
     * Returns the last change that moved the key to or from this partition, or null. Only such changes hold the key
     * here, so only they are released in order with the key's commands.
     */
    private @Nullable AppliedChange lastToMove(String key) {
        if (changes.isEmpty() || !changes.getFirst().after.canPlace(key)) {
            return null;
        }
        int self = context.self().partition();
        for (AppliedChange change : changes) {
            boolean retires =
                    change.after.layout().size() < change.before.layout().size();
            if (change.before.holds(self, key) != change.after.holds(self, key)
                    || (retires && change.after.isEverywhere(key))) {
                return change;
            }
        }
        return null;
    }

    private void forgetOld() {
        long sinceMillis = context.loop().monotonicMillis()
                - context.config().sessionLifetime().toMillis();
        while (!changes.isEmpty()
                && (changes.size() > MAX_CHANGES || bytes > MAX_BYTES || changes.getLast().millis < sinceMillis)) {
            bytes -= changes.removeLast().bytes;
        }
    }
}
