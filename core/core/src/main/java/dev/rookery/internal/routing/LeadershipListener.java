package dev.rookery.internal.routing;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.placement.ResizeOrder;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.transport.Link;
import org.jspecify.annotations.Nullable;

/**
 * Hears when this replica starts and stops sending its partition's messages to other partitions. For the event loop
 * only.
 */
public interface LeadershipListener {
    LeadershipListener NONE = new LeadershipListener() {};

    /** When messages get a batch of their own. Until then they join any other batch. */
    enum Urgency {
        AT_ONCE,
        /** With the digests, once the leader is idle. Only followers wait for such messages. */
        WHEN_IDLE,
        /** Much later. Such messages only free memory. */
        LAST
    }

    /** Appends to the leader's log. */
    interface LogAppender {
        /**
         * Logs another partition's messages. It may pause reading from their source.
         */
        void append(int from, ByteSlice messages, Urgency urgency, @Nullable Link source);

        /** Logs an entry soon, even an empty one, so that the log's time advances. */
        void tick();

        /** Whether this partition takes exclusive commands now. It does not while they would wait long. */
        boolean admitsExclusive();
    }

    /** This replica has become the leader. */
    default void lead(LogAppender appender) {}

    /** This replica is no longer the leader. */
    default void follow() {}

    /**
     * Takes a connection from the leader of another partition, or of the location oracle. Called only while this
     * replica leads.
     */
    default void join(int from, Connection connection) {}

    /** Takes an operator's order, and the connection on which to say that it has ended. Called only while this replica leads. */
    default void resize(ResizeOrder order, Connection connection) {
        connection.finish(new AdminFrame.ResizeEnded(SinglePartitionRouter.NEEDS_PARTITIONING));
    }

    /**
     * Replaces {@link #lead} in Byzantine mode, where every replica sends all its partition's messages itself. Returns
     * null if there is no other partition.
     */
    default @Nullable ChannelStateView attachByzantineSender(ChannelStateView.MessageSink sink) {
        return null;
    }
}
