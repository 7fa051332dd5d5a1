package dev.rookery.internal.consensus;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The replica, as its engine sees it. The engine calls from threads of its own. */
public interface EngineListener {
    int NO_LEADER = -1;

    /**
     * Hands over the entries decided at one position. Calls never overlap. Positions are positive and rise, perhaps
     * with gaps; every replica of the group gets the same entries at the same position. Blocks while the host is behind.
     *
     * @param term what the engine needs besides the position to go on from a snapshot made here
     */
    void deliver(long position, long term, List<byte[]> entries) throws InterruptedException;

    /**
     * Names the replica that leads, or {@link #NO_LEADER} while this one knows of none, is cut off from a quorum, or is
     * still catching up after its start. A hint only: safety never rests on it. Does not block.
     */
    void leaderChanged(int leader);

    /**
     * Has the host replace its state with a snapshot from replica {@code peer}, because the log that it lacks is gone. The
     * engine delivers nothing until the future completes. The snapshot stands at {@code minPosition} or later, and
     * delivery goes on after it. The host of a {@link DurableEngine} has it on disk by then. If it fails, the host is as
     * it was.
     */
    CompletableFuture<LogPosition> restore(int peer, long minPosition);

    /** A {@link DurableEngine} says who is in the group: at its start, and at each change. Does not block. */
    void membersChanged(GroupConfiguration configuration);

    /** Says in a sentence what keeps the engine from working as it should, or with the empty text that nothing does. Does not block. */
    default void problemChanged(String problem) {}

    /**
     * Says in a sentence what this replica waits for before it can be a member, or with the empty text that it waits for nothing.
     * The host reports it only if the wait lasts. Does not block.
     */
    default void obstacleChanged(String obstacle) {}

    /** Says in a clause why the engine has no link to that replica, or with the empty text that it misses none. Does not block. */
    default void linkChanged(int replica, String failure) {}

    /**
     * A {@link DurableEngine} says that it has been waiting for its disk for a leader timeout or more, or that it no longer is. It gives up the
     * leadership by itself. Does not block.
     */
    default void diskStallChanged(boolean stalled) {}

    /** The engine cannot go on, and the replica must stop. Does not block. */
    void failed(Throwable cause);
}
