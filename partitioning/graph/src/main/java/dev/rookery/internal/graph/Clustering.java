package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Finds small, well-knit clusters by label propagation: each vertex joins the neighbouring cluster that draws it most and
 * has room. Those left alone are grouped by the cluster that they would have liked, which shrinks stars and dust.
 */
final class Clustering {
    private static final int MAX_MEMBERS = Integer.getInteger("members", 6);
    private static final int ROUNDS = Integer.getInteger("lp", 2);
    private static final int PENALTY = Integer.getInteger("pen", 0);
    private static final int PICKY = Integer.getInteger("picky", 50);
    private static final int BLOCK = Integer.getInteger("block", 256);

    private final Level level;
    private final Graph graph;
    private final int[] parts;
    private final long maxWeight;
    private final Effort effort;
    private final int[] labels;
    private final long[] weights;
    private final int[] members;
    private final int[] favourites;
    private final Tally tally;

    private Clustering(Level level, int[] parts, long maxWeight, Effort effort) {
        this.level = level;
        this.parts = parts;
        this.maxWeight = maxWeight;
        this.effort = effort;
        graph = level.graph;
        labels = new int[graph.vertices()];
        Arrays.setAll(labels, v -> v);
        weights = graph.weights.clone();
        members = new int[graph.vertices()];
        Arrays.fill(members, 1);
        favourites = new int[graph.vertices()];
        tally = new Tally(graph.vertices());
    }

    /** The members of a cluster have the same home, and the same entry in {@code parts} unless that is empty. */
    static Clusters of(Level level, int[] parts, long maxWeight, Effort effort) {
        Clustering clustering = new Clustering(level, parts, maxWeight, effort);
        int[] order = clustering.byRisingDegree();
        for (int round = 0; round < ROUNDS; round++) {
            for (int v : order) {
                if (round > 0 || clustering.members[clustering.labels[v]] == 1) clustering.choose(v);
            }
        }
        clustering.groupLoners();
        return new Clusters(clustering.labels);
    }

    /** Roughly so, and shuffled only within blocks, for the processor's cache. */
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
                int to = Math.min(end, from + BLOCK);
                effort.shuffle(order, from, to);
                from = to;
            }
        }
        return order;
    }

    private int magnitude(int vertex) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(graph.degree(vertex));
    }

    private void choose(int v) {
        tally.addNeighbors(graph, v, labels);
        effort.spend(1 + graph.degree(v));
        int own = labels[v];
        long weight = graph.weights[v];
        int best = own;
        double mean = 1e-9 + (double) graph.totalWeight() / labels.length;
        double bestRating = rating(tally.weightOf(own), weights[own], mean);
        int favourite = -1;
        double favouriteRating = 0;
        int size = tally.size();
        for (int i = 0, at = effort.randomBelow(size); i < size; i++, at = at + 1 == size ? 0 : at + 1) {
            int cluster = tally.label(at);
            int w = tally.weightOf(cluster);
            if (cluster == own || rating(w, weight, mean) <= bestRating) continue;
            double rating = rating(w, weights[cluster] + weight, mean);
            if (rating > bestRating && alike(v, cluster)) {
                if (rating > favouriteRating) {
                    favourite = cluster;
                    favouriteRating = rating;
                }
                if (hasRoom(cluster, v)) {
                    best = cluster;
                    bestRating = rating;
                }
            }
        }
        tally.clear();
        favourites[v] = favourite;
        if (best != own && bestRating * 100 >= favouriteRating * PICKY) {
            join(v, best);
        }
    }

    private static double rating(int w, long weight, double mean) {
        return PENALTY == 0 ? w : w / (mean * 100 / PENALTY + weight);
    }

    private void groupLoners() {
        int clusters = 0;
        for (int count : members) {
            clusters += count > 0 ? 1 : 0;
        }
        boolean stuck = clusters > labels.length / 2;
        int[] open = new int[labels.length];
        Arrays.fill(open, -1);
        Map<Long, Integer> openDust = new HashMap<>();
        for (int v = 0; v < labels.length; v++) {
            if (members[labels[v]] == 1 && (stuck || graph.degree(v) == 0)) {
                int favourite = favourites[v];
                if (favourite >= 0) {
                    open[favourite] = joinOrOpen(v, open[favourite]);
                } else if (graph.degree(v) == 0) {
                    openDust.put(kind(v), joinOrOpen(v, openDust.getOrDefault(kind(v), -1)));
                }
            }
        }
    }

    private int joinOrOpen(int v, int cluster) {
        if (cluster >= 0 && hasRoom(cluster, v)) {
            join(v, cluster);
        }
        return labels[v];
    }

    /** A cluster is named after the vertex that it began with, and all who join are of that one's kind. */
    private boolean alike(int v, int cluster) {
        return kind(v) == kind(cluster);
    }

    private long kind(int v) {
        return parts.length == 0 ? 0 : parts[v] * (Goal.MAX_PARTS + 1L) + level.home(v);
    }

    private boolean hasRoom(int cluster, int v) {
        return members[cluster] < MAX_MEMBERS && weights[cluster] + graph.weights[v] <= maxWeight;
    }

    private void join(int v, int cluster) {
        members[labels[v]]--;
        weights[labels[v]] -= graph.weights[v];
        labels[v] = cluster;
        members[cluster]++;
        weights[cluster] += graph.weights[v];
    }
}
