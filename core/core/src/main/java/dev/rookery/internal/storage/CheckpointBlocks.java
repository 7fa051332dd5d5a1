package dev.rookery.internal.storage;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.ObjectCursor;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A checkpoint, read as the blocks of an ordinary snapshot. Each block is made when it is asked for. */
final class CheckpointBlocks implements SnapshotBlocks {
    private final @Nullable KeyValueStore store;
    private final Iterator<ByteSlice> sequencerRecords;
    private final Queue<ByteSlice> ready = new ArrayDeque<>();
    private final SnapshotWriter writer;
    private @Nullable ObjectCursor objects;
    private boolean ended;
    private volatile long bytes;

    /** @param store holds the objects, and is closed with this stream; null for a snapshot without objects */
    CheckpointBlocks(LogPosition at, @Nullable KeyValueStore store, List<ByteSlice> sequencerRecords) {
        this.store = store;
        this.objects = store == null ? null : new ObjectCursor(store);
        this.sequencerRecords = sequencerRecords.iterator();
        this.writer = new SnapshotWriter(at, ready::add);
    }

    @Override
    public void append(ByteSlice block) {
        throw new UnsupportedOperationException("A checkpoint is never changed.");
    }

    @Override
    public synchronized @Nullable ByteSlice take() {
        while (ready.isEmpty() && !ended) {
            if (objects != null) {
                addObjects(objects);
            } else if (sequencerRecords.hasNext()) {
                writer.add(sequencerRecords.next());
            } else {
                writer.end();
                ended = true;
            }
        }
        ByteSlice block = ready.poll();
        bytes = bytes + (block == null ? 0 : block.length());
        return block;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public void close() {
        if (store != null) {
            store.close();
        }
    }

    private void addObjects(ObjectCursor cursor) {
        try {
            objects = cursor.step(writer::object) ? cursor : null;
        } catch (UncheckedIOException e) {
            throw e.getCause() instanceof CorruptStorageException damage ? new MalformedException(damage.reason()) : e;
        }
    }
}
