package dev.rookery.internal.multipartition.channel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.multipartition.message.PartitionMessage.MessageId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OwedAcknowledgementsTest {
    private final OwedAcknowledgements owed = new OwedAcknowledgements();

    @Test
    void consecutiveCommandsTakeOneMessage() {
        for (int count = 64; count < 128; count++) {
            owed.add(id(count, 3, MessageId.SHARE));
        }

        assertThat(drained()).containsExactly(new PartitionMessage.ValueAcks(id(64, 3, MessageId.SHARE), -1));
        assertThat(drained()).isEmpty();
    }

    @Test
    void theMessagesNameExactlyTheValuesThatWereAdded() {
        Random random = new Random(1);
        for (int size = 1; size < 4000; size *= 2) {
            Set<MessageId> added = new HashSet<>();
            for (int i = 0; i < size; i++) {
                int coordinator = random.nextBoolean() ? 0 : SizeLimits.MAX_PARTITIONS - 1;
                MessageId id = id(1 + random.nextInt(300), coordinator, random.nextInt(3));
                added.add(id);
                owed.add(id);
            }

            List<MessageId> named = new ArrayList<>();
            for (PartitionMessage message : drained()) {
                if (message instanceof PartitionMessage.ValueAcks acks) {
                    acks.forEach(named::add);
                } else {
                    named.add(((PartitionMessage.ValueAck) message).id());
                }
            }
            assertThat(named).hasSameSizeAs(added);
            assertThat(new HashSet<>(named).equals(added)).as("%d values", size).isTrue();
        }
    }

    private List<PartitionMessage> drained() {
        Encoder out = new Encoder();
        owed.drain(message -> message.write(out));
        return PartitionMessage.readAll(out.done());
    }

    private static MessageId id(long count, int coordinator, int index) {
        return new MessageId(count * SizeLimits.MAX_PARTITIONS + coordinator, index);
    }
}
