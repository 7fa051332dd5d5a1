package dev.rookery.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Treats subjects alike: the same warm-up, the same search for the best number of outstanding requests, and then
 * measured rounds at that number. They take turns throughout, so only one is under load at a time.
 */
public final class PeerComparison {
    private static final String UNIT = "commands/s";

    /** Puts a subject under load, and gives its rate. */
    @FunctionalInterface
    public interface ClosedLoop {
        double measure(int outstanding, Duration duration) throws InterruptedException;
    }

    /**
     * The durations of a comparison.
     *
     * @param turn the length of one measurement
     * @param warmUpSweeps passes over all windows whose figures are dropped
     * @param sweeps passes that pick each subject's window
     * @param rounds turns at that window, whose median is reported
     */
    public record Plan(Duration turn, int warmUpSweeps, int sweeps, int rounds) {}

    private record Entry(String name, List<Integer> windows, ClosedLoop contestant) {}

    private final CaseRun run;
    private final Plan plan;
    private final List<Entry> entries = new ArrayList<>();

    public PeerComparison(CaseRun run, Plan plan) {
        this.run = run;
        this.plan = plan;
    }

    /**
     * Adds a subject with its windows, the numbers of outstanding requests to try. Every subject must have equally
     * many, so that the warm-ups are equally long.
     */
    public PeerComparison addSubject(String name, List<Integer> windows, ClosedLoop contestant) {
        if (!entries.isEmpty() && windows.size() != entries.get(0).windows().size()) {
            throw new IllegalArgumentException(name + " would not have the same warm-up as the others.");
        }
        entries.add(new Entry(name, windows, contestant));
        return this;
    }

    /** The first part of {@link #compare()}. */
    public void warmUp() throws InterruptedException {
        sweep("warm-up", plan.warmUpSweeps());
    }

    public Comparison.Medians compare() throws Exception {
        warmUp();
        Map<String, Map<Integer, Double>> totals = sweep("sweep", plan.sweeps());

        // Measure again, because the best of many noisy figures is biased upwards.
        Comparison comparison = new Comparison(run, UNIT);
        for (Entry entry : entries) {
            int best = Collections.max(
                            requireNonNull(totals.get(entry.name())).entrySet(), Map.Entry.comparingByValue())
                    .getKey();
            run.progress(entry.name() + " does best with " + best + " outstanding");
            comparison.add(entry.name(), () -> entry.contestant().measure(best, plan.turn()));
        }
        return comparison.measure(0, plan.rounds());
    }

    /** Gives the sum of the rates of each subject at each window. */
    private Map<String, Map<Integer, Double>> sweep(String label, int passes) throws InterruptedException {
        Map<String, Map<Integer, Double>> totals = new HashMap<>();
        for (int pass = 1; pass <= passes; pass++) {
            for (int step = 0; step < entries.get(0).windows().size(); step++) {
                for (Entry entry : entries) {
                    int window = entry.windows().get(step);
                    double rate = entry.contestant().measure(window, plan.turn());
                    totals.computeIfAbsent(entry.name(), name -> new TreeMap<>())
                            .merge(window, rate, Double::sum);
                    run.progress(String.format(
                            Locale.ROOT,
                            "%s %d/%d, %s, %d outstanding: %,.0f %s",
                            label,
                            pass,
                            passes,
                            entry.name(),
                            window,
                            rate,
                            UNIT));
                }
            }
        }
        return totals;
    }
}
