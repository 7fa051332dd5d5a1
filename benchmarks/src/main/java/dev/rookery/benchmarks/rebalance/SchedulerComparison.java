package dev.rookery.benchmarks.rebalance;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Plot;
import dev.rookery.scheduling.SchedulerKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs one trace on all subjects in turn, and reports how they compare. */
final class SchedulerComparison {
    private static final String BALANCED = "balanced";
    private static final String FIXED_MAP = "balanced, first map kept";
    private static final String STOP_THE_WORLD = "stop-the-world";
    private static final String ROUND_ROBIN = "round-robin";
    private static final String SEQUENTIAL = "sequential";

    /** Each Δp, as the periods in a trace. The paper's best is 5. */
    private static final List<Integer> PERIODS = List.of(20, 10, 5);

    private static final Duration WARM_UP = Duration.ofMillis(1500);
    /** For the slow subjects that learn nothing, and so would go on as they began. */
    private static final Duration SHORT = Duration.ofSeconds(2);

    private static final Duration WHOLE = Duration.ofDays(1);

    private final CaseRun run;
    private final RebalanceCase experiment;
    private final Trace trace;
    private final Table table;
    private final long[] expectedSums;
    private final Comparison comparison;
    /** Each subject's turns after its warm-up. */
    private final Map<String, List<Timeline>> turns = new HashMap<>();

    SchedulerComparison(CaseRun run, RebalanceCase experiment, Trace trace) {
        this.run = run;
        this.experiment = experiment;
        this.trace = trace;
        this.table = new Table(trace.keys().size());
        this.expectedSums = TraceRun.expectedSums(trace, table);
        this.comparison = new Comparison(run, "commands/s");
    }

    /** Returns a plot of the last round. */
    Plot measure(int rounds) throws Exception {
        int workers = experiment.workers();
        enter(BALANCED, WHOLE, () -> RebalancingSubject.balanced(workers));
        enter(FIXED_MAP, WHOLE, () -> RebalancingSubject.balancedWithoutLearning(workers));
        enter("hybrid", WHOLE, () -> RebalancingSubject.of(SchedulerKind.HYBRID, workers));
        enter(ROUND_ROBIN, SHORT, () -> new RebalancingSubject(roundRobin().algorithm()));
        enter(SEQUENTIAL, SHORT, () -> RebalancingSubject.of(SchedulerKind.SEQUENTIAL, 1));
        List<String> stoppers = new ArrayList<>();
        for (int periods : PERIODS) {
            int period = trace.operations.size() / periods;
            String name = STOP_THE_WORLD + " every " + period;
            stoppers.add(name);
            enter(
                    name,
                    WHOLE,
                    () -> new StopTheWorld(roundRobin(), workers, trace.keys().size(), period));
        }
        Comparison.Medians medians = comparison.measure(1, rounds);

        String best = Collections.max(stoppers, Comparator.comparingDouble(medians::of));
        run.report(STOP_THE_WORLD, medians.of(best), "commands/s");
        run.report("balanced over first map kept", medians.ratio(BALANCED, FIXED_MAP), "times");
        run.report("balanced over stop-the-world", medians.ratio(BALANCED, best), "times");
        run.report("balanced over round-robin", medians.ratio(BALANCED, ROUND_ROBIN), "times");
        run.report(
                "switches of balanced",
                turnsOf(BALANCED).stream()
                        .mapToInt(Timeline::switches)
                        .average()
                        .orElseThrow(),
                "in a turn");
        reportWorst("balanced, around a switch", BALANCED, Timeline::worstAroundASwitch);
        reportWorst("stop-the-world, around a switch", best, Timeline::worstAroundASwitch);
        reportWorst(FIXED_MAP + ", at any time", FIXED_MAP, Timeline::worst);

        Map<String, Plot.Line> lines = new LinkedHashMap<>();
        for (String name : List.of(BALANCED, best, ROUND_ROBIN, SEQUENTIAL)) {
            lines.put(
                    name.equals(best) ? STOP_THE_WORLD : name,
                    turnsOf(name).get(rounds - 1).line());
        }
        return new Plot(
                experiment.name() + ": thousands of commands/s; dots mark switches",
                Timeline.INTERVAL_NANOS / 1e9,
                lines);
    }

    private void enter(String name, Duration limit, Supplier<RebalancingSubject> subjects) {
        comparison.add(name, () -> {
            boolean warm = turns.putIfAbsent(name, new ArrayList<>()) != null;
            try (RebalancingSubject subject = subjects.get()) {
                // No subject pays for the garbage of another, or for settling its own map in memory.
                System.gc();
                Timeline timeline = new TraceRun(trace, table, experiment.pause())
                        .play(subject, warm ? limit : WARM_UP, expectedSums);
                if (warm) {
                    turnsOf(name).add(timeline);
                }
                return timeline.commandsPerSecond();
            }
        });
    }

    private RoundRobin roundRobin() {
        return new RoundRobin(experiment.workers(), trace.keys().subList(0, trace.loaded));
    }

    /** The worst of all turns. */
    private void reportWorst(String label, String name, Function<Timeline, OptionalDouble> worst) {
        turnsOf(name).stream()
                .flatMapToDouble(turn -> worst.apply(turn).stream())
                .min()
                .ifPresent(percent -> run.report("worst 100 ms of " + label, percent, "% of median"));
    }

    private List<Timeline> turnsOf(String name) {
        return Objects.requireNonNull(turns.get(name));
    }
}
