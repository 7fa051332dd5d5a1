package dev.rookery.internal.snapshot;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.session.SessionState;
import dev.rookery.internal.session.SessionTable;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;

/**
 * A snapshot is a series of blocks. A block is its index, complete records (each after its length), and a CRC-32C. A
 * record starts with its tag.
 */
final class SnapshotFormat {
    static final int VERSION = 2;

    static final int HEADER = 1;
    static final int OBJECT = 2;
    static final int CLOCK = 3;
    static final int SESSION = 4;
    static final int SLOT = 5;
    static final int MULTI_PARTITION = 6;
    static final int END = 7;
    static final int EVENT = 8;
    static final int CONTROL = 9;
    // The rest are found only in a checkpoint's file.
    static final int SUMMARY = 10;
    static final int STORE_FILE = 11;
    static final int PRE_IMAGE = 12;

    /** Found only in a backup. A replica's snapshot has the schema in its control record. */
    static final int SCHEMA = 16;

    private SnapshotFormat() {}

    static ByteSlice object(String key, String name, ByteSlice encoded) {
        return new Encoder(encoded.length() + 64)
                .number(OBJECT)
                .text(key)
                .text(name)
                .raw(encoded)
                .done();
    }

    static void sessions(SessionTable.Saved saved, UnaryOperator<Outcome> shown, Consumer<ByteSlice> records) {
        for (SessionState.Saved session : saved.sessions()) {
            records.accept(new Encoder().number(SESSION).raw(session.head()).done());

            for (ReplySlot slot : session.slots()) {
                Encoder out = new Encoder()
                        .number(SLOT)
                        .number(session.id())
                        .number(slot.number())
                        .number(slot.sequenceNumber() + 1);
                Outcome outcome = slot.outcome();
                if (outcome != null) {
                    shown.apply(outcome).write(out);
                }
                records.accept(out.done());
            }
        }
    }

    static ByteSlice checksum(ByteSlice content) {
        CRC32C crc = new CRC32C();
        crc.update(content.array(), content.offset(), content.length());
        return ByteSlice.of(
                ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array());
    }
}
