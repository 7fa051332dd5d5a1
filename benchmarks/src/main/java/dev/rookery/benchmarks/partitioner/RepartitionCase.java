package dev.rookery.benchmarks.partitioner;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.GraphBuilder;
import dev.rookery.internal.graph.Partition;
import dev.rookery.internal.graph.Partitioner;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Partitions a graph, changes 5% of its edges, and compares repartitioning with a fresh start. */
final class RepartitionCase {
    private static final Goal GOAL = new Goal(8, Goal.DEFAULT_IMBALANCE, 1);

    /** Where a changed edge goes. It keeps its weight, but all weights are multiplied, to allow for small move costs. */
    enum Change {
        /** One end slides three random steps along the graph, as when friends of friends meet. */
        NEARBY,
        /** Both ends are drawn anew, so most changed edges cross any cut. */
        ANYWHERE;

        Graph applyTo(Graph graph) {
            Random random = new Random(2);
            int scale = (int) Math.max(1, 1_000_000_000 / Math.max(1, graph.totalEdgeWeight()));
            GraphBuilder changed = Graph.builder();
            for (int v = 0; v < graph.vertices(); v++) {
                changed.addVertex(graph.weight(v));
            }
            for (int u = 0; u < graph.vertices(); u++) {
                for (int i = 0; i < graph.degree(u); i++) {
                    int v = graph.neighbor(u, i);
                    if (v < u) {
                        continue;
                    }
                    int weight = scale * graph.edgeWeight(u, i);
                    if (random.nextInt(20) > 0) {
                        changed.addEdge(u, v, weight);
                    } else if (this == NEARBY) {
                        changed.addEdge(u, walk(graph, v, random), weight);
                    } else {
                        changed.addEdge(random.nextInt(graph.vertices()), random.nextInt(graph.vertices()), weight);
                    }
                }
            }
            return changed.build();
        }

        private static int walk(Graph graph, int start, Random random) {
            int v = start;
            for (int step = 0; step < 3; step++) {
                v = graph.neighbor(v, random.nextInt(graph.degree(v)));
            }
            return v;
        }
    }

    private RepartitionCase() {}

    static void measure(CaseRun run, Map<String, Graph> graphs) throws InterruptedException {
        Partitioner partitioner = Partitioner.multilevel();
        for (Map.Entry<String, Graph> entry : graphs.entrySet()) {
            run.progress(entry.getKey());
            int[] before = partitioner.partition(entry.getValue(), GOAL).toArray();

            for (Change change : Change.values()) {
                Graph graph = change.applyTo(entry.getValue());
                Partition after = partitioner.repartition(graph, GOAL, before, moveCosts(graph, before));
                Partition fresh = partitioner.partition(graph, GOAL);
                String subject = entry.getKey() + " " + change.name().toLowerCase(Locale.ROOT);
                long moved = IntStream.range(0, before.length)
                        .filter(v -> after.partOf(v) != before[v])
                        .count();
                run.report(subject, 100.0 * moved / Math.max(1, before.length), "% moved");
                run.report(subject, Math.max(1.0, (double) after.cut()) / Math.max(1, fresh.cut()), "cut over fresh");
                if (fresh.balanced() && !after.balanced()) {
                    throw new BenchmarkFailedException("Repartitioning missed the balance bound on " + subject + ".");
                }
            }
        }
    }

    /** Moving 1% of the vertices has to save 1% of the cut. */
    private static int[] moveCosts(Graph graph, int[] current) {
        long cost = Partition.of(graph, GOAL, current).cut() / Math.max(1, current.length);
        int[] costs = new int[current.length];
        Arrays.fill(costs, (int) Math.min(Integer.MAX_VALUE, cost));
        return costs;
    }
}
