package dev.rookery.internal.bftsmart;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Entries that wait to be proposed. The host's thread offers, and the engine's thread takes. */
final class EntryQueue {
    private final long capacityBytes;
    private final Deque<byte[]> entries = new ArrayDeque<>();
    private long bytes;

    EntryQueue(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Drops the entry if the queue is full, or if it is a retry of the last entry in the queue. */
    synchronized void offer(byte[] entry) {
        if (bytes < capacityBytes && entries.peekLast() != entry) {
            entries.add(entry);
            bytes += EngineLimits.weight(entry);
        }
    }

    synchronized byte @Nullable [] peek() {
        return entries.peek();
    }

    synchronized void remove() {
        bytes -= EngineLimits.weight(entries.remove());
    }

    synchronized void clear() {
        entries.clear();
        bytes = 0;
    }
}
