package dev.rookery.internal.graph;

/**
 * Partitions graphs. Equal arguments give equal results, on every machine. A call runs on the caller's thread, ends
 * soon after an interrupt, and changes none of its arguments; any number of threads may call at once.
 */
public interface Partitioner {
    /** The current part of a vertex that has none. */
    int UNPLACED = -1;

    static Partitioner multilevel() {
        return new MultilevelPartitioner();
    }

    /** Seeks the smallest cut within the goal's bound. No part is empty while another has two vertices. */
    Partition partition(Graph graph, Goal goal) throws InterruptedException;

    /**
     * Seeks the smallest sum of the cut and the costs of the vertices that move, within the goal's bound. If the
     * current placement is complete and within the bound, the result is no worse.
     *
     * @param current each vertex's part. One that is {@link #UNPLACED}, or in a part that the goal does not have, goes
     *     anywhere for free.
     * @param moveCosts for each vertex, the edge weight that its move must take out of the cut to be worthwhile
     */
    Partition repartition(Graph graph, Goal goal, int[] current, int[] moveCosts) throws InterruptedException;
}
