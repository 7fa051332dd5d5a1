package dev.rookery.internal.replica;

import dev.rookery.internal.state.Accident;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import java.util.List;

/**
 * One entry of a partition's log.
 *
 * @param id by which its proposer knows it again
 * @param stampMillis the proposer's {@link MajorityClock}
 * @param renews whether it is a leader's first, which gives every session a new lifetime
 */
record Batch(int version, long id, long stampMillis, boolean renews, List<LogRecord> records) {
    static final int VERSION = 2;

    byte[] toBytes() {
        return new Encoder(64 + records.stream().mapToInt(LogRecord::size).sum())
                .number(version)
                .number(id)
                .number(stampMillis)
                .flag(renews)
                .list(records, LogRecord::write)
                .done()
                .toArray();
    }

    static Batch read(byte[] entry) {
        Decoder in = new Decoder(Bytes.of(entry));
        int version = in.integer();
        if (version < 1 || version > VERSION) {
            throw new Accident(
                    "The log has an entry of format " + version + ", and this release reads 1 to " + VERSION
                            + "; upgrade it.",
                    null);
        }
        return new Batch(version, in.number(), in.number(), in.flag(), in.list(LogRecord::read));
    }
}
