package dev.rookery.benchmarks.partitioner;

import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.Partition;
import dev.rookery.internal.graph.Partitioner;

/** A partition, and the time that it took without reading and writing. */
record TimedPartition(Partition partition, double millis) {

    static TimedPartition ofRookery(Graph graph, Goal goal) throws InterruptedException {
        long start = System.nanoTime();
        Partition partition = Partitioner.multilevel().partition(graph, goal);
        return new TimedPartition(partition, (System.nanoTime() - start) / 1e6);
    }
}
