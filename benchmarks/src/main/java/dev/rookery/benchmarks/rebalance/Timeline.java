package dev.rookery.benchmarks.rebalance;

import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Plot;
import java.util.Arrays;
import java.util.BitSet;
import java.util.OptionalDouble;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * How one turn went.
 *
 * @param rates the commands/s of each whole interval in which commands were still being submitted
 * @param switching the intervals that a switch touched
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared or changed.
record Timeline(double commandsPerSecond, double[] rates, BitSet switching, int switches) {
    static final long INTERVAL_NANOS = 100_000_000;

    /** As a percentage of the median interval; none if there was no switch. The intervals next to a switch count too. */
    OptionalDouble worstAroundASwitch() {
        return worstOf(i -> !switching.get(Math.max(0, i - 1), i + 2).isEmpty());
    }

    OptionalDouble worst() {
        return worstOf(i -> true);
    }

    /** In thousands. */
    Plot.Line line() {
        return new Plot.Line(Arrays.stream(rates).map(rate -> rate / 1000).toArray(), switching);
    }

    private OptionalDouble worstOf(IntPredicate intervals) {
        double median = rates.length == 0 ? 0 : Comparison.median(rates);
        return IntStream.range(0, rates.length)
                .filter(intervals)
                .mapToDouble(i -> median == 0 ? 0 : 100 * rates[i] / median)
                .min();
    }
}
