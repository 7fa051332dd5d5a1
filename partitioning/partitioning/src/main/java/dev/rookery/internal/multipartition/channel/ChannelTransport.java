package dev.rookery.internal.multipartition.channel;

import dev.rookery.internal.multipartition.message.PartitionMessage;

/** Takes a {@link ReliableChannel}'s messages and acknowledgements to the other partition. */
public interface ChannelTransport {
    /** The channel has kept messages from before. */
    default void connect() {}

    void carry(PartitionMessage message);

    void acknowledgeUpTo(long number);

    void acknowledge(PartitionMessage.MessageId subject);

    void refused(String reason);

    default void close() {}
}
