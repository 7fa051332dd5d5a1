package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The coarsening phase: finds small, densely connected clusters in one pass. A vertex that is still a singleton joins
 * the neighbouring cluster with room to which it has the most edge weight. If that leaves many singletons, as around a
 * hub, singletons that preferred the same cluster are grouped together (two-hop clustering).
 */
final class Coarsening {
    private static final int MAX_MEMBERS = 6;
    private static final int SHUFFLED_BLOCK = 256;
    private static final int NONE = -1;

    private final Level level;
    private final Graph graph;
    private final int[] parts;
    private final long maxWeight;
    private final StepBudget budget;
    private final EdgeWeightAccumulator edgeWeights;

    // A cluster's label is the number of its first vertex.
    private final int[] labels;
    private final long[] weights;
    private final byte[] members;
    private final int[] favourites;
    private int count;

    private Coarsening(Level level, int[] parts, long maxWeight, StepBudget budget) {
        this.level = level;
        this.parts = parts;
        this.maxWeight = maxWeight;
        this.budget = budget;
        graph = level.graph;
        count = graph.vertices();
        edgeWeights = new EdgeWeightAccumulator(count);
        labels = IntStream.range(0, count).toArray();
        weights = graph.weights.clone();
        members = new byte[count];
        Arrays.fill(members, (byte) 1);
        favourites = new int[count];
    }

    /** Unless {@code parts} is empty, the members of a cluster have the same part and the same home. */
    static Clusters of(Level level, int[] parts, long maxWeight, StepBudget budget) {
        Coarsening coarsening = new Coarsening(level, parts, maxWeight, budget);
        int[] order = coarsening.byRisingDegree();
        for (int v : order) {
            if (coarsening.isSingleton(v)) {
                coarsening.choose(v);
            }
        }
        coarsening.groupSingletons();
        return new Clusters(coarsening.labels);
    }

    /**
     * Orders the vertices roughly by degree, so that leaves choose before hubs. It shuffles only within blocks, for
     * cache locality.
     */
    private int[] byRisingDegree() {
        int[] starts = new int[Integer.SIZE + 1];
        for (int v = 0; v < labels.length; v++) {
            starts[magnitude(v) + 1]++;
        }
        for (int i = 1; i < starts.length; i++) {
            starts[i] += starts[i - 1];
        }
        int[] order = new int[labels.length];
        for (int v = 0; v < labels.length; v++) {
            order[starts[magnitude(v)]++] = v;
        }
        int from = 0;
        for (int end : starts) {
            while (from < end) {
                int to = Math.min(end, from + SHUFFLED_BLOCK);
                budget.shuffle(order, from, to);
                from = to;
            }
        }
        return order;
    }

    private int magnitude(int v) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(graph.degree(v));
    }

    private void choose(int v) {
        edgeWeights.addNeighbors(graph, v, labels);
        budget.spend(StepBudget.VISIT + graph.degree(v));
        int best = NONE;
        int bestEdgeWeight = 0;
        int favourite = NONE;
        int favouriteEdgeWeight = 0;
        int size = edgeWeights.size();
        // The first of equal clusters wins, so start at a random index.
        for (int i = 0, at = budget.randomBelow(size); i < size; i++, at = at + 1 == size ? 0 : at + 1) {
            int cluster = edgeWeights.label(at);
            int edgeWeight = edgeWeights.weightOf(cluster);
            if (edgeWeight > bestEdgeWeight && kind(cluster) == kind(v)) {
                if (edgeWeight > favouriteEdgeWeight) {
                    favourite = cluster;
                    favouriteEdgeWeight = edgeWeight;
                }
                if (hasRoom(cluster, v)) {
                    best = cluster;
                    bestEdgeWeight = edgeWeight;
                }
            }
        }
        edgeWeights.clear();
        favourites[v] = favourite;
        // Stay a singleton rather than join a weakly connected cluster, from which a good cut would separate the
        // vertex.
        if (best != NONE && 2L * bestEdgeWeight >= favouriteEdgeWeight) {
            join(v, best);
        }
    }

    /** Vertices with no edges are always grouped, since that cannot harm the cut. */
    private void groupSingletons() {
        boolean stalled = count > labels.length / 2;
        int[] openByFavourite = new int[stalled ? labels.length : 0];
        Arrays.fill(openByFavourite, NONE);
        Map<Long, Integer> openByKind = new HashMap<>();
        for (int v = 0; v < labels.length; v++) {
            if (graph.degree(v) == 0) {
                openByKind.put(kind(v), joinOrOpen(v, openByKind.getOrDefault(kind(v), NONE)));
            } else if (stalled && isSingleton(v) && favourites[v] != NONE) {
                openByFavourite[favourites[v]] = joinOrOpen(v, openByFavourite[favourites[v]]);
            }
        }
    }

    private int joinOrOpen(int v, int cluster) {
        if (cluster != NONE && hasRoom(cluster, v)) {
            join(v, cluster);
        }
        return labels[v];
    }

    private long kind(int v) {
        return parts.length == 0 ? 0 : parts[v] * (Goal.MAX_PARTS + 1L) + level.home(v);
    }

    private boolean isSingleton(int v) {
        return members[labels[v]] == 1;
    }

    private boolean hasRoom(int cluster, int v) {
        return members[cluster] < MAX_MEMBERS && weights[cluster] + graph.weights[v] <= maxWeight;
    }

    private void join(int v, int cluster) {
        count--;
        labels[v] = cluster;
        members[cluster]++;
        weights[cluster] += graph.weights[v];
    }
}
