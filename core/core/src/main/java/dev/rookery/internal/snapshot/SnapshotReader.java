package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.store.ObjectStore;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Reads a snapshot's blocks as they come. See {@link SnapshotFormat}. */
public final class SnapshotReader {
    /** Takes a record other than an object, after its tag. */
    interface RecordHandler {
        void record(int tag, Decoder in);
    }

    private final SnapshotSink objects;
    private final RecordHandler rest;
    private long nextIndex;
    private LogPosition checkpoint = LogPosition.START;
    private boolean begun;
    private boolean complete;

    SnapshotReader(SnapshotSink objects, RecordHandler rest) {
        this.objects = objects;
        this.rest = rest;
    }

    /**
     * A reader that loads the snapshot into an empty partition.
     *
     * @param storesSchema whether the partition stores its schema, as all do but those in Byzantine mode
     */
    public static SnapshotReader into(
            CommandExecutor executor,
            boolean storesSchema,
            ObjectStore store,
            SessionTable sessions,
            Consumer<Decoder> multiPartition,
            Consumer<Decoder> control) {
        return new SnapshotReader(new ObjectLoader(executor.objects(), storesSchema, store), (tag, in) -> {
            switch (tag) {
                case SnapshotFormat.CLOCK -> sessions.loadClock(in);
                case SnapshotFormat.SESSION -> sessions.loadSession(in);
                case SnapshotFormat.SLOT ->
                    sessions.loadSlot(
                            in.number(),
                            in.number(),
                            in.number() - 1,
                            in.hasMore() ? Outcome.read(new Decoder(in.rest().copy())) : null);
                case SnapshotFormat.EVENT -> sessions.loadEvent(in);
                case SnapshotFormat.MULTI_PARTITION ->
                    multiPartition.accept(new Decoder(in.rest().copy()));
                case SnapshotFormat.CONTROL -> control.accept(in);
                default -> throw new MalformedException("the snapshot has an unknown record " + tag);
            }
        });
    }

    /** A reader that passes the objects to the sink, and skips all other records. */
    public static SnapshotReader ofObjects(SnapshotSink objects) {
        return new SnapshotReader(objects, (tag, in) -> {});
    }

    /** A reader that only validates the blocks. */
    public static SnapshotReader checking() {
        return ofObjects((key, name, encoded) -> {});
    }

    /** Takes the next block; a {@link MalformedException} says what is wrong with it. */
    public void read(ByteSlice block) {
        read(block, Runnable::run);
    }

    /** As {@link #read(ByteSlice)}, but the records of the sequencer's state are loaded through the executor. */
    public void read(ByteSlice block, Executor sequencer) {
        int length = block.length() - Integer.BYTES;
        ByteSlice content = new ByteSlice(block.array(), block.offset(), Math.max(0, length));
        if (length < 0
                || !SnapshotFormat.checksum(content)
                        .equals(new ByteSlice(block.array(), block.offset() + length, Integer.BYTES))) {
            throw new MalformedException("block " + nextIndex + " of the snapshot fails its checksum");
        }
        Decoder in = new Decoder(content);
        if (in.number() != nextIndex) {
            throw new MalformedException("block " + nextIndex + " of the snapshot is missing");
        }
        nextIndex++;
        while (in.hasMore()) {
            load(new Decoder(in.bytes()), sequencer);
        }
    }

    /** Takes all blocks up to the last. */
    public void readAll(SnapshotBlocks blocks) {
        while (!complete) {
            read(blocks.takeRequired());
        }
    }

    /** Whether the last block has been read. */
    public boolean isComplete() {
        return complete;
    }

    /** The snapshot's log position, known once the first block has been read. */
    public LogPosition checkpoint() {
        return checkpoint;
    }

    private void load(Decoder in, Executor sequencer) {
        int tag = in.integer();
        if (complete || begun == (tag == SnapshotFormat.HEADER)) {
            throw new MalformedException("the snapshot has a record " + tag + " out of order");
        }
        begun = true;
        switch (tag) {
            case SnapshotFormat.HEADER -> {
                int version = in.integer();
                if (version < 1 || version > SnapshotFormat.VERSION) {
                    throw new MalformedException("the snapshot has format " + version + ", and this release reads 1 to "
                            + SnapshotFormat.VERSION);
                }
                checkpoint = new LogPosition(in.number(), in.number());
                objects.format(version);
            }
            case SnapshotFormat.OBJECT -> objects.object(in.text(), in.text(), in.rest());
            case SnapshotFormat.SCHEMA -> objects.schema(ServiceSchema.fromBytes(in.rest()));
            case SnapshotFormat.END -> complete = true;
            default -> sequencer.execute(() -> rest.record(tag, in));
        }
    }
}
