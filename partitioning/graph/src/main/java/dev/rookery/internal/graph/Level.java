package dev.rookery.internal.graph;

/**
 * One level of the multilevel hierarchy: a graph, and when repartitioning, each vertex's <i>home</i> (its part before
 * the repartitioning) and the cost of moving it from there.
 */
final class Level {
    final Graph graph;
    final boolean coarse;
    private final int[] homes;
    private final long[] moveCosts;

    /** A level in which no vertex has a home. */
    Level(Graph graph) {
        this(graph, new int[0], new long[0]);
    }

    Level(Graph graph, int[] homes, long[] moveCosts) {
        this(graph, homes, moveCosts, false);
    }

    private Level(Graph graph, int[] homes, long[] moveCosts, boolean coarse) {
        this.graph = graph;
        this.homes = homes;
        this.moveCosts = moveCosts;
        this.coarse = coarse;
    }

    int home(int vertex) {
        return homes.length == 0 ? Partitioner.UNPLACED : homes[vertex];
    }

    boolean isAway(int vertex, int part) {
        return home(vertex) != Partitioner.UNPLACED && home(vertex) != part;
    }

    /**
     * The move cost that a vertex saves by being in a part. It acts like an edge to a vertex that is fixed in the home.
     */
    long homeAffinity(int vertex, int part) {
        return home(vertex) == part ? moveCosts[vertex] : 0;
    }

    /** Makes each cluster one vertex. A partition of the result costs the same as its projection onto this level. */
    Level contract(Clusters clusters, StepBudget budget) {
        Graph smaller = clusters.contract(graph, budget);
        if (homes.length == 0) {
            return new Level(smaller, homes, moveCosts, true);
        }
        long[] costs = new long[smaller.vertices()];
        for (int v = 0; v < homes.length; v++) {
            costs[clusters.of(v)] += moveCosts[v];
        }
        return new Level(smaller, clusters.coarsen(homes), costs, true);
    }
}
