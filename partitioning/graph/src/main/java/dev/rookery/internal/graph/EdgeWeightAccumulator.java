package dev.rookery.internal.graph;

/**
 * Sums edge weights by a label of each edge's target vertex. Clearing takes time only for the labels that were used.
 */
final class EdgeWeightAccumulator {
    private final int[] weights;
    private final int[] met;
    private int size;

    EdgeWeightAccumulator(int labels) {
        weights = new int[labels];
        met = new int[labels + 1];
    }

    void addNeighbors(Graph graph, int vertex, int[] labels) {
        int count = size;
        for (int arc = graph.offsets[vertex], end = graph.offsets[vertex + 1]; arc < end; arc++) {
            int label = labels[graph.targets[arc]];
            int before = weights[label];
            // Appends the label only if it is new, without a branch, which the processor could not predict.
            met[count] = label;
            count += (before - 1) >>> 31;
            weights[label] = before + graph.arcWeights[arc];
        }
        size = count;
    }

    int size() {
        return size;
    }

    int label(int index) {
        return met[index];
    }

    int weightOf(int label) {
        return weights[label];
    }

    void clear() {
        for (int i = 0; i < size; i++) {
            weights[met[i]] = 0;
        }
        size = 0;
    }
}
