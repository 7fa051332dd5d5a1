package dev.rookery.benchmarks.ycsb;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What YCSB's client exports, in lines such as {@code [READ], Return=OK, 1000}. It exits with 0 whatever happened. */
final class Measurements {
    private static final String RETURN = "Return=";

    private record Name(String operation, String measure) {}

    private final Map<Name, Double> figures = new LinkedHashMap<>();

    Measurements(List<String> lines) {
        for (String line : lines) {
            String[] cells = line.split(", ", -1);
            if (cells.length != 3 || !cells[2].matches("NaN|[-0-9.E]+")) {
                throw new BenchmarkFailedException("YCSB exported a line of an unknown form: " + line);
            }
            figures.put(new Name(cells[0].replaceAll("[\\[\\]]", ""), cells[1]), Double.parseDouble(cells[2]));
        }
    }

    /** Fails unless that many records were inserted, and nothing else happened. */
    void requireLoaded(int records) {
        requireNoFailure();
        if (succeeded("INSERT") != records) {
            throw new BenchmarkFailedException("YCSB inserted " + succeeded("INSERT") + " of " + records + " records.");
        }
    }

    /** Fails unless every operation succeeded, and every read was checked and found intact. */
    void requireIntact() {
        requireNoFailure();
        if (succeeded("READ") == 0 || succeeded("VERIFY") != succeeded("READ")) {
            throw new BenchmarkFailedException(
                    "YCSB verified " + succeeded("VERIFY") + " of " + succeeded("READ") + " reads.");
        }
    }

    long succeeded(String operation) {
        return (long) figure(operation, RETURN + "OK");
    }

    double operationsPerSecond() {
        return figure("OVERALL", "Throughput(ops/sec)");
    }

    double p99Millis(String operation) {
        return figure(operation, "99thPercentileLatency(us)") / 1000;
    }

    double slowestMillis() {
        return Math.max(figure("READ", "MaxLatency(us)"), figure("UPDATE", "MaxLatency(us)")) / 1000;
    }

    private void requireNoFailure() {
        figures.forEach((name, count) -> {
            if (name.measure().startsWith(RETURN) && !name.measure().equals(RETURN + "OK")) {
                throw new BenchmarkFailedException("YCSB counted " + count.longValue() + " of " + name.operation()
                        + " with " + name.measure() + ".");
            }
        });
    }

    private double figure(String operation, String measure) {
        return figures.getOrDefault(new Name(operation, measure), 0.0);
    }
}
