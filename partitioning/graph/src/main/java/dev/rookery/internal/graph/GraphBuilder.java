package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.Objects;

/**
 * Builds a graph from vertices and edges in any order. Repeated weights add up, so a workload can be added command by
 * command. It keeps 12 bytes for each call that adds an edge. Not thread-safe.
 */
public final class GraphBuilder {
    private static final int MAX_CLIQUE = 8;

    private long[] weights = new long[16];
    private int vertices;
    private long totalWeight;
    private int[] firstEnds = new int[16];
    private int[] secondEnds = new int[16];
    private int[] edgeWeights = new int[16];
    private int edges;

    GraphBuilder() {}

    public int vertices() {
        return vertices;
    }

    /** Returns the new vertex's number: 0 for the first, and so on. */
    public int addVertex(long weight) {
        require(vertices < Graph.MAX_VERTICES, "A graph has at most " + Graph.MAX_VERTICES + " vertices.");
        count(weight);
        if (vertices == weights.length) {
            weights = Arrays.copyOf(weights, 2 * vertices);
        }
        weights[vertices] = weight;
        return vertices++;
    }

    public GraphBuilder addVertices(int count, long weightOfEach) {
        for (int i = 0; i < count; i++) {
            addVertex(weightOfEach);
        }
        return this;
    }

    public GraphBuilder addWeight(int vertex, long weight) {
        Objects.checkIndex(vertex, vertices);
        count(weight);
        weights[vertex] += weight;
        return this;
    }

    /** Adds to an edge's weight, which saturates at {@link Integer#MAX_VALUE}. Loops and weights of 0 are ignored. */
    public GraphBuilder addEdge(int u, int v, int weight) {
        Objects.checkIndex(u, vertices);
        Objects.checkIndex(v, vertices);
        require(weight >= 0, "An edge's weight cannot be negative.");
        if (u == v || weight == 0) {
            return this;
        }
        require(edges < Graph.MAX_EDGES, "A graph has at most " + Graph.MAX_EDGES + " edges.");
        if (edges == edgeWeights.length) {
            firstEnds = Arrays.copyOf(firstEnds, 2 * edges);
            secondEnds = Arrays.copyOf(secondEnds, 2 * edges);
            edgeWeights = Arrays.copyOf(edgeWeights, 2 * edges);
        }
        firstEnds[edges] = u;
        secondEnds[edges] = v;
        edgeWeights[edges++] = weight;
        return this;
    }

    /**
     * Joins vertices that are used together, such as a command's keys. A group of up to eight gets an edge for each
     * pair. In a larger group each vertex is joined to the seven before it, so that the number of edges grows linearly.
     */
    public GraphBuilder addGroup(int[] group, int weight) {
        for (int i = 1; i < group.length; i++) {
            for (int j = Math.max(0, i - MAX_CLIQUE + 1); j < i; j++) {
                addEdge(group[j], group[i], weight);
            }
        }
        return this;
    }

    public Graph build() {
        int[] offsets = new int[vertices + 1];
        for (int e = 0; e < edges; e++) {
            offsets[firstEnds[e] + 1]++;
            offsets[secondEnds[e] + 1]++;
        }
        for (int v = 0; v < vertices; v++) {
            offsets[v + 1] += offsets[v];
        }
        int[] next = offsets.clone();
        int[] targets = new int[2 * edges];
        int[] arcWeights = new int[2 * edges];
        for (int e = 0; e < edges; e++) {
            int forth = next[firstEnds[e]]++;
            int back = next[secondEnds[e]]++;
            targets[forth] = secondEnds[e];
            targets[back] = firstEnds[e];
            arcWeights[forth] = edgeWeights[e];
            arcWeights[back] = edgeWeights[e];
        }
        return withoutRepeats(offsets, targets, arcWeights);
    }

    private Graph withoutRepeats(int[] offsets, int[] targets, int[] arcWeights) {
        int[] arcTo = new int[vertices];
        Arrays.fill(arcTo, -1);
        int kept = 0;
        int arc = 0;
        for (int v = 0; v < vertices; v++) {
            for (; arc < offsets[v + 1]; arc++) {
                int earlier = arcTo[targets[arc]];
                if (earlier >= offsets[v]) {
                    arcWeights[earlier] =
                            (int) Math.min(Integer.MAX_VALUE, (long) arcWeights[earlier] + arcWeights[arc]);
                } else {
                    arcTo[targets[arc]] = kept;
                    targets[kept] = targets[arc];
                    arcWeights[kept++] = arcWeights[arc];
                }
            }
            offsets[v + 1] = kept;
        }
        return new Graph(
                offsets,
                kept == arc ? targets : Arrays.copyOf(targets, kept),
                kept == arc ? arcWeights : Arrays.copyOf(arcWeights, kept),
                Arrays.copyOf(weights, vertices));
    }

    private void count(long weight) {
        require(weight >= 0, "A vertex's weight cannot be negative.");
        require(weight <= Graph.MAX_TOTAL_WEIGHT - totalWeight, "The vertices' weights add up to more than 2^60.");
        totalWeight += weight;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
