package dev.rookery.internal.simulator;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.SnapshotOutput;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.store.CopyOnWriteSnapshot;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.MemoryStore;
import dev.rookery.internal.store.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A checkpoint of a {@link SimulatedDiskStore}: a copy of its entries with the pre-images laid over it. */
final class SimulatedCheckpoint implements SnapshotOutput {
    final LogPosition at;

    /** The checkpoint as a snapshot, and the same without the objects. */
    final List<ByteSlice> snapshot = new ArrayList<>();

    final List<ByteSlice> sequencerState = new ArrayList<>();
    MemoryStore entries = new MemoryStore();
    long keyCount;

    private final KeyValueStore live;
    private final SnapshotWriter snapshotWriter;
    private final Consumer<SimulatedCheckpoint> keep;

    SimulatedCheckpoint(LogPosition at, KeyValueStore live, Consumer<SimulatedCheckpoint> keep) {
        this.at = at;
        this.live = live;
        this.keep = keep;
        this.snapshotWriter = new SnapshotWriter(at, snapshot::add);
    }

    @Override
    public SnapshotSink sink() {
        return new SnapshotSink() {
            @Override
            public void object(String key, String name, ByteSlice encoded) {
                throw new Violation("A checkpoint is given objects one by one.");
            }

            @Override
            public void finish(SessionTable.Saved sessions, List<ByteSlice> multiPartition, ByteSlice control) {
                snapshotWriter.finish(sessions, multiPartition, control);
                new SnapshotWriter(at, sequencerState::add).finish(sessions, multiPartition, control);
            }
        };
    }

    @Override
    public @Nullable String saveObjects(CopyOnWriteSnapshot objects, Runnable throttle) {
        String failure = objects.finishWithCopy(
                onContentFixed -> {
                    entries = SimulatedDiskStore.copyOf(live);
                    onContentFixed.run();
                },
                (entry, value) -> entries.put(entry, value));
        keyCount = objects.keyCount();
        new ObjectStore(entries, key -> 0).reader().forEach(snapshotWriter::object);
        return failure;
    }

    @Override
    public void commit() {
        keep.accept(this);
    }

    @Override
    public long bytes() {
        return snapshot.stream().mapToLong(ByteSlice::length).sum();
    }

    @Override
    public void close() {}
}
