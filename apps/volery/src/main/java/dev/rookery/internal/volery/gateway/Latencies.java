package dev.rookery.internal.volery.gateway;

import java.util.concurrent.TimeUnit;

/** The times that calls took, from their arrival to their replies. All figures are 0 before the first call. */
final class Latencies {
    long count;

    /** Not a long, which a busy gateway would overflow within days. */
    double totalNanos;

    private long minNanos = Long.MAX_VALUE;
    private long maxNanos;
    private long lastNanos;

    void add(long nanos) {
        count++;
        totalNanos += nanos;
        minNanos = Math.min(minNanos, nanos);
        maxNanos = Math.max(maxNanos, nanos);
        lastNanos = nanos;
    }

    long minMillis() {
        return count == 0 ? 0 : TimeUnit.NANOSECONDS.toMillis(minNanos);
    }

    double averageMillis() {
        return count == 0 ? 0 : totalNanos / 1e6 / count;
    }

    /** Rounded up, so that it is not below the average. */
    long maxMillis() {
        return (long) Math.ceil(maxNanos / 1e6);
    }

    long lastMillis() {
        return TimeUnit.NANOSECONDS.toMillis(lastNanos);
    }
}
