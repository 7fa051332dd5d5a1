package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LogRetention;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.server.DivisionInfo;

/** Finds the part of the log that a {@link LogRetention} keeps from a purge. */
final class RetainedLog {
    /** A follower that fetches a snapshot answers late, so it counts as up for this many leader timeouts. */
    private static final int SILENT_TIMEOUTS = 5;

    private RetainedLog() {}

    /** The index of the first entry to keep. */
    static long firstIndex(EngineSettings settings, DivisionInfo division, LogRetention retention) {
        if (retention.equals(LogRetention.NONE)) {
            return Long.MAX_VALUE;
        }
        try {
            return firstIndex(
                    LogSegments.sizes(LogFiles.of(settings).current()),
                    neededByFollowers(
                            division, SILENT_TIMEOUTS * settings.leaderTimeout().toMillis()),
                    retention);
        } catch (IOException renamedMeanwhile) {
            // The next purge makes up for this one.
            return 0;
        }
    }

    /** @param segmentBytes each segment's size, by the index of its first entry */
    static long firstIndex(NavigableMap<Long, Long> segmentBytes, long neededByFollowers, LogRetention retention) {
        long first = Long.MAX_VALUE;
        long keptBytes = 0;
        for (Map.Entry<Long, Long> segment : segmentBytes.descendingMap().entrySet()) {
            boolean needed = neededByFollowers < first && keptBytes < retention.maxBytes();
            if (keptBytes >= retention.minBytes() && !needed) {
                break;
            }
            first = segment.getKey();
            keptBytes += segment.getValue();
        }
        return first;
    }

    private static long neededByFollowers(DivisionInfo division, long maxSilentMillis) {
        List<ServerRpcProto> followers =
                division.getRoleInfoProto().getLeaderInfo().getFollowerInfoList();
        long[] matched = division.getFollowerMatchIndices();
        long needed = Long.MAX_VALUE;
        for (int i = 0; matched != null && i < Math.min(matched.length, followers.size()); i++) {
            if (followers.get(i).getLastRpcElapsedTimeMs() <= maxSilentMillis) {
                needed = Math.min(needed, matched[i]);
            }
        }
        return needed;
    }
}
