package dev.rookery.internal.snapshot;

import dev.rookery.internal.session.Session;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Outcome;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;

/**
 * A snapshot is a series of blocks. A block is its index, whole records (each after its length), and a CRC-32C. A
 * record starts with its tag.
 */
final class SnapshotFormat {
    static final int VERSION = 2;

    static final int HEADER = 1;
    static final int OBJECT = 2;
    static final int CLOCK = 3;
    static final int SESSION = 4;
    static final int SLOT = 5;
    static final int CROSSING = 6;
    static final int END = 7;
    static final int EVENT = 8;
    static final int CONTROL = 9;

    private SnapshotFormat() {}

    static Bytes object(String key, String name, Bytes encoded) {
        return new Encoder(encoded.length() + 64)
                .number(OBJECT)
                .text(key)
                .text(name)
                .raw(encoded)
                .done();
    }

    static void sessions(Sessions.Saved saved, UnaryOperator<Outcome> shown, Consumer<Bytes> records) {
        for (Session.Saved session : saved.sessions()) {
            records.accept(new Encoder().number(SESSION).raw(session.head()).done());

            for (Slot slot : session.slots()) {
                Encoder out = new Encoder()
                        .number(SLOT)
                        .number(session.id())
                        .number(slot.number())
                        .number(slot.place() + 1);
                Outcome outcome = slot.outcome();
                if (outcome != null) {
                    shown.apply(outcome).write(out);
                }
                records.accept(out.done());
            }
        }
    }

    static Bytes checksum(Bytes content) {
        CRC32C crc = new CRC32C();
        crc.update(content.array(), content.offset(), content.length());
        return Bytes.of(
                ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array());
    }
}
