package dev.rookery.benchmarks;

import dev.rookery.internal.graph.Graph;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One run of one case: the user's options, and where its figures and its progress go. */
public final class CaseRun {
    private final String suite;
    private final String caseName;
    private final boolean quick;
    private final @Nullable Graph graph;
    private final StateOptions state;
    private final Consumer<BenchmarkResult> results;
    private final Consumer<String> progress;
    private final List<Plot> plots = new ArrayList<>();

    public CaseRun(
            String suite,
            String caseName,
            boolean quick,
            Consumer<BenchmarkResult> results,
            Consumer<String> progress) {
        this(suite, caseName, quick, null, StateOptions.DEFAULTS, results, progress);
    }

    public CaseRun(
            String suite,
            String caseName,
            boolean quick,
            @Nullable Graph graph,
            StateOptions state,
            Consumer<BenchmarkResult> results,
            Consumer<String> progress) {
        this.suite = suite;
        this.graph = graph;
        this.state = state;
        this.caseName = caseName;
        this.quick = quick;
        this.results = results;
        this.progress = progress;
    }

    public String caseName() {
        return caseName;
    }

    /** Whether the user asked for a short run, at the price of noisier figures. */
    public boolean quick() {
        return quick;
    }

    /** The user's graph, which takes the place of generated ones. */
    public Optional<Graph> graph() {
        return Optional.ofNullable(graph);
    }

    public StateOptions state() {
        return state;
    }

    public void report(String subject, double value, String unit) {
        results.accept(new BenchmarkResult(suite, caseName, subject, value, unit));
    }

    /** Adds a plot to the report's page. */
    public void plot(Plot plot) {
        plots.add(plot);
    }

    public List<Plot> plots() {
        return List.copyOf(plots);
    }

    /** Prints one line of progress. */
    public void progress(String line) {
        progress.accept(suite + " " + caseName + ": " + line);
    }
}
