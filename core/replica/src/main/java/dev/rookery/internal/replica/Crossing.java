package dev.rookery.internal.replica;

import dev.rookery.StateMachine;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Invocation;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Failure;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A partition's dealings with the others: it stands between the sequencer and the dispatcher. For the loop only. */
public interface Crossing {
    /** What a cluster needs that has several partitions, or may come to. Found with {@link ServiceLoader}. */
    interface Provider {
        Crossing start(Site site);

        /** The service that the location oracle's replicas run. */
        StateMachine newOracle();

        /** For one of those, in a cluster that runs that service. */
        Crossing startOracle(Site site, StateMachine service);

        /** For a recovery, whose partitions all run in that environment. */
        Reconciler newReconciler(Environment environment);
    }

    /** A leader's way into its log. */
    interface Journal {
        /** Logs another partition's messages, at once or with whatever comes soon. It may pause their source. */
        void append(int from, Bytes messages, boolean atOnce, @Nullable Link source);

        /** Logs an entry soon, even an empty one, so that the log's time moves. */
        void tick();
    }

    /** Takes one message for another partition. */
    interface Voice {
        void say(int partition, Bytes message, boolean atOnce);
    }

    /** What a {@link Warden} must know of the messages between partitions. It changes nothing. */
    interface Testimony {
        /** The messages for that partition that it has not acknowledged. */
        Stream<Bytes> kept(int partition);

        /** The number of the last that was accepted from that partition. */
        long accepted(int partition);

        /** 0 for a message that needs no other before it. */
        long numberOf(Bytes message);

        /** Whether it acknowledges a value. */
        boolean isReceipt(Bytes message);
    }

    /** Takes a client's new command. Now or later, it hands the command to the dispatcher or answers the slot. */
    void sequence(Invocation invocation, Slot slot);

    /** A job's outcome and events have left. */
    default void retired(Job job) {}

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

    /** Whether the command with that {@linkplain Job#id id} waits for its place. */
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
    default void logged(int from, Bytes messages) {}

    /** This replica now leads, and so speaks for its partition. */
    default void lead(Journal journal) {}

    default void follow() {}

    /** In place of {@link #lead}: this replica says all that its partition does, from now on. Null if there is no other partition. */
    default @Nullable Testimony testify(Voice voice) {
        return null;
    }

    /** Takes a connection from the leader of another partition, or of the location oracle. Only while leading. */
    default void join(int from, Connection connection) {}

    /** Begins a cut. The result is asked once, when every command handed over before the cut has been released. */
    default Supplier<List<Bytes>> cut() {
        return List::of;
    }

    /** Takes back one record of a cut, in order, after the sessions have been loaded. */
    default void load(Decoder record) {}
}
