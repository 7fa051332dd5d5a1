package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.Objects;

/** An undirected graph with weights on its vertices, which are numbered from 0, and on its edges. Immutable. */
public final class Graph {
    public static final int MAX_VERTICES = 1 << 28;
    public static final int MAX_EDGES = 1 << 28;
    public static final long MAX_TOTAL_WEIGHT = 1L << 60;

    // Compressed sparse rows. An edge is two arcs, and the arcs of vertex v are offsets[v] to offsets[v + 1],
    // exclusive.
    final int[] offsets;
    final int[] targets;
    final int[] arcWeights;
    final long[] weights;
    private final long totalWeight;

    Graph(int[] offsets, int[] targets, int[] arcWeights, long[] weights) {
        this.offsets = offsets;
        this.targets = targets;
        this.arcWeights = arcWeights;
        this.weights = weights;
        long total = 0;
        for (long weight : weights) {
            total += weight;
        }
        totalWeight = total;
    }

    public static GraphBuilder builder() {
        return new GraphBuilder();
    }

    public int vertices() {
        return weights.length;
    }

    public int edges() {
        return offsets[vertices()] / 2;
    }

    public long weight(int vertex) {
        return weights[vertex];
    }

    /** The sum of the vertices' weights. */
    public long totalWeight() {
        return totalWeight;
    }

    public long totalEdgeWeight() {
        return Arrays.stream(arcWeights, 0, 2 * edges()).asLongStream().sum() / 2;
    }

    public int degree(int vertex) {
        return offsets[vertex + 1] - offsets[vertex];
    }

    public int neighbor(int vertex, int index) {
        return targets[offsets[vertex] + Objects.checkIndex(index, degree(vertex))];
    }

    /** The weight of the edge to {@link #neighbor}. */
    public int edgeWeight(int vertex, int index) {
        return arcWeights[offsets[vertex] + Objects.checkIndex(index, degree(vertex))];
    }

    /** The cost of one pass over the graph, in {@link StepBudget} steps. */
    long size() {
        return vertices() + 2L * edges();
    }

    /** The total weight of a vertex's edges. The graph's edge weights must add up to an int. */
    int weightOfEdges(int vertex) {
        int sum = 0;
        for (int arc = offsets[vertex], end = offsets[vertex + 1]; arc < end; arc++) {
            sum += arcWeights[arc];
        }
        return sum;
    }

    /** The weight of a vertex's edges into other parts than its own. */
    long cutAt(int vertex, int[] parts) {
        int own = parts[vertex];
        long sum = 0;
        for (int arc = offsets[vertex], end = offsets[vertex + 1]; arc < end; arc++) {
            sum += parts[targets[arc]] == own ? 0 : arcWeights[arc];
        }
        return sum;
    }

    /** The subgraph that these vertices induce, numbered in the given order. */
    Graph subgraph(int[] vertices) {
        int[] renamed = new int[vertices()];
        Arrays.fill(renamed, -1);
        int most = 0;
        for (int i = 0; i < vertices.length; i++) {
            renamed[vertices[i]] = i;
            most += degree(vertices[i]);
        }
        int[] newOffsets = new int[vertices.length + 1];
        int[] newTargets = new int[most];
        int[] newArcWeights = new int[most];
        long[] newWeights = new long[vertices.length];
        int arcs = 0;
        for (int i = 0; i < vertices.length; i++) {
            int v = vertices[i];
            for (int arc = offsets[v]; arc < offsets[v + 1]; arc++) {
                if (renamed[targets[arc]] >= 0) {
                    newTargets[arcs] = renamed[targets[arc]];
                    newArcWeights[arcs++] = arcWeights[arc];
                }
            }
            newOffsets[i + 1] = arcs;
            newWeights[i] = weights[v];
        }
        return new Graph(newOffsets, newTargets, newArcWeights, newWeights);
    }
}
