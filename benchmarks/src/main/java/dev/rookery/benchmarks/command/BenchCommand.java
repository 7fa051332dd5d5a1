package dev.rookery.benchmarks.command;

import static java.util.Objects.requireNonNull;

import dev.rookery.RookeryException;
import dev.rookery.StoreKind;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.StateOptions;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.app.AppOptions;
import dev.rookery.internal.cli.ArgumentChecks;
import dev.rookery.internal.cli.Subcommand;
import dev.rookery.internal.cli.UsageException;
import dev.rookery.internal.config.Units;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.file.BadGraphException;
import dev.rookery.internal.graph.file.GraphFile;
import dev.rookery.internal.util.MessageText;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rookery bench}: picks suites and cases, runs them one after the other, and reports their figures. */
@Command(
        name = "bench",
        description = "Runs benchmarks on this machine, or loads a service of your choice.",
        sortOptions = false)
public final class BenchCommand implements Subcommand {

    @Parameters(paramLabel = "SUITE", description = "The suites to run. Default: those that --list marks as default.")
    private List<String> suiteNames = new ArrayList<>();

    @Option(names = "--case", paramLabel = "CASE", description = "Runs only this case. May be given more than once.")
    private List<String> caseNames = new ArrayList<>();

    @Option(names = "--list", description = "Names the suites, or the cases of the given suites, and runs nothing.")
    private boolean list;

    @Option(names = "--quick", description = "Shortens each case, at the price of noisier figures.")
    private boolean quick;

    @Option(
            names = "--graph",
            paramLabel = "FILE",
            description = "Replaces the generated graphs: a file in METIS's format, or an edge list.")
    private @Nullable Path graphFile;

    @Option(
            names = StateOptions.HEAP,
            paramLabel = "SIZE",
            description = "For the suites recovery and peers: each JVM's heap, as in 256MiB.")
    private @Nullable String heap;

    @Option(
            names = StateOptions.KEYS,
            paramLabel = "N",
            description = "For the suites recovery and peers: how many keys the servers hold.")
    private @Nullable Integer keys;

    @Option(
            names = StateOptions.VALUE_SIZE,
            paramLabel = "BYTES",
            description = "For the suite peers: the size of the values that are written.")
    private @Nullable Integer valueBytes;

    @Option(names = "--json", description = "Prints one JSON object.")
    private boolean json;

    @Option(
            names = "--output",
            paramLabel = "DIR",
            description = "Where report.html and results.json go. Default: a new temporary directory.")
    private @Nullable Path output;

    @Mixin
    private final AppOptions app = new AppOptions();

    @Spec
    private @Nullable CommandSpec spec;

    private final Iterable<Suite> known;

    private record Step(Suite suite, String caseName) {}

    public BenchCommand() {
        this(ServiceLoader.load(Suite.class));
    }

    BenchCommand(Iterable<Suite> known) {
        this.known = known;
    }

    @Override
    public Integer call() throws Exception {
        PrintWriter out = requireNonNull(spec).commandLine().getOut();

        Map<String, Suite> suites = new LinkedHashMap<>();
        known.forEach(suite -> suites.put(suite.name(), suite));
        Optional<Suite> own = app.suite();
        if (own.isPresent() && (list || graphFile != null || !suiteNames.isEmpty() || !caseNames.isEmpty())) {
            throw new UsageException(
                    "--app and --config replace the suites; leave out SUITE, --case, --graph and --list.");
        }
        List<Suite> chosen = own.map(List::of).orElseGet(() -> choose(suites));
        if (list) {
            out.print(json ? TextReport.suitesAsJson(chosen) : TextReport.suites(chosen, !suiteNames.isEmpty()));
            out.flush();
            return 0;
        }
        Graph graph = readGraph();
        StateOptions state = stateOptions(chosen, own.isPresent());
        List<String> command = new ArrayList<>(List.of(spec.root().name()));
        command.addAll(spec.commandLine().getParseResult().originalArgs());
        BenchmarkResults benchmarkResults = BenchmarkResults.begin(command, quick);
        ReportFiles files = ReportFiles.create(output, benchmarkResults);
        List<Step> steps = steps(chosen);
        try {
            for (Step step : steps) {
                benchmarkResults = benchmarkResults.and(run(
                        step, graph, state, "[" + (benchmarkResults.cases().size() + 1) + "/" + steps.size() + "] "));
                // After each case, so that a run that is stopped keeps its results so far.
                files.write(benchmarkResults);
            }
        } finally {
            out.print(json ? TextReport.asJson(benchmarkResults) : TextReport.results(benchmarkResults.results()));
            out.flush();
        }
        tell("The report is " + files.page() + ", and its figures are in " + files.json() + ".");
        return benchmarkResults.failed().isEmpty() ? 0 : 1;
    }

