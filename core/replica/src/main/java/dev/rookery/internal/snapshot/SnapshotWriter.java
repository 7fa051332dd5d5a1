package dev.rookery.internal.snapshot;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Encoder;
import java.util.List;
import java.util.function.Consumer;

/** Turns a cut into blocks, and holds no more than one of them. See {@link SnapshotFormat}. */
public final class SnapshotWriter implements Image {
    private static final int BLOCK_TARGET_BYTES = 256 << 10;

    private final Consumer<Bytes> blocks;
    private Encoder block = new Encoder().number(0);
    private long index;

    public SnapshotWriter(Checkpoint at, Consumer<Bytes> blocks) {
        this.blocks = blocks;
        add(new Encoder()
                .number(SnapshotFormat.HEADER)
                .number(SnapshotFormat.VERSION)
                .number(at.position())
                .number(at.term())
                .done());
    }

    @Override
    public void object(String key, String name, Bytes encoded) {
        add(SnapshotFormat.object(key, name, encoded));
    }

    @Override
    public synchronized void finish(Sessions.Saved sessions, List<Bytes> crossing, Bytes control) {
        add(new Encoder().number(SnapshotFormat.CLOCK).raw(sessions.clock()).done());
        SnapshotFormat.sessions(sessions, outcome -> outcome, this::add);
        sessions.events()
                .forEach(record -> add(
                        new Encoder().number(SnapshotFormat.EVENT).raw(record).done()));
        crossing.forEach(record ->
                add(new Encoder().number(SnapshotFormat.CROSSING).raw(record).done()));
        if (control.length() > 0) {
            add(new Encoder().number(SnapshotFormat.CONTROL).raw(control).done());
        }
        add(new Encoder().number(SnapshotFormat.END).done());
        endBlock();
    }

    private synchronized void add(Bytes record) {
        if (block.size() >= BLOCK_TARGET_BYTES) {
            endBlock();
        }
        block.bytes(record);
    }

    private void endBlock() {
        blocks.accept(block.raw(SnapshotFormat.checksum(block.done())).done());
        block = new Encoder().number(++index);
    }
}
