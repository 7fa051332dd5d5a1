package dev.rookery.internal.snapshot;

import dev.rookery.PRObject;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.Source;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
import java.util.function.Consumer;

/** Reads a snapshot's blocks as they come. See {@link SnapshotFormat}. */
public final class SnapshotReader {
    /** Takes a record other than an object, after its tag. */
    interface Rest {
        void record(int tag, Decoder in);
    }

    private final Image objects;
    private final Rest rest;
    private long nextIndex;
    private Checkpoint checkpoint = Checkpoint.START;
    private boolean begun;
    private boolean complete;

    SnapshotReader(Image objects, Rest rest) {
        this.objects = objects;
        this.rest = rest;
    }

    /** One that fills an empty partition. */
    public static SnapshotReader into(
            Service service,
            Source source,
            Store store,
            Sessions sessions,
            Consumer<Decoder> crossing,
            Consumer<Decoder> control) {
        return new SnapshotReader(
                (key, name, encoded) -> {
                    PRObject object = service.restore(key, name, encoded, source);
                    MalformedException.ifUnplaceable(() -> store.set(key, name, object));
                },
                (tag, in) -> {
                    switch (tag) {
                        case SnapshotFormat.CLOCK -> sessions.loadClock(in);
                        case SnapshotFormat.SESSION -> sessions.loadSession(in);
                        case SnapshotFormat.SLOT ->
                            sessions.loadSlot(
                                    in.number(),
                                    in.number(),
                                    in.number() - 1,
                                    in.hasMore()
                                            ? Outcome.read(new Decoder(in.rest().copy()))
                                            : null);
                        case SnapshotFormat.EVENT -> sessions.loadEvent(in);
                        case SnapshotFormat.CROSSING ->
                            crossing.accept(new Decoder(in.rest().copy()));
                        case SnapshotFormat.CONTROL -> control.accept(in);
                        default -> throw new MalformedException("the snapshot has an unknown record " + tag);
                    }
                });
    }

    /** One that shows the objects, and passes over the rest. */
    public static SnapshotReader ofObjects(Image objects) {
        return new SnapshotReader(objects, (tag, in) -> {});
    }

    /** One that only checks the blocks. */
    public static SnapshotReader checking() {
        return ofObjects((key, name, encoded) -> {});
    }

    /** Takes the next block; a {@link MalformedException} says what is wrong with it. */
    public void read(Bytes block) {
        int length = block.length() - Integer.BYTES;
        Bytes content = new Bytes(block.array(), block.offset(), Math.max(0, length));
        if (length < 0
                || !SnapshotFormat.checksum(content)
                        .equals(new Bytes(block.array(), block.offset() + length, Integer.BYTES))) {
            throw new MalformedException("block " + nextIndex + " of the snapshot fails its checksum");
        }
        Decoder in = new Decoder(content);
        if (in.number() != nextIndex) {
            throw new MalformedException("block " + nextIndex + " of the snapshot is missing");
        }
        nextIndex++;
        while (in.hasMore()) {
            load(new Decoder(in.bytes()));
        }
    }

    /** Whether the last block has been read. */
    public boolean isComplete() {
        return complete;
    }

    /** Known from the first block on. */
    public Checkpoint checkpoint() {
        return checkpoint;
    }

    private void load(Decoder in) {
        int tag = in.integer();
        if (complete || begun == (tag == SnapshotFormat.HEADER)) {
            throw new MalformedException("the snapshot has a record " + tag + " out of place");
        }
        begun = true;
        switch (tag) {
            case SnapshotFormat.HEADER -> {
                int version = in.integer();
                if (version < 1 || version > SnapshotFormat.VERSION) {
                    throw new MalformedException("the snapshot has format " + version + ", and this release reads 1 to "
                            + SnapshotFormat.VERSION);
                }
                checkpoint = new Checkpoint(in.number(), in.number());
            }
            case SnapshotFormat.OBJECT -> objects.object(in.text(), in.text(), in.rest());
            case SnapshotFormat.END -> complete = true;
            default -> rest.record(tag, in);
        }
    }
}
