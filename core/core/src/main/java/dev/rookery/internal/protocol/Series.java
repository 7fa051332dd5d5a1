package dev.rookery.internal.protocol;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.scheduling.Footprint;
import java.util.List;

/**
 * Names the single-partition calls that a client has staged at several partitions. The multi-partition command that
 * carries it is the series' <em>head</em>: each partition sequences its staged calls directly behind the head.
 *
 * @param epoch the placement's epoch in which every partition has checked the routes of its calls
 */
public record Series(long epoch, List<Part> parts) {
    /** The most calls in one series. */
    public static final int MAX_CALLS = 1024;

    /**
     * One partition's calls.
     *
     * @param number of the command that opened the stage. The calls have the numbers after it.
     * @param build the active build, which has checked that it can decode the calls
     */
    public record Part(int partition, long session, long number, long build) {}

    /** The result of a {@linkplain #stage stage command}, once all its calls are staged. */
    public record Staged(long epoch, long build) {
        public static Staged of(Outcome outcome) {
            Decoder in = new Decoder(outcome.body());
            return new Staged(in.number(), in.number());
        }

        public Outcome outcome() {
            return Outcome.done(new Encoder().number(epoch).number(build).done().copy());
        }
    }

    /** The command after which a partition stages that many calls of the session, instead of sequencing them. */
    public static Envelope stage(int calls) {
        return new Envelope(
                SystemCommand.OfSeries.STAGE,
                Footprint.of(),
                new Encoder().number(calls).done());
    }

    /** The number of calls that a stage command announces. */
    public static int callsOf(Envelope stage) {
        return new Decoder(stage.payload()).upTo(MAX_CALLS);
    }

    Encoder write(Encoder out) {
        return out.number(epoch)
                .list(
                        parts,
                        (part, to) -> to.number(part.partition)
                                .number(part.session)
                                .number(part.number)
                                .number(part.build));
    }

    static Series read(Decoder in) {
        return new Series(
                in.number(),
                in.list(
                        SizeLimits.MAX_PARTITIONS,
                        from -> new Part(
                                from.upTo(SizeLimits.MAX_PARTITIONS - 1),
                                from.number(),
                                from.number(),
                                from.number())));
    }
}
