package dev.rookery.internal.raft;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;

/**
 * Measures how long Ratis has been waiting for its disk, which its heartbeats do not show. Ratis waits in three places:
 * the log's writer fsyncs entries, the vote file is written under the server's lock, and the thread that applies
 * entries reads old segments and writes the configuration file.
 *
 * <p>One thread calls {@link #probe}, which can hang with the disk. Another thread calls {@link #tick}, which cannot.
 * Any thread may call the queries.
 */
final class DiskMonitor {
    /** A longer gap between two ticks is a pause of the whole process, and says nothing about the disk. */
    private static final long MAX_TICK_NANOS = Duration.ofMillis(100).toNanos();

    /** Measures how long pending work has gone without a change in its progress counter. */
    private static final class Progress {
        private final long limitNanos;
        private long done;
        private volatile long waitNanos;

        Progress(Duration limit) {
            this.limitNanos = limit.toNanos();
        }

        double shareOfLimit() {
            return (double) waitNanos / limitNanos;
        }

        void update(long doneNow, boolean pending, long elapsedNanos) {
            long waitedNanos = waitNanos;
            waitNanos = pending && doneNow == done ? waitedNanos + elapsedNanos : 0;
            done = doneNow;
        }
    }

    private final RaftServer.Division division;
    private final RaftLog log;
    private final BooleanSupplier waitsForHost;
    private final long timeoutNanos;
    private final Progress syncing;
    private final Progress locking;
    private final Progress delivering;
    private final AtomicLong probes = new AtomicLong();
    private volatile long appendedIndex = RaftLog.INVALID_LOG_INDEX;
    private long tickedNanos = System.nanoTime();
    private volatile long slowUntilNanos = tickedNanos;

    /** {@code waitsForHost} tells whether the host, rather than the disk, is delaying the delivery of entries. */
    DiskMonitor(RaftServer.Division division, BooleanSupplier waitsForHost, Duration leaderTimeout) {
        this.division = division;
        this.log = division.getRaftLog();
        this.waitsForHost = waitsForHost;
        this.timeoutNanos = leaderTimeout.toNanos();
        this.syncing = new Progress(leaderTimeout);
        // Delivery and locking also wait for a processor, which takes long on a busy machine while classes are loaded.
        this.delivering = new Progress(leaderTimeout.multipliedBy(2));
        this.locking = new Progress(leaderTimeout.multipliedBy(4));
    }

    /** Takes the locks that Ratis holds while it waits for the disk. */
    void probe() {
        synchronized (division) {
            probes.incrementAndGet();
        }
        try {
            appendedIndex = log.getNextIndex() - 1;
        } catch (IllegalStateException closed) {
            appendedIndex = RaftLog.INVALID_LOG_INDEX;
        }
    }

    void tick() {
        long nowNanos = System.nanoTime();
        long elapsedNanos = Math.min(nowNanos - tickedNanos, MAX_TICK_NANOS);
        tickedNanos = nowNanos;
        long synced = log.getFlushIndex();
        long delivered = division.getInfo().getLastAppliedIndex();
        syncing.update(synced, synced < appendedIndex, elapsedNanos);
        locking.update(probes.get(), true, elapsedNanos);
        delivering.update(
                delivered, delivered < log.getLastCommittedIndex() && !waitsForHost.getAsBoolean(), elapsedNanos);
        if (shareOfLimit() >= 0.5) {
            slowUntilNanos = nowNanos + timeoutNanos;
        }
    }

    /** Whether one of the waits has reached its limit. */
    boolean isStalled() {
        return shareOfLimit() >= 1;
    }

    /**
     * Whether a wait has reached half its limit at some time in the last leader timeout. Such a replica does not take
     * over as leader, or the leadership would keep rotating in a group in which all disks are slow.
     */
    boolean isSlow() {
        return System.nanoTime() - slowUntilNanos < 0;
    }

    private double shareOfLimit() {
        return Math.max(syncing.shareOfLimit(), Math.max(locking.shareOfLimit(), delivering.shareOfLimit()));
    }
}
