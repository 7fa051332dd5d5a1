package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;

/** A part for each vertex of a graph, with the resulting cut and balance. Immutable. */
public final class Partition {
    private final int[] parts;
    private final long[] weights;
    private final long cut;
    private final boolean balanced;

    private Partition(Graph graph, Goal goal, int[] parts) {
        this.parts = parts;
        weights = new long[goal.parts()];
        long bound = goal.maxPartWeight(graph);
        long[] heaviestVertex = new long[goal.parts()];
        long cutArcs = 0;
        for (int v = 0; v < parts.length; v++) {
            weights[parts[v]] += graph.weights[v];
            heaviestVertex[parts[v]] = Math.max(heaviestVertex[parts[v]], graph.weights[v]);
            cutArcs += graph.cutAt(v, parts);
        }
        cut = cutArcs / 2;
        balanced = IntStream.range(0, goal.parts()).allMatch(p -> weights[p] <= Math.max(bound, heaviestVertex[p]));
    }

    /** Measures any placement that puts every vertex into one of the goal's parts. */
    public static Partition of(Graph graph, Goal goal, int[] parts) {
        if (parts.length != graph.vertices() || Arrays.stream(parts).anyMatch(p -> p < 0 || p >= goal.parts())) {
            throw new IllegalArgumentException(
                    "Each of the " + graph.vertices() + " vertices needs a part from 0 to " + (goal.parts() - 1) + ".");
        }
        return new Partition(graph, goal, parts.clone());
    }

    public int partOf(int vertex) {
        return parts[vertex];
    }

    /** A copy of each vertex's part. */
    public int[] toArray() {
        return parts.clone();
    }

    /** The weight of the edges between parts. */
    public long cut() {
        return cut;
    }

    public long weightOf(int part) {
        return weights[part];
    }

    /** The weight of the heaviest part over the mean: 1 is perfect. */
    public double balance() {
        LongSummaryStatistics all = Arrays.stream(weights).summaryStatistics();
        return all.getSum() == 0 ? 1 : all.getMax() / all.getAverage();
    }

    /**
     * Whether every part is within {@link Goal#maxPartWeight}, or has all its weight in one vertex. A partitioner fails
     * to achieve this only when vertices are so heavy that the packing problem is hard or has no solution.
     */
    public boolean balanced() {
        return balanced;
    }
}
