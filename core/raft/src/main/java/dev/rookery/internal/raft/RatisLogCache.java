package dev.rookery.internal.raft;

import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIndex;
import org.apache.ratis.util.AwaitToRun;

/** Starts and ends eviction from Ratis's cache of the log. Ratis has no setting or method for either. */
final class RatisLogCache {
    private RatisLogCache() {}

    /**
     * Until Ratis next closes a segment, it takes none after the snapshot to be safely on disk, and so keeps every one that
     * it reads. Closed files must hold the log up to the index, and nobody may have cut it back since it was opened.
     */
    static void allowEviction(RaftLog log, long index) {
        RaftLogIndex mark =
                (RaftLogIndex) PrivateFields.get(PrivateFields.get(log, "fileLogWorker"), "safeCacheEvictIndex");
        mark.updateToMax(index, change -> {});
    }

    /** Before the log closes, which would wait for the evicting thread while it holds a lock that this thread needs. */
    static void endEviction(RaftLog log) {
        ((AwaitToRun) PrivateFields.get(log, "cacheEviction")).close();
    }
}
