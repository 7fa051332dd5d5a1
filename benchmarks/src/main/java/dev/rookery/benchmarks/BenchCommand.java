package dev.rookery.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.rookery.cli.BadCall;
import dev.rookery.cli.Subcommand;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.file.BadGraphException;
import dev.rookery.internal.graph.file.GraphFile;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code rookery bench}: picks suites and cases, runs them one after the other, and prints their figures. */
@Command(name = "bench", description = "Runs benchmarks on this machine.")
public final class BenchCommand implements Subcommand {

    @Parameters(paramLabel = "SUITE", description = "The suites to run. Default: those that --list marks so.")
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
            description = "Takes the place of generated graphs: a file in METIS's format, or an edge list.")
    private @Nullable Path graphFile;

    @Option(names = "--json", description = "Prints one JSON object.")
    private boolean json;

    @Spec
    private @Nullable CommandSpec spec;

    private final Iterable<Suite> known;

    public BenchCommand() {
        this(ServiceLoader.load(Suite.class));
    }

    BenchCommand(Iterable<Suite> known) {
        this.known = known;
    }

    @Override
    public Integer call() throws Exception {
        PrintWriter out = requireNonNull(spec).commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        Map<String, Suite> suites = new LinkedHashMap<>();
        known.forEach(suite -> suites.put(suite.name(), suite));
        List<Suite> chosen = choose(suites);
        if (list) {
            out.print(json ? Report.suitesAsJson(chosen) : Report.suites(chosen, !suiteNames.isEmpty()));
            out.flush();
            return 0;
        }
        Graph graph = readGraph();
        List<Result> results = new ArrayList<>();
        try {
            return runAll(chosen, graph, results, err) ? 0 : 1;
        } finally {
            out.print(json ? Report.resultsAsJson(results) : Report.results(results));
            out.flush();
        }
    }

    /** Checks every name before anything runs, since a run takes minutes. */
    private List<Suite> choose(Map<String, Suite> suites) {
        List<Suite> chosen = new ArrayList<>();
        for (String name : new LinkedHashSet<>(suiteNames)) {
            Suite suite = suites.get(name);
            if (suite == null) {
                throw new BadCall(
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
                throw new BadCall("None of the chosen suites has a case \"" + name
                        + "\"; `rookery bench --list SUITE` names a suite's cases.");
            }
        }
        return chosen;
    }

    private @Nullable Graph readGraph() {
        try {
            return graphFile == null ? null : GraphFile.read(graphFile, null).graph();
        } catch (BadGraphException e) {
            throw new BadCall(String.valueOf(e.getMessage()));
        }
    }

    /** A case that fails does not keep the others from running. Tells whether all passed. */
    private boolean runAll(List<Suite> suites, @Nullable Graph graph, List<Result> results, PrintWriter err)
            throws Exception {
        Consumer<String> progress = line -> {
            err.println(line);
            err.flush();
        };
        boolean passed = true;
        for (Suite suite : suites) {
            for (String name : suite.cases()) {
                if (caseNames.isEmpty() || caseNames.contains(name)) {
                    Run run = new Run(suite.name(), name, quick, graph, results::add, progress);
                    try {
                        suite.run(run);
                    } catch (BenchmarkFailedException e) {
                        run.progress("failed. " + e.getMessage());
                        passed = false;
                    }
                }
            }
        }
        return passed;
    }
}
