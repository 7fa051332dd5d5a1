package dev.rookery.internal.oracle;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.protocol.Frame;
import java.util.List;

/**
 * A message from a partition's leader to the oracle's leader. The partition does not log it, and it may be stale or
 * lost.
 */
sealed interface WorkloadReport {
    /** The oracle's one request: for the {@link Page}s. */
    Frame ASK_PLACEMENT = new Frame.PartitionMessages(ByteSlice.EMPTY);

    Frame frame();

    static WorkloadReport of(Frame frame) {
        if (!(frame instanceof Frame.PartitionMessages messages)) {
            throw MalformedException.unexpected(frame);
        }
        Decoder in = new Decoder(messages.messages());
        return in.flag()
                ? new Page(in.flag(), in.rest())
                : new Hints(in.number(), in.number(), in.list(Decoder::text), in.rest());
    }

    /**
     * A periodic report, which also shows that the partition is up.
     *
     * @param epoch the partition's epoch, or 0 if it is not a member
     * @param multiPartition how many of the commands since the last report spanned partitions
     * @param emptyOverrides some of the partition's overridden keys that seem to hold no object
     * @param sample a sample of the commands since the last report; empty if there were none
     */
    record Hints(long epoch, long multiPartition, List<String> emptyOverrides, ByteSlice sample)
            implements WorkloadReport {
        @Override
        public Frame frame() {
            return new Frame.PartitionMessages(new Encoder()
                    .flag(false)
                    .number(epoch)
                    .number(multiPartition)
                    .list(emptyOverrides, (key, out) -> out.text(key))
                    .raw(sample)
                    .done());
        }
    }

    /** One page of the placement; see {@link dev.rookery.internal.placement.Placement#pages}. */
    record Page(boolean last, ByteSlice content) implements WorkloadReport {
        @Override
        public Frame frame() {
            return new Frame.PartitionMessages(
                    new Encoder().flag(true).flag(last).raw(content).done());
        }
    }
}
