package dev.rookery.internal.raft;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIndex;

/**
 * Keeps a restart from filling the heap with the log. Until Ratis next closes a segment, it takes none after the snapshot
 * to be safely on disk, and so caches every one that it reads. It has no setting or method for that mark.
 */
final class LogCache {
    private LogCache() {}

    /** Closed files must hold the log up to the index, and nobody may have cut it back since it was opened. */
    static void allowEviction(RaftLog log, long index) throws ReflectiveOperationException {
        RaftLogIndex mark = (RaftLogIndex) field(field(log, "fileLogWorker"), "safeCacheEvictIndex");
        mark.updateToMax(index, change -> {});
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return requireNonNull(field.get(owner));
    }
}
