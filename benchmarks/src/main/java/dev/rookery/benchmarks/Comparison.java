package dev.rookery.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Measures several subjects side by side. They take turns, and each round starts with a different one, so a machine
 * whose speed drifts treats them alike. A subject's figure is the median of its rounds.
 */
public final class Comparison {

    /** Takes one measurement of one subject. */
    @FunctionalInterface
    public interface Trial {
        double measure() throws Exception;
    }

    /** The figures that were reported. */
    public record Medians(Map<String, Double> bySubject) {
        public double of(String subject) {
            return requireNonNull(bySubject.get(subject), subject);
        }

        public double ratio(String subject, String baseline) {
            return of(subject) / of(baseline);
        }
    }

    private final CaseRun run;
    private final String unit;
    private final Map<String, Trial> trials = new LinkedHashMap<>();

    public Comparison(CaseRun run, String unit) {
        this.run = run;
        this.unit = unit;
    }

    public void add(String subject, Trial trial) {
        trials.put(subject, trial);
    }

    /** Runs {@code warmUpRounds} whose figures are dropped, then {@code rounds}, and reports each subject's median. */
    public Medians measure(int warmUpRounds, int rounds) throws Exception {
        for (int round = 0; round < warmUpRounds; round++) {
            round(round, label(round, warmUpRounds, rounds));
        }
        List<Map<String, Double>> figures = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            figures.add(round(round, label(warmUpRounds + round, warmUpRounds, rounds)));
        }
        Map<String, Double> medians = new LinkedHashMap<>();
        for (String subject : trials.keySet()) {
            double[] values = figures.stream()
                    .mapToDouble(round -> round.getOrDefault(subject, Double.NaN))
                    .toArray();
            medians.put(subject, median(values));
            run.report(subject, median(values), unit);
        }
        return new Medians(medians);
    }

    private Map<String, Double> round(int number, String label) throws Exception {
        List<Map.Entry<String, Trial>> order = new ArrayList<>(trials.entrySet());
        Collections.rotate(order, -number);
        Map<String, Double> figures = new LinkedHashMap<>();
        for (Map.Entry<String, Trial> trial : order) {
            double value = trial.getValue().measure();
            figures.put(trial.getKey(), value);
            run.progress(String.format(
                    Locale.ROOT, "%s, %s: %s %s", label, trial.getKey(), BenchmarkResult.format(value), unit));
        }
        return figures;
    }

    /** Names a round in a line of progress. The index counts from the first of the warm-up. */
    public static String label(int index, int warmUpRounds, int rounds) {
        return index < warmUpRounds
                ? "warm-up " + (index + 1) + "/" + warmUpRounds
                : "round " + (index - warmUpRounds + 1) + "/" + rounds;
    }

    public static double median(double... values) {
        if (values.length == 0) {
            throw new IllegalArgumentException("A median needs at least one value.");
        }
        double[] sorted = values.clone();
        Arrays.sort(sorted);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
