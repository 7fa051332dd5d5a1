package dev.rookery.internal.multipartition.channel;

import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.message.PartitionMessage.MessageId;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** What a leader has yet to acknowledge to one other partition, merged into few messages. For the event loop only. */
final class OwedAcknowledgements {
    /** The masks of 64 consecutive commands, by the first. The senders' unacknowledged values bound the map. */
    private final Map<MessageId, long[]> masks = new LinkedHashMap<>();

    private long number;

    void addUpTo(long last) {
        number = last;
    }

    void add(MessageId id) {
        long bit = id.command() / SizeLimits.MAX_PARTITIONS % Long.SIZE;
        MessageId first = new MessageId(id.command() - bit * SizeLimits.MAX_PARTITIONS, id.index());
        masks.computeIfAbsent(first, unused -> new long[1])[0] |= 1L << bit;
    }

    void drain(Consumer<PartitionMessage> to) {
        masks.forEach((first, mask) -> to.accept(shortest(first, mask[0])));
        masks.clear();
        if (number > 0) {
            to.accept(new PartitionMessage.NumberedAck(number));
            number = 0;
        }
    }

    private static PartitionMessage shortest(MessageId start, long mask) {
        int skipped = Long.numberOfTrailingZeros(mask);
        MessageId first = new MessageId(start.command() + (long) skipped * SizeLimits.MAX_PARTITIONS, start.index());
        return Long.bitCount(mask) == 1
                ? new PartitionMessage.ValueAck(first)
                : new PartitionMessage.ValueAcks(first, mask >>> skipped);
    }
}
