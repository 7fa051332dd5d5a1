package dev.rookery.internal.snapshot;

import dev.rookery.internal.wire.Bytes;
import java.util.ArrayDeque;
import java.util.Queue;

/** For one thread. */
public final class MemorySpool implements Spool {
    private final Queue<Bytes> blocks = new ArrayDeque<>();
    private long bytes;

    @Override
    public void append(Bytes block) {
        blocks.add(block);
        bytes += block.length();
    }

    @Override
    public Bytes take() {
        return blocks.poll();
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public void close() {}
}
