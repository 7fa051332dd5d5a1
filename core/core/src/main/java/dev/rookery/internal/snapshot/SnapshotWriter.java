package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.session.SessionTable;
import java.util.List;
import java.util.function.Consumer;

/** Encodes a snapshot as blocks, and holds at most one block in memory. See {@link SnapshotFormat}. */
public final class SnapshotWriter implements SnapshotSink {
    private static final int BLOCK_TARGET_BYTES = 256 << 10;

    private final Consumer<ByteSlice> blocks;
    private Encoder block = new Encoder().number(0);
    private long index;

    public SnapshotWriter(LogPosition at, Consumer<ByteSlice> blocks) {
        this.blocks = blocks;
        add(new Encoder()
                .number(SnapshotFormat.HEADER)
                .number(SnapshotFormat.VERSION)
                .number(at.position())
                .number(at.term())
                .done());
    }

    @Override
    public void schema(ServiceSchema schema) {
        add(new Encoder().number(SnapshotFormat.SCHEMA).raw(schema.toBytes()).done());
    }

    @Override
    public void object(String key, String name, ByteSlice encoded) {
        add(SnapshotFormat.object(key, name, encoded));
    }

    @Override
    public synchronized void finish(SessionTable.Saved sessions, List<ByteSlice> multiPartition, ByteSlice control) {
        add(new Encoder().number(SnapshotFormat.CLOCK).raw(sessions.clock()).done());
        SnapshotFormat.sessions(sessions, outcome -> outcome, this::add);
        sessions.events()
                .forEach(record -> add(
                        new Encoder().number(SnapshotFormat.EVENT).raw(record).done()));
        multiPartition.forEach(record -> add(
                new Encoder().number(SnapshotFormat.MULTI_PARTITION).raw(record).done()));
        if (control.length() > 0) {
            add(new Encoder().number(SnapshotFormat.CONTROL).raw(control).done());
        }
        end();
    }

    /** Writes the last record, and the last block. */
    public synchronized void end() {
        add(new Encoder().number(SnapshotFormat.END).done());
        endBlock();
    }

    /** Adds a record that is encoded already. */
    public synchronized void add(ByteSlice record) {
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
