package dev.rookery.benchmarks;

import java.util.Locale;

/** One figure: what a subject reached in one case of a suite. */
public record BenchmarkResult(String suite, String caseName, String subject, double value, String unit) {
    /** A figure for people to read. */
    public static String format(double value) {
        return String.format(Locale.ROOT, Math.abs(value) < 100 ? "%.2f" : "%,.0f", value);
    }
}
