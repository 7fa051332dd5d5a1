package dev.rookery.internal.consensus;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The replica, as its engine sees it. The engine calls from threads of its own. */
public interface EngineListener {
    int NO_LEADER = -1;

    /**
     * Delivers the entries decided at one position. Calls never overlap. Positions are positive and increase, perhaps
     * with gaps; every replica of the group gets the same entries at the same position. Blocks while the host is
     * behind. The host does not change the arrays.
     *
     * @param term what the engine needs, besides the position, to resume from a snapshot taken here
     */
    void deliver(long position, long term, List<byte[]> entries) throws InterruptedException;

    /**
     * As {@link #deliver}, but does not block, so an engine may call it on the thread that has its sockets. Returns
     * false if the host has not taken the entries.
     */
    default boolean tryDeliver(long position, long term, List<byte[]> entries) {
        return false;
    }

    /**
     * Names the leader, or {@link #NO_LEADER} while this replica knows no leader, is cut off from a quorum, or is still
     * catching up after its start. This is only a hint: safety never depends on it. Does not block.
     */
    void leaderChanged(int leader);

    /**
     * Asks the host to replace its state with a snapshot from replica {@code peer}, because the entries that it lacks
     * have been discarded. The engine delivers nothing until the future completes. The snapshot is at {@code
     * minPosition} or later, and delivery resumes after it. The host of a {@link DurableEngine} has the snapshot on
     * disk by then. If the future fails, the host's state is unchanged.
     */
    CompletableFuture<LogPosition> restore(int peer, long minPosition);

    /** A {@link DurableEngine} reports the group's members at its start and after each change. Does not block. */
    void membersChanged(GroupConfiguration configuration);

    /**
     * Reports in a sentence why the engine does not work properly; the empty string clears the report. Does not block.
     */
    default void problemChanged(String problem) {}

    /**
     * Reports in a sentence what this replica waits for before it can be a member; the empty string clears the report.
     * The host shows the report only if the wait lasts. Does not block.
     */
    default void joinBlockerChanged(String obstacle) {}

    /**
     * Reports in a clause why the engine has no link to that replica; the empty string clears the report. Does not
     * block.
     */
    default void linkChanged(int replica, String failure) {}

    /**
     * A {@link DurableEngine} reports that it has waited for its disk for a leader timeout or more, or that the wait is
     * over. The engine gives up the leadership by itself. Does not block.
     */
    default void diskStallChanged(boolean stalled) {}

    /**
     * Whether a {@link DurableEngine} may send a follower this entry, which the latest snapshot covers. If not, the
     * follower fetches a snapshot. Once an entry may be sent, so may all later ones. Does not block.
     */
    default boolean maySendCoveredEntry(byte[] entry) {
        return true;
    }

    /** The engine cannot go on, and the replica must stop. Does not block. */
    void failed(Throwable cause);
}
