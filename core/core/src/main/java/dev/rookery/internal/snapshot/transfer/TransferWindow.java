package dev.rookery.internal.snapshot.transfer;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Counts the blocks of a transfer that are sent and not yet stored. Both ends keep one, and the sender's always holds
 * at least the receiver's blocks, so a receiver may refuse a block for which its own has no room.
 */
final class TransferWindow {
    /** The window takes one more block while it holds fewer bytes. */
    static final int MAX_BYTES = 4 << 20;

    /** What a small block counts for, so that the number of blocks is bounded too. */
    private static final int MIN_BLOCK_BYTES = 64 << 10;

    private final Queue<Integer> weights = new ArrayDeque<>();
    private long bytes;

    boolean hasRoom() {
        return bytes < MAX_BYTES;
    }

    boolean isEmpty() {
        return weights.isEmpty();
    }

    void add(int blockBytes) {
        int weight = Math.max(MIN_BLOCK_BYTES, blockBytes);
        weights.add(weight);
        bytes += weight;
    }

    void removeOldest() {
        bytes -= weights.remove();
    }
}
