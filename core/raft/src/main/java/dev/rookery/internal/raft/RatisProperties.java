package dev.rookery.internal.raft;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.consensus.EngineSettings;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** The Ratis settings that differ from its defaults. By default Ratis already fsyncs an entry before it counts it. */
final class RatisProperties {
    private static final long MIN_SEGMENT_BYTES = 16 << 10;
    private static final long MAX_SEGMENT_BYTES = 8 << 20;

    private RatisProperties() {}

    static RaftProperties of(EngineSettings settings) {
        RaftProperties properties = new RaftProperties();
        RaftConfigKeys.Rpc.setType(properties, new RaftRpcType());
        RaftServerConfigKeys.setStorageDir(
                properties, List.of(requireNonNull(settings.directory()).toFile()));
        time(properties, settings.leaderTimeout().toMillis());
        size(properties, settings);

        // The host takes and fetches snapshots itself.
        Log.Appender.setInstallSnapshotEnabled(properties, false);
        Log.setPurgeGap(properties, 1);
        // A metadata entry for each commit would double the fsyncs.
        Log.setLogMetadataEnabled(properties, false);
        // A follower then adds entries to the log on the thread that has checked them.
        Log.setAppendEntriesComposeEnabled(properties, false);
        return properties;
    }

    /**
     * Restores the normal election timeouts, once the server has begun its short first wait for a leader. Ratis would
     * use the short timeouts for every election until a leader is elected, which over slow links would never happen.
     */
    static void started(RaftProperties properties) {
        // Raise the maximum first, since another thread may read both.
        Rpc.setFirstElectionTimeoutMax(properties, Rpc.timeoutMax(properties));
        Rpc.setFirstElectionTimeoutMin(properties, Rpc.timeoutMin(properties));
    }

    /** The limit on the bytes of entries that a leader has accepted and not yet delivered. */
    static long maxProposedBytes(EngineSettings settings) {
        return 4 * recordBytes(settings) + (4 << 20);
    }

    /** The limit on a peer's request, which has one entry of any size, or several small ones. */
    static int maxRequestBytes(EngineSettings settings) {
        return (int) Math.min(Integer.MAX_VALUE, 2 * (recordBytes(settings) + AppendRequests.MAX_BYTES));
    }

    /** The log is purged a segment at a time. */
    static long segmentBytes(EngineSettings settings) {
        return Math.max(MIN_SEGMENT_BYTES, Math.min(MAX_SEGMENT_BYTES, settings.minLogBytes() / 4));
    }

    private static long recordBytes(EngineSettings settings) {
        return settings.maxEntryBytes() + 1024L;
    }

    private static void time(RaftProperties properties, long timeoutMillis) {
        // A follower sleeps through its timeout before it checks, so noticing a lost leader can take twice that.
        Rpc.setTimeoutMin(properties, millis(timeoutMillis * 2 / 5));
        Rpc.setTimeoutMax(properties, millis(timeoutMillis * 3 / 5));
        Rpc.setFirstElectionTimeoutMin(properties, millis(Math.min(150, timeoutMillis * 2 / 5)));
        Rpc.setFirstElectionTimeoutMax(properties, millis(Math.min(300, timeoutMillis * 3 / 5)));
        Rpc.setRequestTimeout(properties, millis(timeoutMillis));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(timeoutMillis));
        RaftServerConfigKeys.setStagingTimeout(properties, millis(Math.max(10_000, 5 * timeoutMillis)));
        // By default a server closes itself after a pause of a minute.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3650, TimeUnit.DAYS));

        // No proposal is repeated under its call id.
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, TimeDuration.ONE_SECOND);
    }

    private static void size(RaftProperties properties, EngineSettings settings) {
        long recordBytes = recordBytes(settings);
        Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(recordBytes));
        Log.setWriteBufferSize(properties, SizeInBytes.valueOf(recordBytes + 8));
        // The loop must never wait for room in the writer's queue, so its own limits are lower than these.
        Log.setQueueByteLimit(properties, SizeInBytes.valueOf(8 * maxProposedBytes(settings)));
        Log.setQueueElementLimit(properties, 1 << 20);

        Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(segmentBytes(settings)));
        // SegmentFile writes zeros ahead where they help.
        Log.setPreallocatedSize(properties, SizeInBytes.ZERO);
        Log.setSegmentCacheNumMax(properties, 2);
    }

    private static TimeDuration millis(long millis) {
        return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
    }
}
