package dev.rookery.internal.log;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.monitor.MajorityClock;
import java.util.List;

/** One entry of a partition's log. The records that are read from an entry are slices of it. */
public record Batch(Header header, List<LogRecord> records) {
    public static final int VERSION = 2;

    /**
     * What precedes a batch's records.
     *
     * @param epoch is the same for all batches of one leadership; see {@link BatchSequence}
     * @param id counts a leader's batches from a random number on, so two leaders that claim one epoch differ in it
     * @param stampMillis the time of the proposer's {@link MajorityClock}
     * @param isFirst whether the batch begins its epoch, which renews the lifetime of every session
     * @param release the release during which the proposer has checked the batch's commands
     */
    public record Header(int version, long epoch, long id, long stampMillis, boolean isFirst, long release) {
        public static Header read(byte[] entry) {
            return read(new Decoder(ByteSlice.of(entry)));
        }

        private static Header read(Decoder in) {
            int version = in.integer();
            if (version < 1 || version > VERSION) {
                throw new ReplicaFatalError(
                        "The log has an entry of format " + version + ", and this release reads 1 to " + VERSION
                                + "; upgrade it.",
                        null);
            }
            long id = in.number();
            long stampMillis = in.number();
            boolean isFirst = in.flag();
            long release = version == 1 ? 0 : in.number();
            long epoch = version == 1 ? 0 : in.number();
            return new Header(version, epoch, id, stampMillis, isFirst, release);
        }

        private Encoder write(Encoder out) {
            out.number(version).number(id).number(stampMillis).flag(isFirst);
            return version == 1 ? out : out.number(release).number(epoch);
        }
    }

    /** Copies each record's bytes once, into the array that the engine gets. */
    public byte[] toBytes() {
        return Encoder.toExactArray(out -> header.write(out).list(records, LogRecord::write));
    }

    public static boolean isOfFirstRelease(byte[] entry) {
        return entry.length > 0 && entry[0] == 1;
    }

    public static Batch read(byte[] entry) {
        Decoder in = new Decoder(ByteSlice.of(entry));
        return new Batch(Header.read(in), in.list(LogRecord::read));
    }
}
