package dev.rookery.internal.raft;

import java.util.Arrays;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;

/**
 * Drops a closed segment from Ratis's cache as soon as it has been applied, and sent to every follower. Ratis would keep
 * it until two more have closed, and copying those entries would be most of each pause of the garbage collector. Ratis
 * still evicts the segments that this class passes over. For the thread that applies entries.
 */
final class LogCacheEviction {
    private long evictedIndex = RaftLog.INVALID_LOG_INDEX;

    void applied(RaftServer.Division division, long index) {
        long closedIndex = RatisInternals.evictableIndex(division.getRaftLog());
        if (closedIndex == evictedIndex || closedIndex > index) {
            return;
        }
        long[] nextIndexes = division.getInfo().getFollowerNextIndices();
        if (nextIndexes == null || Arrays.stream(nextIndexes).allMatch(next -> next > closedIndex)) {
            RatisInternals.evictSegmentEndingAt(division.getRaftLog(), closedIndex);
            evictedIndex = closedIndex;
        }
    }
}
