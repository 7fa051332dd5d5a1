package dev.rookery.internal.oracle;

import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.MalformedException;
import java.util.List;

/** What a partition's leader sends the oracle's. None of it is logged at the partition, and any of it may be stale or lost. */
sealed interface Bulletin {
    /** The oracle's one request: for the {@link Page}s. */
    Frame ASK_PLACEMENT = new Frame.Post(Bytes.EMPTY);

    Frame frame();

    static Bulletin of(Frame frame) {
        if (!(frame instanceof Frame.Post post)) {
            throw MalformedException.unexpected(frame);
        }
        Decoder in = new Decoder(post.messages());
        return in.flag()
                ? new Page(in.flag(), in.rest())
                : new Hints(in.number(), in.number(), in.list(Decoder::text), in.rest());
    }

    /**
     * Sent at a steady pace, so it also shows that the partition is up.
     *
     * @param epoch 0 from a partition that is no member
     * @param multiPartition how many of the commands since the last hints spanned partitions
     * @param emptyStrays some of its strays that seem to hold nothing
     * @param sample of those commands; empty if there were none
     */
    record Hints(long epoch, long multiPartition, List<String> emptyStrays, Bytes sample) implements Bulletin {
        @Override
        public Frame frame() {
            return new Frame.Post(new Encoder()
                    .flag(false)
                    .number(epoch)
                    .number(multiPartition)
                    .list(emptyStrays, (key, out) -> out.text(key))
                    .raw(sample)
                    .done());
        }
    }

    /** One of {@link Placement#pages}. */
    record Page(boolean last, Bytes content) implements Bulletin {
        @Override
        public Frame frame() {
            return new Frame.Post(
                    new Encoder().flag(true).flag(last).raw(content).done());
        }
    }
}
