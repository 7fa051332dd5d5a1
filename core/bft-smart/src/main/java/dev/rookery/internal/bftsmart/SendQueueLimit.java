package dev.rookery.internal.bftsmart;

/** Bounds one link's send queue. Small messages have extra room, so that entries do not crowd out votes and heartbeats. */
final class SendQueueLimit {
    private static final int SMALL_BYTES = 512;

    private final long capacityBytes;
    /** At least the bytes of the large messages that are still queued. The room for small messages begins there. */
    private long largeBytes;

    SendQueueLimit(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Whether a message may join a queue of that size. If so, the caller must queue it. */
    boolean admits(long queuedBytes, int messageBytes) {
        largeBytes = Math.min(largeBytes, queuedBytes);
        if (messageBytes <= SMALL_BYTES) {
            return queuedBytes - largeBytes < capacityBytes;
        }
        if (queuedBytes >= capacityBytes) {
            return false;
        }
        largeBytes = queuedBytes + messageBytes;
        return true;
    }
}
