package dev.rookery.internal.multipartition.channel;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import java.util.List;

/** Carries a {@link ReliableChannel}'s messages and acknowledgements to the other partition. */
public interface ChannelTransport {
    /** Called when the transport is given to a channel that already has unacknowledged messages. */
    default void connect() {}

    void send(PartitionMessage message);

    void acknowledgeUpTo(long number);

    void acknowledge(PartitionMessage.MessageId id);

    void refused(String reason);

    default void close() {}

    /** The messages in a log record from the other partition. */
    default List<PartitionMessage> decode(ByteSlice logged) {
        return PartitionMessage.readAll(logged);
    }
}
