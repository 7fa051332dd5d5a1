package dev.rookery.internal.session;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.util.Invariant;
import dev.rookery.scheduling.Task;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Flow control for the values that commands have produced and that their receivers have not yet acknowledged. Small
 * commands can produce large values, so admission control cannot bound them. A command waits while commands with lower
 * sequence numbers hold too many bytes. Later commands do not count, since they may be waiting for it. Thread-safe.
 */
public final class ByteBudget {
    private final long maxBytes;
    /** By sequence number. The limits on unfinished commands bound this map and the next. */
    private final SortedMap<Long, Long> charges = new TreeMap<>();

    private final SortedMap<Long, Task.Resumer> waiting = new TreeMap<>();
    private volatile long bytes;

    public ByteBudget(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    public long maxBytes() {
        return maxBytes;
    }

    /**
     * Whether a value must be charged. Smaller values need not be, since those of all open calls together fit in one
     * more budget.
     */
    public boolean isLarge(ByteSlice value) {
        return value.length() > maxBytes / SizeLimits.MAX_OPEN_CALLS;
    }

    /** Whether the command with this sequence number may run. If not, it is resumed when it should ask again. */
    public boolean admits(long sequenceNumber, Task.Resumer resumer) {
        if (!isExceeded()) {
            return true;
        }
        synchronized (this) {
            if (sequenceNumber <= lastAdmitted()) {
                return true;
            }
            waiting.put(sequenceNumber, resumer);
            return false;
        }
    }

    public synchronized void charge(long sequenceNumber, ByteSlice value) {
        charges.merge(sequenceNumber, (long) value.length(), Long::sum);
        bytes = bytes + value.length();
    }

    /** Frees all that was charged for this sequence number. */
    public void release(long sequenceNumber) {
        if (bytes == 0) {
            return;
        }
        List<Task.Resumer> freed;
        synchronized (this) {
            bytes = bytes - Objects.requireNonNullElse(charges.remove(sequenceNumber), 0L);
            Invariant.check(bytes >= 0, "a budget frees only what was charged");
            SortedMap<Long, Task.Resumer> admitted = isExceeded() ? waiting.headMap(lastAdmitted() + 1) : waiting;
            freed = List.copyOf(admitted.values());
            admitted.clear();
        }
        freed.forEach(Task.Resumer::resume);
    }

    public boolean isExceeded() {
        return bytes > maxBytes;
    }

    synchronized boolean hasWaiters() {
        return !waiting.isEmpty();
    }

    private long lastAdmitted() {
        long sum = 0;
        for (Map.Entry<Long, Long> charge : charges.entrySet()) {
            sum += charge.getValue();
            if (sum > maxBytes) {
                return charge.getKey();
            }
        }
        return Long.MAX_VALUE;
    }
}
