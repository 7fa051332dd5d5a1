package dev.rookery.internal.monitor;

import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.Problems;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The time that a leader stamps on the log, which no single replica's clock decides. The time advances with the
 * monotonic clock, and jumps forward or back only as far as the wall clocks of a majority require.
 */
public final class MajorityClock {
    /** A clock, or the log's time, that is further off than this is wrong. */
    public static final long WRONG_MILLIS = 5000;

    /** Within this distance of the agreed time, the replica's own clock is used, so a service sees its host's time. */
    private static final long CLOSE_MILLIS = 100;

    /** Bounds on a peer's wall clock minus this replica's monotonic clock. The bounds are one round trip apart. */
    record Offset(long least, long most) {}

    private final Environment environment;
    private List<Offset> peers = List.of();
    private int majority = Integer.MAX_VALUE;

    /** The last agreed time minus the monotonic clock at that moment. */
    private @Nullable Long lastOffsetMillis;

    MajorityClock(Environment environment) {
        this.environment = environment;
    }

    /** Records the clock offsets of the peers that answer, and the number of members. */
    void update(List<Offset> answering, int members) {
        peers = answering;
        majority = members / 2 + 1;
    }

    /** Whether the clocks of a majority are known. */
    public boolean hasMajority() {
        return peers.size() + 1 >= majority;
    }

    /**
     * Returns the time to stamp on the next log entry.
     *
     * @param logMillis the log's time. The agreed time goes back from it only if a majority of the clocks is behind it.
     */
    public long nowMillis(long logMillis) {
        long monotonic = environment.loop().monotonicMillis();
        long own = environment.wallMillis();
        if (!hasMajority() && logMillis == 0) {
            return lastOffsetMillis == null ? own : monotonic + lastOffsetMillis;
        }
        long now = lastOffsetMillis == null ? logMillis : Math.max(logMillis, monotonic + lastOffsetMillis);
        if (hasMajority()) {
            long[] least = clocks(own, monotonic, Offset::least);
            long[] most = clocks(own, monotonic, Offset::most);
            now = Math.min(Math.max(now, least[least.length - majority]), most[majority - 1]);
        }
        lastOffsetMillis = now - monotonic;
        return Math.abs(own - now) <= CLOSE_MILLIS ? own : now;
    }

    /** Sets or clears the problem that this replica's clock is wrong. */
    public void check(long logMillis) {
        if (hasMajority()) {
            long error = environment.wallMillis() - nowMillis(logMillis);
            environment
                    .problems()
                    .set(
                            Problems.Kind.CLOCK,
                            Math.abs(error) <= WRONG_MILLIS
                                    ? ""
                                    : "Its clock is over " + WRONG_MILLIS / 1000 + " s "
                                            + (error > 0 ? "ahead of" : "behind")
                                            + " its partition's time, and is ignored; synchronize the clocks.");
        }
    }

    /** Returns this replica's clock and one bound of each peer's clock, in ascending order. */
    private long[] clocks(long own, long monotonic, ToLongFunction<Offset> bound) {
        long[] clocks = new long[peers.size() + 1];
        Arrays.setAll(clocks, i -> i == 0 ? own : monotonic + bound.applyAsLong(peers.get(i - 1)));
        Arrays.sort(clocks);
        return clocks;
    }
}
