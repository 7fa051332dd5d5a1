package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The initial partition of the coarsest graph, by recursive bisection. */
final class Bisection {

    private Bisection() {}

    static int[] recursively(Graph graph, int parts, long limit, StepBudget budget) {
        int[] result = new int[graph.vertices()];
        if (parts == 1 || graph.vertices() <= 1) {
            return result;
        }
        int[] shares = {parts / 2, parts - parts / 2};
        // Each level of the recursion may use an equal share of the remaining slack.
        int depth = Integer.SIZE - Integer.numberOfLeadingZeros(parts - 1);
        double mean = (double) graph.totalWeight() / parts;
        double allowed = mean + Math.max(0, (double) limit - mean) / depth;
        long[] limits = Arrays.stream(shares)
                .mapToLong(share -> Math.min(graph.totalWeight(), (long) Math.ceil(share * allowed)))
                .toArray();
        int[] sides = new Multilevel(limits, budget).partition(new Level(graph), 0).parts;
        for (int side = 0; side < 2; side++) {
            int chosen = side;
            int[] vertices = IntStream.range(0, sides.length)
                    .filter(v -> sides[v] == chosen)
                    .toArray();
            int[] inner = recursively(graph.subgraph(vertices), shares[side], limit, budget);
            for (int i = 0; i < vertices.length; i++) {
                result[vertices[i]] = side * shares[0] + inner[i];
            }
        }
        return result;
    }

    /**
     * Greedy graph growing: grows part 0 from a random vertex until the part has its share of the weight.
     *
     * @param byAffinity true to take next the vertex with the most edge weight into the part, which suits communities;
     *     false to take the vertex that adds least to the cut, which suits meshes
     */
    static int[] grow(Graph graph, long[] limits, boolean byAffinity, StepBudget budget) {
        int[] sides = new int[graph.vertices()];
        Arrays.fill(sides, 1);
        long[] gains = new long[sides.length];
        Arrays.setAll(gains, v -> byAffinity ? 0 : -graph.weightOfEdges(v));
        int[] starts = IntStream.range(0, sides.length).toArray();
        budget.shuffle(starts, 0, starts.length);
        IndexedMaxHeap frontier = new IndexedMaxHeap(sides.length);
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
        budget.spend(2 * graph.size());
        return sides;
    }
}
