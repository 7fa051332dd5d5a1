package dev.rookery.benchmarks.partitioner;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.process.ChildJvm;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import dev.rookery.benchmarks.process.ParentConnection;
import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.Partition;
import dev.rookery.internal.graph.Partitioner;
import java.util.List;
import java.util.stream.IntStream;

/** Builds, partitions and repartitions a large graph in a JVM whose heap is bounded. The case fails if that runs out. */
public final class LargeGraphCase {
    private static final Goal GOAL = new Goal(32, Goal.DEFAULT_IMBALANCE, 1);

    private final Graph graph;
    private int[] parts = {};

    private LargeGraphCase(Graph graph) {
        this.graph = graph;
    }

    static void measure(CaseRun run) throws Exception {
        int vertices = run.quick() ? 100_000 : 1_000_000;
        int heapMegabytes = run.quick() ? 200 : 2000;
        ChildProcessGroup.run(children -> {
            ChildJvm child = children.start(
                    "partitioner",
                    List.of("-Xmx" + heapMegabytes + "m"),
                    LargeGraphCase.class,
                    List.of(String.valueOf(vertices)));
            run.report("graph", vertices, "vertices");
            run.report("graph", Double.parseDouble(child.ask("edges")), "edges");
            run.report("heap limit", heapMegabytes, "MiB");
            for (String step : List.of("partition", "repartition")) {
                run.progress(step);
                run.report(step, Double.parseDouble(child.ask(step)), "s");
            }
        });
    }

    public static void main(String[] args) {
        ParentConnection.serve(new LargeGraphCase(GraphGenerator.PLANTED.generate(Integer.parseInt(args[0])))::answer);
    }

    private String answer(String question) throws InterruptedException {
        if (question.equals("edges")) {
            return String.valueOf(graph.edges());
        }
        long start = System.nanoTime();
        Partition partition = question.equals("partition")
                ? Partitioner.multilevel().partition(graph, GOAL)
                : Partitioner.multilevel()
                        .repartition(
                                graph,
                                GOAL,
                                parts,
                                IntStream.of(parts).map(part -> 1).toArray());
        if (!partition.balanced()) {
            throw new BenchmarkFailedException("The balance bound was missed.");
        }
        parts = partition.toArray();
        return String.valueOf((System.nanoTime() - start) / 1e9);
    }
}
