package dev.rookery.internal.raft;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.metrics.SegmentedRaftLogMetrics;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIndex;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.RaftStorageMetadataFile;
import org.apache.ratis.util.AwaitForSignal;
import org.apache.ratis.util.AwaitToRun;

/** Every use of Ratis's private fields and methods, where it has no setting or interface for what the engine needs. */
final class RatisInternals {
    private static final String SERVER = "org.apache.ratis.server.impl.";
    private static final String LOG = "org.apache.ratis.server.raftlog.segmented.";
    private static final String STORAGE = "org.apache.ratis.server.storage.";

    private static final Field SERVER_EXECUTOR = field(SERVER + "RaftServerImpl", "serverExecutor");
    private static final Field SERVER_STATE = field(SERVER + "RaftServerImpl", "state");
    private static final Method FORGET_CONFIGURATIONS = method(SERVER + "ServerState", "truncate", long.class);
    private static final Field UPDATER = field(SERVER + "ServerState", "stateMachineUpdater");
    private static final Field UPDATER_SIGNAL = field(SERVER + "StateMachineUpdater", "awaitForSignal");
    private static final Method IS_RUNNING = method(SERVER + "LeaderStateImpl", "isRunning");
    private static final Method UPDATE_COMMIT = method(SERVER + "LeaderStateImpl", "updateCommit");
    private static final Field EVICTION = field(LOG + "SegmentedRaftLog", "cacheEviction");
    private static final Field WRITER = field(LOG + "SegmentedRaftLog", "fileLogWorker");
    private static final Field EVICTABLE_INDEX = field(LOG + "SegmentedRaftLogWorker", "safeCacheEvictIndex");
    private static final Field CACHE = field(LOG + "SegmentedRaftLog", "cache");
    private static final Method SEGMENT = method(LOG + "SegmentedRaftLogCache", "getSegment", long.class);
    private static final Method IS_OPEN = method(LOG + "LogSegment", "isOpen");
    private static final Method END_INDEX = method(LOG + "LogSegment", "getEndIndex");
    private static final Method EVICT = method(LOG + "LogSegment", "evictCache");
    private static final Field FLUSH_LISTENER = field(LOG + "SegmentedRaftLogWorker", "submitUpdateCommitEvent");
    private static final Field SEGMENT_STREAM = field(LOG + "SegmentedRaftLogWorker", "out");
    private static final Field WRITER_METRICS = field(LOG + "SegmentedRaftLogWorker", "raftLogMetrics");
    private static final Field VOTE_FILE = field(STORAGE + "RaftStorageImpl", "metaFile");
    private static final Field VOTE_FILE_REFERENCE = field(STORAGE + "RaftStorageImpl$MetaFile", "ref");

    private RatisInternals() {}

    /** Makes Ratis read and store its term and vote through that object. */
    @SuppressWarnings("unchecked") // Ratis uses what the reference holds only by this interface.
    static void setVoteFile(RaftStorage storage, RaftStorageMetadataFile file) {
        ((AtomicReference<RaftStorageMetadataFile>) get(VOTE_FILE_REFERENCE, get(VOTE_FILE, storage))).set(file);
    }

    /** The stream to the open segment, which is new for each segment. For the log's writer. */
    static SegmentedRaftLogOutputStream segmentStream(RaftLog log) {
        return (SegmentedRaftLogOutputStream) get(SEGMENT_STREAM, get(WRITER, log));
    }

    static void setSegmentStream(RaftLog log, SegmentedRaftLogOutputStream stream) {
        set(SEGMENT_STREAM, get(WRITER, log), stream);
    }

    /**
     * Has the log's writer run the action before each entry. Its count of entries is the only call that it makes there.
     */
    static void beforeEachWrite(RaftServer.Division division, Runnable action) {
        set(WRITER_METRICS, get(WRITER, division.getRaftLog()), new SegmentedRaftLogMetrics(division.getMemberId()) {
            @Override
            public void onRaftLogAppendEntry() {
                action.run();
            }
        });
    }

