package dev.rookery.benchmarks.recovery;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** How many answers came in each millisecond. Queries select their time as a set of milliseconds. Thread-safe. */
final class ThroughputTimeline {
    private final AtomicIntegerArray counts;

    ThroughputTimeline(int millis) {
        counts = new AtomicIntegerArray(millis);
    }

    void add(int millis) {
        if (millis < counts.length()) {
            counts.incrementAndGet(millis);
        }
    }

    static BitSet span(int fromMillis, int toMillis) {
        BitSet span = new BitSet();
        span.set(fromMillis, toMillis);
        return span;
    }

    double perSecond(BitSet when) {
        return when.stream().mapToLong(counts::get).sum() * 1e3 / when.cardinality();
    }

    /** The longest time between two answers, among the gaps that overlap the set. */
    int longestStallMillis(BitSet when) {
        int longest = 0;
        int last = 0;
        boolean touches = false;
        // A stall counts in full, also where it reaches beyond the set.
        for (int millis = 0; millis < counts.length() && (touches || millis < when.length()); millis++) {
            touches |= when.get(millis);
            if (counts.get(millis) > 0) {
                longest = touches ? Math.max(longest, millis - last) : longest;
                last = millis;
                touches = false;
            }
        }
        if (touches) {
            throw new BenchmarkFailedException("The answers stopped for good.");
        }
        return longest;
    }
}
