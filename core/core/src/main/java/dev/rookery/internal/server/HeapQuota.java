package dev.rookery.internal.server;

/** One replica's part in the heap that all memory stores of the process may take together. Thread-safe. */
final class HeapQuota {
    /** The replicas that share a heap. */
    static final class Heap {
        /** It is static because the replicas of a process share its heap, whoever has started them. */
        static final Heap OF_PROCESS = new Heap(Runtime.getRuntime().maxMemory());

        /** These two are for the code, the log's entries, and the commands and results in flight. */
        private static final long PROCESS_BYTES = 32 << 20;

        private static final long REPLICA_BYTES = 16 << 20;

        private final long maxBytes;
        private long storedBytes;
        private int replicas;
        private volatile double fill;

        Heap(long maxBytes) {
            this.maxBytes = maxBytes;
        }

        private synchronized void add(int moreReplicas, long moreBytes) {
            replicas += moreReplicas;
            storedBytes += moreBytes;
            // The other three tenths are for a snapshot's pre-images, the decoded objects and the garbage collector.
            long limitBytes = (maxBytes - PROCESS_BYTES - replicas * REPLICA_BYTES) / 10 * 7;
            fill = (double) storedBytes / Math.max(maxBytes / 8, limitBytes);
        }
    }

    private final Heap heap;
    private long ownBytes;
    private boolean counted;
    private boolean closed;

    HeapQuota(Heap heap) {
        this.heap = heap;
    }

    /** Notes the size of this replica's store, and returns the share of the limit that all stores have reached. */
    synchronized double fill(long usedBytes) {
        if (!closed && (!counted || usedBytes != ownBytes)) {
            heap.add(counted ? 0 : 1, usedBytes - ownBytes);
            counted = true;
            ownBytes = usedBytes;
        }
        return heap.fill;
    }

    synchronized void close() {
        if (counted && !closed) {
            heap.add(-1, -ownBytes);
        }
        closed = true;
    }
}
