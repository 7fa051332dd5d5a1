package dev.rookery.internal.monitor;

import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.Problems;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The time that a leader stamps on the log, which no single replica's clock decides. It runs with the monotonic clock, and moves
 * forward or back only as far as the wall clocks of a majority require.
 */
public final class MajorityClock {
    /** A clock, or the log's time, that is further off than this is wrong. */
    public static final long WRONG_MILLIS = 5000;

    /** Within this, the replica's own clock is used, so that a service sees the time of its host. */
    private static final long CLOSE_MILLIS = 100;

    /** Bounds on a peer's wall clock, less this replica's monotonic clock. They are a round trip apart. */
    record Offset(long least, long most) {}

    private final Environment environment;
    private List<Offset> peers = List.of();
    private int majority = Integer.MAX_VALUE;

    /** The last result, less the monotonic clock then. */
    private @Nullable Long carried;

    MajorityClock(Environment environment) {
        this.environment = environment;
    }

    /** Takes the clocks of the peers that answer, out of that many members. */
    void update(List<Offset> answering, int members) {
        peers = answering;
        majority = members / 2 + 1;
    }

    /** Whether it knows the clocks of a majority. */
    public boolean hasMajority() {
        return peers.size() + 1 >= majority;
    }

    /** @param logMillis the log's time, which it falls behind only if a majority says that it is too late */
    public long nowMillis(long logMillis) {
        long monotonic = environment.loop().monotonicMillis();
        long own = environment.wallMillis();
        if (!hasMajority() && logMillis == 0) {
            return carried == null ? own : monotonic + carried;
        }
        long now = carried == null ? logMillis : Math.max(logMillis, monotonic + carried);
        if (hasMajority()) {
            long[] least = clocks(own, monotonic, Offset::least);
            long[] most = clocks(own, monotonic, Offset::most);
            now = Math.min(Math.max(now, least[least.length - majority]), most[majority - 1]);
        }
        carried = now - monotonic;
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

    /** In rising order. */
    private long[] clocks(long own, long monotonic, ToLongFunction<Offset> bound) {
        long[] clocks = new long[peers.size() + 1];
        Arrays.setAll(clocks, i -> i == 0 ? own : monotonic + bound.applyAsLong(peers.get(i - 1)));
        Arrays.sort(clocks);
        return clocks;
    }
}
