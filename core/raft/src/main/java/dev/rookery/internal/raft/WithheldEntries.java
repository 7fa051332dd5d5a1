package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.EngineListener;
import java.util.function.Predicate;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.jspecify.annotations.Nullable;

/**
 * Hides from one follower's appender the entries that {@link EngineListener#maySendCoveredEntry may not be sent}. The
 * log then seems to have been purged up to the snapshot, so Ratis tells the follower to fetch one. Thread-safe.
 */
final class WithheldEntries {
    private final Predicate<byte[]> maySend;

    /** Only saves work, so threads may race. */
    private volatile long sendableFrom = Long.MAX_VALUE;

    WithheldEntries(Predicate<byte[]> maySend) {
        this.maySend = maySend;
    }

    /** The log as the appender may see it while the follower needs the entries from {@code next} on. */
    RaftLog visiblePart(RaftLog log, long next, @Nullable SnapshotInfo snapshot) {
        if (snapshot == null || !withholds(log, next, snapshot.getIndex())) {
            return log;
        }
        return InterceptingRpcType.overriding(RaftLog.class, log, "getStartIndex", snapshot.getIndex() + 1);
    }

    private boolean withholds(RaftLog log, long next, long lastCovered) {
        try {
            for (long index = next; index <= lastCovered && index < sendableFrom; index++) {
                LogEntryProto entry = log.get(index);
                if (entry == null) {
                    // The entry has been purged, so the follower gets a snapshot anyway.
                    return false;
                } else if (entry.hasStateMachineLogEntry()) {
                    if (!maySend.test(
                            entry.getStateMachineLogEntry().getLogData().toByteArray())) {
                        return true;
                    }
                    sendableFrom = next;
                }
            }
            return false;
        } catch (RaftLogIOException snapshotInstead) {
            return true;
        }
    }
}