    /** Checks every name before anything runs, since a run takes minutes. */
    private List<Suite> choose(Map<String, Suite> suites) {
        List<Suite> chosen = new ArrayList<>();
        for (String name : new LinkedHashSet<>(suiteNames)) {
            Suite suite = suites.get(name);
            if (suite == null) {
                throw new UsageException(
                        "There is no suite \"" + name + "\"; use one of " + String.join(", ", suites.keySet()) + ".");
            }
            chosen.add(suite);
        }
        if (chosen.isEmpty()) {
            suites.values().stream()
                    .filter(suite -> list || suite.runsByDefault())
                    .forEach(chosen::add);
        }
        for (String name : caseNames) {
            if (chosen.stream().noneMatch(suite -> suite.cases().contains(name))) {
                throw new UsageException("None of the chosen suites has a case \"" + name
                        + "\"; `rookery bench --list SUITE` names a suite's cases.");
            }
        }
        return chosen;
    }

    /** @param loadsService whether {@code --store} has gone to the cluster of {@code --app} */
    private StateOptions stateOptions(List<Suite> chosen, boolean loadsService) {
        Optional<StoreKind> store = loadsService ? Optional.empty() : app.store();
        requireTaken(StateOptions.STORE, store.isPresent(), chosen);
        requireTaken(StateOptions.HEAP, heap != null, chosen);
        requireTaken(StateOptions.KEYS, keys != null, chosen);
        requireTaken(StateOptions.VALUE_SIZE, valueBytes != null, chosen);
        try {
            return new StateOptions(
                    store.orElse(StoreKind.MEMORY),
                    heap == null ? OptionalLong.empty() : OptionalLong.of(Units.largeBytes(heap)),
                    keys == null
                            ? OptionalInt.empty()
                            : OptionalInt.of(ArgumentChecks.inRange(StateOptions.KEYS, keys, 1000, 1_000_000_000)),
                    valueBytes == null
                            ? OptionalInt.empty()
                            : OptionalInt.of(ArgumentChecks.inRange(StateOptions.VALUE_SIZE, valueBytes, 1, 64 << 10)));
        } catch (IllegalArgumentException e) {
            throw new UsageException("--heap: " + e.getMessage());
        }
    }

    private static void requireTaken(String option, boolean given, List<Suite> chosen) {
        for (Suite suite : chosen) {
            if (given && !suite.stateOptions().contains(option)) {
                throw new UsageException("The suite " + suite.name() + " does not take " + option
                        + "; name only suites that do, or leave it out.");
            }
        }
    }

    private @Nullable Graph readGraph() {
        try {
            return graphFile == null ? null : GraphFile.read(graphFile, null).graph();
        } catch (BadGraphException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    private List<Step> steps(List<Suite> suites) {
        List<Step> steps = new ArrayList<>();
        for (Suite suite : suites) {
            for (String name : suite.cases()) {
                if (caseNames.isEmpty() && quick && !suite.quickCases().contains(name)) {
                    tell(suite.name() + " " + name + ": left out of a quick run, unless --case names it");
                } else if (caseNames.isEmpty() || caseNames.contains(name)) {
                    steps.add(new Step(suite, name));
                }
            }
        }
        return steps;
    }

    /** A case that fails does not keep the others from running. */
    private BenchmarkResults.Case run(Step step, @Nullable Graph graph, StateOptions state, String counter)
            throws Exception {
        List<BenchmarkResult> results = new ArrayList<>();
        CaseRun run = new CaseRun(
                step.suite().name(), step.caseName(), quick, graph, state, results::add, line -> tell(counter + line));
        long startNanos = System.nanoTime();
        String failure = null;
        try {
            step.suite().run(run);
        } catch (BenchmarkFailedException | RookeryException e) {
            failure = String.valueOf(e.getMessage());
        }
        Duration took = Duration.ofNanos(System.nanoTime() - startNanos);
        run.progress(failure == null ? "done in " + took.toSeconds() + " s" : "failed. " + failure);
        return new BenchmarkResults.Case(step.suite(), step.caseName(), took, results, run.plots(), failure);
    }

    private void tell(String line) {
        PrintWriter err = requireNonNull(spec).commandLine().getErr();
        err.println(MessageText.line(line));
        err.flush();
    }
}
