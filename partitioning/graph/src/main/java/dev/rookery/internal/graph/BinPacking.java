package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Places vertices by greedy bin packing, heaviest first. It handles the vertices that single moves cannot place. */
final class BinPacking {
    private BinPacking() {}

    /**
     * Puts each unplaced vertex in the part with room to which it has the most edge weight, or else in the emptiest
     * part.
     */
    static int[] complete(Graph graph, int[] parts, long[] limits) {
        int nowhere = limits.length;
        int[] placed = Arrays.stream(parts)
                .map(part -> part == Partitioner.UNPLACED ? nowhere : part)
                .toArray();
        long[] room = Arrays.copyOf(limits, nowhere + 1);
        for (int v = 0; v < placed.length; v++) {
            room[placed[v]] -= graph.weights[v];
        }
        IndexedMaxHeap byRoom = byRoom(room, limits.length);
        EdgeWeightAccumulator edgeWeights = new EdgeWeightAccumulator(nowhere + 1);
        for (int v : heaviestFirst(graph, u -> placed[u] == nowhere)) {
            edgeWeights.addNeighbors(graph, v, placed);
            int best = byRoom.top();
            for (int i = 0; i < edgeWeights.size(); i++) {
                int part = edgeWeights.label(i);
                if (part != nowhere
                        && room[part] >= graph.weights[v]
                        && edgeWeights.weightOf(part) > edgeWeights.weightOf(best)) {
                    best = part;
                }
            }
            edgeWeights.clear();
            placed[v] = best;
            room[best] -= graph.weights[v];
            byRoom.put(best, (double) room[best]);
        }
        return placed;
    }

    /**
     * Places the heavy vertices again, ignoring the light vertices. A light vertex always fits into the emptiest part,
     * however full the other parts are, so the {@link Balancer} can then finish.
     *
     * @param stay whether a vertex keeps its part if it fits there, which keeps the cut lower but packs less tightly
     */
    static int[] repack(Graph graph, int[] parts, long[] limits, boolean stay) {
        long slack = limits[0] - graph.totalWeight() / limits.length;
        int[] packed = parts.clone();
        long[] room = limits.clone();
        IndexedMaxHeap byRoom = byRoom(room, limits.length);
        for (int v : heaviestFirst(graph, u -> graph.weights[u] > Math.max(1, slack))) {
            if (!stay || room[packed[v]] < graph.weights[v]) {
                packed[v] = byRoom.top();
            }
            room[packed[v]] -= graph.weights[v];
            byRoom.put(packed[v], (double) room[packed[v]]);
        }
        return packed;
    }

    private static IndexedMaxHeap byRoom(long[] room, int parts) {
        IndexedMaxHeap heap = new IndexedMaxHeap(parts);
        for (int part = 0; part < parts; part++) {
            heap.put(part, (double) room[part]);
        }
        return heap;
    }

    private static int[] heaviestFirst(Graph graph, IntPredicate chosen) {
        return IntStream.range(0, graph.vertices())
                .filter(chosen)
                .boxed()
                .sorted(Comparator.comparingLong(v -> -graph.weights[v]))
                .mapToInt(v -> v)
                .toArray();
    }
}
