package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The first partition of a small graph: cut it in two, and each half again. */
final class Bisection {
    private static final int SLACK = Integer.getInteger("bslack", 100);

    private Bisection() {}

    static int[] recursively(Graph graph, int parts, long limit, Effort effort) {
        int[] result = new int[graph.vertices()];
        if (parts == 1 || graph.vertices() <= 1) {
            return result;
        }
        int[] shares = {parts / 2, parts - parts / 2};
        // Each level of the recursion may use an equal part of the slack that is left.
        int depth = Integer.SIZE - Integer.numberOfLeadingZeros(parts - 1);
        double mean = (double) graph.totalWeight() / parts;
        double allowed = mean + Math.max(0, limit - mean) / depth * SLACK / 100;
        long[] limits = {(long) Math.ceil(shares[0] * allowed), (long) Math.ceil(shares[1] * allowed)};
        int[] sides = new Multilevel(limits, effort).partition(new Level(graph), 0).parts;
        for (int side = 0; side < 2; side++) {
            int chosen = side;
            int[] vertices = IntStream.range(0, sides.length)
                    .filter(v -> sides[v] == chosen)
                    .toArray();
            int[] inner = recursively(graph.subgraph(vertices), shares[side], limit, effort);
            for (int i = 0; i < vertices.length; i++) {
                result[vertices[i]] = side * shares[0] + inner[i];
            }
        }
        return result;
    }

    /** Grows part 0 from a random vertex until it has its share, always by the vertex that adds least to the cut. */
    static int[] grow(Graph graph, long[] limits, Effort effort) {
        int[] sides = new int[graph.vertices()];
        Arrays.fill(sides, 1);
        long[] gains = new long[sides.length];
        for (int v = 0; v < sides.length; v++) {
            for (int arc = graph.offsets[v]; arc < graph.offsets[v + 1]; arc++) {
                gains[v] -= graph.arcWeights[arc];
            }
        }
        int[] starts = IntStream.range(0, sides.length).toArray();
        effort.shuffle(starts, 0, starts.length);
        Heap frontier = new Heap(sides.length);
        long share = (graph.totalWeight() + limits[0] - limits[1]) / 2;
        long weight = 0;
        for (int next = 0; weight < share && (next < starts.length || !frontier.isEmpty()); ) {
            int v = frontier.isEmpty() ? starts[next++] : frontier.top();
            frontier.remove(v);
            if (sides[v] == 1 && weight + graph.weights[v] <= limits[0]) {
                sides[v] = 0;
                weight += graph.weights[v];
                for (int arc = graph.offsets[v]; arc < graph.offsets[v + 1]; arc++) {
                    int u = graph.targets[arc];
                    gains[u] += 2L * graph.arcWeights[arc];
                    if (sides[u] == 1) {
                        frontier.put(u, (double) gains[u]);
                    }
                }
            }
        }
        effort.spend(2 * graph.size());
        return sides;
    }
}
