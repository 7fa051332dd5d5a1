package dev.rookery.benchmarks.partitioner;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.Partition;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Cut, balance and time on each graph and number of parts, and how they compare with those of gpmetis. */
final class CutQualityCase {
    private static final int[] PARTS = {2, 4, 8, 16, 32};

    /** Over the seeds: the mean cut, the worst balance and the median time. */
    private record Figures(double cut, double balance, boolean balanced, double millis) {
        static Figures of(List<TimedPartition> outcomes) {
            List<Partition> partitions =
                    outcomes.stream().map(TimedPartition::partition).toList();
            return new Figures(
                    partitions.stream().mapToLong(Partition::cut).average().orElseThrow(),
                    partitions.stream().mapToDouble(Partition::balance).max().orElseThrow(),
                    partitions.stream().allMatch(Partition::balanced),
                    Comparison.median(outcomes.stream()
                            .mapToDouble(TimedPartition::millis)
                            .toArray()));
        }
    }

    private final CaseRun run;
    private final Optional<Path> program;
    private final Path directory;
    private final List<Double> cutRatios = new ArrayList<>();
    private final List<Double> timeRatios = new ArrayList<>();
    private final List<String> unbalanced = new ArrayList<>();

    CutQualityCase(CaseRun run, Optional<Path> program, Path directory) {
        this.run = run;
        this.program = program;
        this.directory = directory;
    }

    void measure(Map<String, Graph> graphs) throws IOException, InterruptedException {
        if (program.isEmpty()) {
            run.progress("gpmetis is not on the PATH, so there is nothing to compare with; Debian's package is metis.");
        }
        warmUp();
        for (Map.Entry<String, Graph> entry : graphs.entrySet()) {
            Graph graph = entry.getValue();
            run.progress(entry.getKey() + ", " + graph.vertices() + " vertices and " + graph.edges() + " edges");
            Gpmetis gpmetis = program.isEmpty() ? null : new Gpmetis(program.get(), graph, directory);
            for (int parts : PARTS) {
                compare(entry.getKey() + " k=" + parts, graph, parts, gpmetis);
            }
        }
        summarize(cutRatios, "cut ratio");
        summarize(timeRatios, "time ratio");
        if (!unbalanced.isEmpty()) {
            throw new BenchmarkFailedException(
                    "The balance bound was missed on " + String.join(", ", unbalanced) + ".");
        }
    }

    private void warmUp() throws InterruptedException {
        for (GraphGenerator generator : GraphGenerator.values()) {
            Graph graph = generator.generate(run.quick() ? 500 : 10_000);
            for (int parts : run.quick() ? new int[] {4} : PARTS) {
                TimedPartition.ofRookery(graph, new Goal(parts, Goal.DEFAULT_IMBALANCE, 0));
            }
        }
    }

    private void compare(String name, Graph graph, int parts, @Nullable Gpmetis gpmetis)
            throws IOException, InterruptedException {
        List<TimedPartition> ours = new ArrayList<>();
        List<TimedPartition> theirs = new ArrayList<>();
        for (int seed = 1; seed <= (run.quick() ? 1 : 3); seed++) {
            Goal goal = new Goal(parts, Goal.DEFAULT_IMBALANCE, seed);
            ours.add(TimedPartition.ofRookery(graph, goal));
            if (gpmetis != null) {
                theirs.add(gpmetis.partition(goal));
            }
        }
        Figures own = report(name + " rookery", ours);
        if (!own.balanced()) {
            unbalanced.add(name);
        }
        if (gpmetis != null) {
            Figures peer = report(name + " gpmetis", theirs);
            // gpmetis reports whole milliseconds.
            timeRatios.add(own.millis() / Math.max(1, peer.millis()));
            double cut = peer.balanced()
                    ? own.cut()
                    : report(name + " rookery, as unbalanced", asUnbalanced(graph, parts, theirs))
                            .cut();
            double ratio = Math.max(1, cut) / Math.max(1, peer.cut());
            run.report(name, ratio, "cut ratio");
            cutRatios.add(ratio);
        }
    }

    /** Cuts are comparable only at the same balance, so Rookery is allowed the imbalance that gpmetis ended with. */
    private static List<TimedPartition> asUnbalanced(Graph graph, int parts, List<TimedPartition> theirs)
            throws InterruptedException {
        List<TimedPartition> ours = new ArrayList<>();
        for (TimedPartition outcome : theirs) {
            double imbalance = outcome.partition().balanced()
                    ? Goal.DEFAULT_IMBALANCE
                    : outcome.partition().balance() - 1;
            ours.add(TimedPartition.ofRookery(graph, new Goal(parts, imbalance, ours.size() + 1)));
        }
        return ours;
    }

    private Figures report(String subject, List<TimedPartition> outcomes) {
        Figures figures = Figures.of(outcomes);
        run.report(subject, figures.cut(), "cut");
        run.report(subject, figures.balance(), "balance");
        run.report(subject, figures.millis(), "ms");
        return figures;
    }

    private void summarize(List<Double> ratios, String unit) {
        if (!ratios.isEmpty()) {
            run.report(
                    "geometric mean",
                    Math.exp(ratios.stream().mapToDouble(Math::log).average().orElseThrow()),
                    unit);
            run.report("worst", Collections.max(ratios), unit);
        }
    }
}
