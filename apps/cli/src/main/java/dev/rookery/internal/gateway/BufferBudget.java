package dev.rookery.internal.gateway;

/** Counts the bytes of the bodies that all of a gateway's connections hold. For the gateway's event loop only. */
final class BufferBudget {
    private final long maxBytes;
    private long heldBytes;

    BufferBudget(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    void add(long bytes) {
        heldBytes += bytes;
    }

    boolean isExceeded() {
        return heldBytes > maxBytes;
    }
}
