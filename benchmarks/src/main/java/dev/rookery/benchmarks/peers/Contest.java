package dev.rookery.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Run;
import java.time.Duration;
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
final class Contest {
    private static final String UNIT = "commands/s";

    /** Puts a subject under load, and gives its rate. */
    @FunctionalInterface
    interface Contestant {
        double measure(int outstanding, Duration duration) throws InterruptedException;
    }

    /**
     * How long everything takes.
     *
     * @param turn the length of one measurement
     * @param windows the numbers of outstanding requests to try
     * @param warmUpSweeps passes over all windows whose figures are dropped
     * @param sweeps passes that pick each subject's window
     * @param rounds turns at that window, whose median is reported
     */
    record Plan(Duration turn, List<Integer> windows, int warmUpSweeps, int sweeps, int rounds) {}

    private final Run run;
    private final Plan plan;
    private final Map<String, Contestant> contestants;

    Contest(Run run, Plan plan, Map<String, Contestant> contestants) {
        this.run = run;
        this.plan = plan;
        this.contestants = contestants;
    }

    void hold() throws Exception {
        sweep("warm-up", plan.warmUpSweeps());
        Map<String, Map<Integer, Double>> totals = sweep("sweep", plan.sweeps());
        // The figures are taken afresh: the best of many noisy ones would flatter its subject.
        Comparison comparison = new Comparison(run, UNIT);
        contestants.forEach((name, contestant) -> {
            int best = Collections.max(requireNonNull(totals.get(name)).entrySet(), Map.Entry.comparingByValue())
                    .getKey();
            run.progress(name + " does best with " + best + " outstanding");
            comparison.add(name, () -> contestant.measure(best, plan.turn()));
        });
        comparison.measure(0, plan.rounds());
    }

    /** Gives the sum of the rates of each subject at each window. */
    private Map<String, Map<Integer, Double>> sweep(String label, int passes) throws InterruptedException {
        Map<String, Map<Integer, Double>> totals = new HashMap<>();
        for (int pass = 1; pass <= passes; pass++) {
            for (int window : plan.windows()) {
                for (Map.Entry<String, Contestant> entry : contestants.entrySet()) {
                    double rate = entry.getValue().measure(window, plan.turn());
                    totals.computeIfAbsent(entry.getKey(), name -> new TreeMap<>())
                            .merge(window, rate, Double::sum);
                    run.progress(String.format(
                            Locale.ROOT,
                            "%s %d/%d, %s, %d outstanding: %,.0f %s",
                            label,
                            pass,
                            passes,
                            entry.getKey(),
                            window,
                            rate,
                            UNIT));
                }
            }
        }
        return totals;
    }
}
