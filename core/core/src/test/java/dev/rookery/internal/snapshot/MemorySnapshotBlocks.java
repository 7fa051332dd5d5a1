package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import java.util.ArrayDeque;
import java.util.Queue;

/** For one thread. */
public final class MemorySnapshotBlocks implements SnapshotBlocks {
    private final Queue<ByteSlice> blocks = new ArrayDeque<>();
    private long bytes;

    @Override
    public void append(ByteSlice block) {
        blocks.add(block);
        bytes += block.length();
    }

    @Override
    public ByteSlice take() {
        return blocks.poll();
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public void close() {}
}
