package dev.rookery.benchmarks.partitioner;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import dev.rookery.internal.graph.Graph;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Picks the graphs, and the measurement that a case names. */
public final class PartitionerSuite implements Suite {

    @Override
    public String name() {
        return "partitioner";
    }

    @Override
    public String description() {
        return "The graph partitioner's cut and time beside gpmetis, its memory, and what repartitioning moves.";
    }

    @Override
    public List<String> cases() {
        return List.of("cut", "change", "million");
    }

    @Override
    public void run(CaseRun run) throws Exception {
        switch (run.caseName()) {
            case "cut" ->
                ChildProcessGroup.run(children ->
                        new CutQualityCase(run, Gpmetis.installed(), children.directory()).measure(graphs(run)));
            case "change" -> RepartitionCase.measure(run, graphs(run));
            default -> {
                if (run.graph().isEmpty()) {
                    LargeGraphCase.measure(run);
                }
            }
        }
    }

    private static Map<String, Graph> graphs(CaseRun run) {
        if (run.graph().isPresent()) {
            return Map.of("file", run.graph().get());
        }
        Map<String, Graph> graphs = new LinkedHashMap<>();
        for (GraphGenerator generator : GraphGenerator.values()) {
            graphs.put(generator.caseName(), generator.generate(run.quick() ? 10_000 : 100_000));
        }
        return graphs;
    }
}
