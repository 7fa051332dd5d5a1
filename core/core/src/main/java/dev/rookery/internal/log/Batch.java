package dev.rookery.internal.log;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.monitor.MajorityClock;
import java.util.List;

/**
 * One entry of a partition's log.
 *
 * @param id lets the proposer recognize the batch when it reads the log
 * @param stampMillis the time of the proposer's {@link MajorityClock}
 * @param renews whether this is a leader's first batch, which renews the lifetime of every session
 * @param release the release during which the proposer has checked the batch's commands
 */
public record Batch(int version, long id, long stampMillis, boolean renews, long release, List<LogRecord> records) {
    public static final int VERSION = 2;

    public byte[] toBytes() {
        return new Encoder(64 + records.stream().mapToInt(LogRecord::size).sum())
                .number(version)
                .number(id)
                .number(stampMillis)
                .flag(renews)
                .number(release)
                .list(records, LogRecord::write)
                .done()
                .toArray();
    }

    public static boolean isOfFirstRelease(byte[] entry) {
        return entry.length > 0 && entry[0] == 1;
    }

    public static Batch read(byte[] entry) {
        Decoder in = new Decoder(ByteSlice.of(entry));
        int version = in.integer();
        if (version < 1 || version > VERSION) {
            throw new ReplicaFatalError(
                    "The log has an entry of format " + version + ", and this release reads 1 to " + VERSION
                            + "; upgrade it.",
                    null);
        }
        return new Batch(
                version, in.number(), in.number(), in.flag(), version == 1 ? 0 : in.number(), in.list(LogRecord::read));
    }
}
