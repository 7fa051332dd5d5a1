package dev.rookery.benchmarks.load;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.HdrHistogram.AbstractHistogram;

/** How long the commands of one turn took. */
public record Latency(double medianMicros, double p99Micros, double p999Micros) {
    /** The range and precision of a histogram of nanoseconds. */
    static final long LONGEST_NANOS = Duration.ofDays(1).toNanos();

    static final int DIGITS = 3;

    static Latency of(AbstractHistogram nanos) {
        return new Latency(
                nanos.getValueAtPercentile(50) / 1e3,
                nanos.getValueAtPercentile(99) / 1e3,
                nanos.getValueAtPercentile(99.9) / 1e3);
    }

    /** Each percentile's median over several turns. */
    public static Latency medianOf(List<Latency> turns) {
        return new Latency(
                Comparison.median(
                        turns.stream().mapToDouble(Latency::medianMicros).toArray()),
                Comparison.median(turns.stream().mapToDouble(Latency::p99Micros).toArray()),
                Comparison.median(
                        turns.stream().mapToDouble(Latency::p999Micros).toArray()));
    }

    public void report(CaseRun run, String subject) {
        run.report(subject + ", p50", medianMicros, "us");
        run.report(subject + ", p99", p99Micros, "us");
        run.report(subject + ", p99.9", p999Micros, "us");
    }

    public String inWords() {
        return String.format(Locale.ROOT, "p50 %,.0f us, p99 %,.0f us", medianMicros, p99Micros);
    }
}
