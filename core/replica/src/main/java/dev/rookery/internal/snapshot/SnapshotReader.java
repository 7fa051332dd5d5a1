package dev.rookery.internal.snapshot;

import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
import java.util.function.Consumer;

/** Fills an empty partition from a snapshot's blocks as they come. See {@link SnapshotFormat}. */
public final class SnapshotReader {
    private final Service service;
    private final Store store;
    private final Sessions sessions;
    private final Consumer<Decoder> crossing;
    private long nextIndex;
    private long position;
    private boolean complete;

    public SnapshotReader(Service service, Store store, Sessions sessions, Consumer<Decoder> crossing) {
        this.service = service;
        this.store = store;
        this.sessions = sessions;
        this.crossing = crossing;
    }

    /** Loads the next block; a {@link MalformedException} says what is wrong with it. */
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

    public long position() {
        return position;
    }

    private void load(Decoder in) {
        int tag = in.integer();
        switch (tag) {
            case SnapshotFormat.HEADER -> {
                int version = in.integer();
                if (version != SnapshotFormat.VERSION) {
                    throw new MalformedException("the snapshot has format " + version + ", and this release reads "
                            + SnapshotFormat.VERSION);
                }
                position = in.number();
            }
            case SnapshotFormat.OBJECT -> store.set(in.text(), in.text(), service.decode(in.rest()));
            case SnapshotFormat.CLOCK -> sessions.loadClock(in);
            case SnapshotFormat.SESSION -> sessions.loadSession(in);
            case SnapshotFormat.SLOT ->
                sessions.loadSlot(
                        in.number(),
                        in.number(),
                        in.number() - 1,
                        in.hasMore() ? Outcome.read(new Decoder(in.rest().copy())) : null);
            case SnapshotFormat.EVENT -> sessions.loadEvent(in);
            case SnapshotFormat.CROSSING ->
                crossing.accept(new Decoder(in.rest().copy()));
            case SnapshotFormat.END -> complete = true;
            default -> throw new MalformedException("the snapshot has an unknown record " + tag);
        }
    }
}
