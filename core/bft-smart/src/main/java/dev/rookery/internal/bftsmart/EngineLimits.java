package dev.rookery.internal.bftsmart;

import dev.rookery.internal.consensus.EngineSettings;
import java.time.Duration;

/**
 * The bounds on an engine's memory and time. A byte bound admits one more item while it is not reached.
 *
 * @param logBytes for recent decisions, delivered or not
 * @param queueBytes for each peer's outgoing messages, for waiting proposals, and for proposals that came early
 * @param frameBytes for one message; the largest is a leader change's, with an entry from each replica of a quorum
 * @param tick the time between heartbeats
 */
record EngineLimits(long logBytes, long queueBytes, int frameBytes, Duration tick) {
    static final int TICKS_PER_TIMEOUT = 10;

    private static final long MIB = 1 << 20;
    static final long OVERHEAD_BYTES = 128;

    static EngineLimits of(EngineSettings settings) {
        long entryBytes = settings.maxEntryBytes();
        long frameBytes = (settings.initialMembers().size() / 2 + 1) * (entryBytes + 4096);
        long tickMillis = Math.max(1, settings.leaderTimeout().toMillis() / TICKS_PER_TIMEOUT);
        return new EngineLimits(
                Math.max(32 * MIB, 4 * entryBytes),
                8 * MIB,
                (int) Math.min(frameBytes, Integer.MAX_VALUE - OVERHEAD_BYTES),
                Duration.ofMillis(tickMillis));
    }

    /**
     * What an array counts against a bound. The overhead makes a bound on bytes also a bound on the number of items.
     */
    static long weight(byte[] bytes) {
        return bytes.length + OVERHEAD_BYTES;
    }

    int ticksIn(Duration time) {
        return (int) Math.max(1, time.dividedBy(tick));
    }
}
