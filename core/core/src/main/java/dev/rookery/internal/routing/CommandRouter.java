package dev.rookery.internal.routing;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.session.ReplySlot;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each logged command gets its sequence number. It stands between the sequencer and the dispatcher. For
 * the event loop only.
 */
public interface CommandRouter {
    /**
     * Takes a client's new command. Now or later, the router hands the command to the dispatcher or answers the reply
     * slot.
     */
    void sequence(Invocation invocation, ReplySlot slot);

    /** Whether the session's command with this number is the next call of a series that is being staged. */
    default boolean stagesNext(long session, long number) {
        return false;
    }

    /** The sequencer has reached a log entry with this time. The time never goes back. */
    default void advance(long logMillis) {}

    /** The sequencer has reached messages from another partition. */
    default void logged(int from, ByteSlice messages) {}

    /** A task's outcome and events have been sent. */
    default void retired(CommandTask task) {}

    /** Whether the command with that {@linkplain CommandTask#id id} still waits for its sequence number. */
    default boolean isUnsequenced(long command) {
        return false;
    }

    /** Whether the log has ever held a message from that partition's sequencer. */
    default boolean hasHeardFrom(int partition) {
        return false;
    }

    /** Sends a vote of the {@link AbortTable}, which the other partition passes to {@link AbortTable#voted}. */
    default void sendAbortVote(int partition, long command, @Nullable Failure failure) {}

    /** Whether this router can sequence commands of that type. A leader logs the others as unknown. Any thread may call. */
    default boolean knows(String type) {
        return true;
    }
}
