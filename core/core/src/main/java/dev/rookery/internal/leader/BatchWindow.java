package dev.rookery.internal.leader;

import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.log.BatchSequence;
import dev.rookery.internal.util.Invariant;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * The batches that a leader has proposed, and its sequencer has yet to read. A batch is <i>in flight</i> until the
 * engine has delivered it in its turn. The {@link BatchSequence} drops what follows a gap, so the window then proposes
 * all batches in flight again (go-back-N).
 */
final class BatchWindow {
    static final int MAX_BATCHES = BatchSequence.WINDOW_BATCHES;

    /** The window takes one more batch while it has fewer bytes in flight. Both engines queue that much. */
    static final int MAX_BYTES = 4 << 20;

    private static final class InFlight {
        final long id;
        final byte[] entry;
        final long proposedMillis;
        boolean wasResent;
        /** Whether the engine has delivered the batch ahead of its turn since it was last proposed. */
        boolean wasDropped;

        InFlight(long id, byte[] entry, long proposedMillis) {
            this.id = id;
            this.entry = entry;
            this.proposedMillis = proposedMillis;
        }
    }

    /** What a batch will add to the dispatcher's load. */
    private record Unread(long id, int commands, int writes, int bytes) {}

    private final Environment environment;
    private final BatchPacer pacer;
    private final Queue<InFlight> inFlight = new ArrayDeque<>();
    /** The batches in flight, and ahead of them those that wait for the sequencer. */
    private final Queue<Unread> unread = new ArrayDeque<>();

    private long bytesInFlight;
    private long unreadBytes;
    private int unreadCommands;
    private int unreadWrites;
    private long oldestAtLastCheck;

    BatchWindow(Environment environment, BatchPacer pacer) {
        this.environment = environment;
        this.pacer = pacer;
    }

    int batchesInFlight() {
        return inFlight.size();
    }

    /** Whether the sequencer has read every batch. */
    boolean isEmpty() {
        return unread.isEmpty();
    }

    /** Whether another batch may be proposed. None is while a gap is open, since it would only be dropped too. */
    boolean hasRoom() {
        return unread.size() < MAX_BATCHES
                && bytesInFlight < MAX_BYTES
                && (inFlight.isEmpty() || !inFlight.element().wasResent);
    }

    int unreadCommands() {
        return unreadCommands;
    }

    int unreadWrites() {
        return unreadWrites;
    }

    long unreadBytes() {
        return unreadBytes;
    }

    void propose(Batch batch, int commands, int writes) {
        Invariant.check(hasRoom(), "a leader proposes within its window");
        long id = batch.header().id();
        byte[] entry = batch.toBytes();
        long nowMillis = environment.loop().monotonicMillis();
        inFlight.add(new InFlight(id, entry, nowMillis));
        unread.add(new Unread(id, commands, writes, entry.length));
        bytesInFlight += entry.length;
        unreadBytes += entry.length;
        unreadCommands += commands;
        unreadWrites += writes;
        pacer.proposed(nowMillis);
        environment.metrics().proposed(id);
        environment.propose(entry);
    }

    /** Takes the id of any batch that the engine delivers. Returns whether a batch is then no longer in flight. */
    boolean delivered(long id) {
        InFlight oldest = inFlight.peek();
        if (oldest == null) {
            return false;
        } else if (id == oldest.id) {
            commitOldest();
            return true;
        }
        for (InFlight batch : inFlight) {
            if (batch.id == id) {
                batch.wasDropped = true;
                if (!oldest.wasResent) {
                    resend();
                }
                break;
            }
        }
        return false;
    }

    /** Takes the id of any batch that the sequencer accepts. Returns whether the batch is this window's. */
    boolean read(long id) {
        if (unread.isEmpty() || unread.element().id() != id) {
            return false;
        }
        if (inFlight.size() == unread.size()) {
            commitOldest();
        }
        Unread batch = unread.remove();
        unreadBytes -= batch.bytes();
        unreadCommands -= batch.commands();
        unreadWrites -= batch.writes();
        return true;
    }

    /** Proposes the batches in flight again, if the oldest was the oldest at the previous call too. */
    void resendIfStalled() {
        InFlight oldest = inFlight.peek();
        if (oldest != null) {
            if (oldest.id == oldestAtLastCheck) {
                resend();
            }
            oldestAtLastCheck = oldest.id;
        }
    }

    private void commitOldest() {
        InFlight batch = inFlight.remove();
        bytesInFlight -= batch.entry.length;
        environment.metrics().ordered(batch.id);
        if (!batch.wasResent) {
            pacer.committed(batch.proposedMillis, environment.loop().monotonicMillis());
        }
        if (!inFlight.isEmpty() && inFlight.element().wasDropped) {
            resend();
        }
    }

    private void resend() {
        for (InFlight batch : inFlight) {
            batch.wasResent = true;
            batch.wasDropped = false;
            environment.propose(batch.entry);
        }
    }
}
