package dev.rookery.internal.snapshot.capture;

import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.SnapshotOutput;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import org.jspecify.annotations.Nullable;

/** Writes the whole state to one file. */
final class SpooledSnapshot implements SnapshotOutput {
    private final DurableStorage storage;
    private final SnapshotBlocks blocks;
    private final LogPosition at;
    private final SnapshotWriter writer;

    SpooledSnapshot(DurableStorage storage, SnapshotBlocks blocks, LogPosition at) {
        this.storage = storage;
        this.blocks = blocks;
        this.at = at;
        this.writer = new SnapshotWriter(at, block -> {
            blocks.append(block);
            blocks.syncIfLarge();
        });
    }

    @Override
    public SnapshotSink sink() {
        return writer;
    }

    @Override
    public @Nullable String saveObjects(CopyOnWriteSnapshot objects, Runnable throttle) {
        return objects.finish(writer::object, throttle);
    }

    @Override
    public void commit() {
        storage.keep(blocks, at);
    }

    @Override
    public long bytes() {
        return blocks.bytes();
    }

    @Override
    public void close() {
        blocks.close();
    }
}