    /**
     * Lets Ratis evict the segments up to the index from its cache. Until Ratis next closes a segment, it assumes that
     * no segment after the snapshot is safely on disk, and so caches every segment that it reads. Closed files must
     * hold the log up to the index, and the log must not have been truncated since it was opened.
     */
    static void allowEviction(RaftLog log, long index) {
        ((RaftLogIndex) get(EVICTABLE_INDEX, get(WRITER, log))).updateToMax(index, change -> {});
    }

    /** The index up to which closed files hold the log. */
    static long evictableIndex(RaftLog log) {
        return ((RaftLogIndex) get(EVICTABLE_INDEX, get(WRITER, log))).get();
    }

    /** Drops the cached entries of the closed segment that ends at the {@link #evictableIndex}, if there is one. */
    static void evictSegmentEndingAt(RaftLog log, long index) {
        try {
            Object segment = SEGMENT.invoke(get(CACHE, log), index);
            if (segment != null && !(Boolean) IS_OPEN.invoke(segment) && (Long) END_INDEX.invoke(segment) == index) {
                EVICT.invoke(segment);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Ratis could not evict a segment.", e);
        }
    }

    /**
     * Stops the eviction thread. Call this before the log closes: closing would wait for that thread while holding a
     * lock that the thread needs.
     */
    static void endEviction(RaftLog log) {
        ((AwaitToRun) get(EVICTION, log)).close();
    }

    /** What the log's writer runs after each fsync. */
    static Runnable flushListener(RaftLog log) {
        return (Runnable) get(FLUSH_LISTENER, get(WRITER, log));
    }

    static void setFlushListener(RaftLog log, Runnable listener) {
        set(FLUSH_LISTENER, get(WRITER, log), listener);
    }

    static void wrapServerExecutor(RaftServer.Division division, UnaryOperator<ExecutorService> wrapper) {
        set(SERVER_EXECUTOR, division, wrapper.apply((ExecutorService) get(SERVER_EXECUTOR, division)));
    }

    /** Replaces the signal on which the thread that applies entries waits for a commit. */
    static void setUpdaterSignal(RaftServer.Division division, AwaitForSignal signal) {
        Object updater = requireNonNull(((Supplier<?>) get(UPDATER, get(SERVER_STATE, division))).get());
        AwaitForSignal replaced = (AwaitForSignal) get(UPDATER_SIGNAL, updater);
        set(UPDATER_SIGNAL, updater, signal);
        replaced.signal();
    }

    /**
     * Has Ratis compute the commit index on this thread, which holds the server's lock. Returns false if that leader's
     * term is over.
     */
    static boolean updateCommit(LeaderState leader) {
        try {
            boolean running = (Boolean) IS_RUNNING.invoke(leader);
            if (running) {
                UPDATE_COMMIT.invoke(leader);
            }
            return running;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Ratis could not compute the commit index.", e);
        }
    }

    /** Drops the configurations of the entries from that index on, which truncating the log does not do. */
    static void forgetConfigurations(RaftServer.Division division, long index) {
        try {
            FORGET_CONFIGURATIONS.invoke(get(SERVER_STATE, division), index);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Ratis could not drop a configuration.", e);
        }
    }

    private static Object get(Field field, Object owner) {
        try {
            return requireNonNull(field.get(owner));
        } catch (IllegalAccessException e) {
            throw unsupported(field.toString(), e);
        }
    }

    private static void set(Field field, Object owner, Object value) {
        try {
            field.set(owner, value);
        } catch (IllegalAccessException e) {
            throw unsupported(field.toString(), e);
        }
    }

    private static Field field(String owner, String name) {
        try {
            Field field = Class.forName(owner).getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (ReflectiveOperationException e) {
            throw unsupported(owner + "." + name, e);
        }
    }

    private static Method method(String owner, String name, Class<?>... parameters) {
        try {
            Method method = Class.forName(owner).getDeclaredMethod(name, parameters);
            method.setAccessible(true);
            return method;
        } catch (ReflectiveOperationException e) {
            throw unsupported(owner + "." + name, e);
        }
    }

    private static IllegalStateException unsupported(String member, Exception cause) {
        return new IllegalStateException("This version of Ratis is not supported: it lacks " + member, cause);
    }
}
