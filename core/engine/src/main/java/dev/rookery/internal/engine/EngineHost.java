package dev.rookery.internal.engine;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The replica, as its engine sees it. The engine calls from threads of its own. */
public interface EngineHost {
    int NO_LEADER = -1;

    /**
     * Hands over the entries decided at one position. Calls never overlap. Positions are positive and rise, perhaps
     * with gaps; every replica of the group gets the same entries at the same position. Blocks while the host is behind.
     */
    void deliver(long position, List<byte[]> entries) throws InterruptedException;

    /**
     * Names the replica that leads, or {@link #NO_LEADER} while this one knows of none, is cut off from a quorum, or is
     * still catching up after its start. A hint only: safety never rests on it. Does not block.
     */
    void leaderChanged(int leader);

    /**
     * Has the host replace its state with a snapshot that replica {@code peer} takes now, because the log that it lacks
     * is gone. The engine delivers nothing until the future completes. It yields the snapshot's position, which is at
     * least {@code minPosition}, and delivery goes on after that. If it fails, the host may have lost its state: the
     * engine must restore again, from any peer, before it delivers.
     */
    CompletableFuture<Long> restore(int peer, long minPosition);

    /** The engine cannot go on, and the replica must stop. Does not block. */
    void failed(Throwable cause);
}
