package dev.rookery.internal.raft;

import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIndex;
import org.apache.ratis.util.AwaitToRun;

/** Starts and ends eviction from Ratis's cache of the log. Ratis has no setting or method for either. */
final class RatisLogCache {
    private RatisLogCache() {}

    /**
     * Lets Ratis evict the segments up to the index. Until Ratis next closes a segment, it assumes that no segment
     * after the snapshot is safely on disk, and so caches every segment that it reads. Closed files must hold the log
     * up to the index, and the log must not have been truncated since it was opened.
     */
    static void allowEviction(RaftLog log, long index) {
        RaftLogIndex mark =
                (RaftLogIndex) PrivateFields.get(PrivateFields.get(log, "fileLogWorker"), "safeCacheEvictIndex");
        mark.updateToMax(index, change -> {});
    }

    /**
     * Stops the eviction thread. Call this before the log closes: closing would wait for that thread while holding a
     * lock that the thread needs.
     */
    static void endEviction(RaftLog log) {
        ((AwaitToRun) PrivateFields.get(log, "cacheEviction")).close();
    }
}
