package dev.rookery.internal.bftsmart;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The latest decisions, without gaps. They are the queue for delivery, and peers catch up from them. The engine's
 * thread adds and the delivery thread takes. A decision stays at least until it is delivered; while undelivered
 * decisions fill the log, the replica accepts no more, so a slow host causes back pressure.
 */
final class DecisionLog {
    // The array is never compared.
    @SuppressWarnings("ArrayRecordComponent")
    private record Decision(byte[] value, long bytesBefore) {}

    private final long capacityBytes;
    private final Map<Long, Decision> decisions = new HashMap<>();
    private long first = 1;
    private long last;
    private long totalBytes;
    private long delivered;
    private boolean restoreStarted;

    DecisionLog(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** A position beyond the next one restarts the log there, and the host then needs a snapshot. */
    synchronized void add(long position, byte[] value) {
        if (position != last + 1) {
            decisions.clear();
            first = position;
        }
        decisions.put(position, new Decision(value, totalBytes));
        totalBytes += EngineLimits.weight(value);
        last = position;
        trim(last, capacityBytes);
        notifyAll();
    }

    /**
     * Drops delivered decisions up to a position while the log holds more than {@code keepBytes}. The last decision
     * stays.
     */
    synchronized void trim(long position, long keepBytes) {
        while (first <= Math.min(position, delivered) && first < last && bytesAfter(first - 1) > keepBytes) {
            decisions.remove(first++);
        }
    }

    synchronized byte @Nullable [] get(long position) {
        Decision decision = decisions.get(position);
        return decision == null ? null : decision.value();
    }

    synchronized long first() {
        return first;
    }

    synchronized long bytesAfter(long position) {
        Decision next = decisions.get(Math.max(position + 1, first));
        return next == null ? 0 : totalBytes - next.bytesBefore();
    }

    synchronized boolean full() {
        return bytesAfter(delivered) >= capacityBytes;
    }

    synchronized boolean needsSnapshot() {
        return restoreStarted || delivered < first - 1;
    }

    /** The earliest position of a snapshot that this log can continue. */
    synchronized long snapshotPosition() {
        return Math.max(delivered, first - 1);
    }

    /** The last position delivered to the host, or 0 if the host needs a snapshot. */
    synchronized long delivered() {
        return needsSnapshot() ? 0 : delivered;
    }

    synchronized void delivered(long position) {
        delivered = position;
        restoreStarted = false;
    }

    /** A restore has begun, which may discard the host's state. */
    synchronized void restoreStarted() {
        restoreStarted = true;
    }

    /** Waits for the decision that the host needs next. Null if it needs a snapshot instead. */
    synchronized PeerMessage.@Nullable Decided awaitNext() throws InterruptedException {
        while (!needsSnapshot()) {
            byte[] value = get(delivered + 1);
            if (value != null) {
                return new PeerMessage.Decided(delivered + 1, value);
            }
            wait();
        }
        return null;
    }
}
