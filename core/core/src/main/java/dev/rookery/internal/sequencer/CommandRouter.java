package dev.rookery.internal.sequencer;

import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.dispatch.AbortTable;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.protocol.Failure;
import dev.rookery.internal.replica.ByzantineFrontEnd;
import dev.rookery.internal.replica.Reconciler;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.transport.Link;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A partition's dealings with the others: it stands between the sequencer and the dispatcher. For the loop only. */
public interface CommandRouter {
    /** What a cluster needs that has several partitions, or may come to. Found with {@link ServiceLoader}. */
    interface Provider {
        CommandRouter start(Site site);

        /** The service that the location oracle's replicas run. */
        StateMachine newOracle();

        /** For one of those, in a cluster that runs that service. */
        CommandRouter startOracle(Site site, StateMachine service);

        /** For a recovery, whose partitions all run in that environment. */
        Reconciler newReconciler(Environment environment);
    }

    /** A leader's way into its log. */
    interface LogAppender {
        /** Logs another partition's messages, at once or with whatever comes soon. It may pause their source. */
        void append(int from, ByteSlice messages, boolean atOnce, @Nullable Link source);

        /** Logs an entry soon, even an empty one, so that the log's time moves. */
        void tick();
    }

    /** Takes one message for another partition. */
    interface MessageSink {
        void say(int partition, ByteSlice message, boolean atOnce);
    }

    /** What a {@link ByzantineFrontEnd} must know of the messages between partitions. It changes nothing. */
    interface ChannelStateView {
        /** The messages for that partition that it has not acknowledged. */
        Stream<ByteSlice> kept(int partition);

        /** The number of the last that was accepted from that partition. */
        long accepted(int partition);

        /** 0 for a message that needs no other before it. */
        long numberOf(ByteSlice message);

        /** Whether it acknowledges a value. */
        boolean isReceipt(ByteSlice message);
    }

    /** Takes a client's new command. Now or later, it hands the command to the dispatcher or answers the slot. */
    void sequence(Invocation invocation, ReplySlot slot);

    /** A job's outcome and events have left. */
    default void retired(CommandTask task) {}

    /** The sequencer has come to an entry. The time never goes back. */
    default void advance(long logMillis) {}

    /** Whether so many commands wait for other partitions that no more should. */
    default boolean isCrowded() {
        return false;
    }

    /** Whether a command of that session would now have to wait behind one of those. */
    default boolean wouldWait(Footprint footprint, long session) {
        return false;
    }

    /** Whether commands that have not run hold so many bytes from the log that reading on should wait for them. */
    default boolean isLaden() {
        return false;
    }

    /** Whether the command with that {@linkplain CommandTask#id id} waits for its place. */
    default boolean isUnplaced(long command) {
        return false;
    }

    /** Whether that partition's sequencer has ever sent this one a message. */
    default boolean hasHeardFrom(int partition) {
        return false;
    }

    /** Sends a vote of the {@link AbortTable}'s, which the other side passes to {@link AbortTable#voted}. */
    default void sendAbortVote(int partition, long command, @Nullable Failure failure) {}

    /** How many commands wait for their place. */
    default int unplaced() {
        return 0;
    }

    /** How many messages wait for their acknowledgement. */
    default int unacknowledged() {
        return 0;
    }

    /** The sequencer has come to messages from another partition. */
    default void logged(int from, ByteSlice messages) {}

    /** This replica now leads, and so speaks for its partition. */
    default void lead(LogAppender appender) {}

    default void follow() {}

    /** In place of {@link #lead}: this replica says all that its partition does, from now on. Null if there is no other partition. */
    default @Nullable ChannelStateView testify(MessageSink sink) {
        return null;
    }

    /** Takes a connection from the leader of another partition, or of the location oracle. Only while leading. */
    default void join(int from, Connection connection) {}

    /** Begins a cut. The result is asked once, when every command handed over before the cut has been released. */
    default Supplier<List<ByteSlice>> cut() {
        return List::of;
    }

    /** Takes back one record of a cut, in order, after the sessions have been loaded. */
    default void load(Decoder record) {}
}
