package dev.rookery.internal.routing;

import dev.rookery.internal.bytes.ByteSlice;
import java.util.stream.Stream;

/** A read-only view of the channels between partitions, for Byzantine mode. */
public interface ChannelStateView {
    /** Takes one message for another partition. */
    interface MessageSink {
        void send(int partition, ByteSlice message, boolean atOnce);
    }

    /** The messages for that partition which it has not acknowledged. */
    Stream<ByteSlice> unacknowledged(int partition);

    /** The number of the last message that was accepted from that partition. */
    long accepted(int partition);

    /** The message's number in its channel, or 0 if it may be accepted in any order. */
    long numberOf(ByteSlice message);

    /** Whether the message acknowledges a value. */
    boolean isValueAck(ByteSlice message);
}
