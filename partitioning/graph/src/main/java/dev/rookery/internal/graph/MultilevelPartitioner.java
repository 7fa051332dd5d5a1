package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

/** Validates the arguments of a call, and hands them to a {@link PartitionRun}. */
final class MultilevelPartitioner implements Partitioner {

    @Override
    public Partition partition(Graph graph, Goal goal) throws InterruptedException {
        return run(graph, goal, PartitionRun::partition);
    }

    @Override
    public Partition repartition(Graph graph, Goal goal, int[] current, int[] moveCosts) throws InterruptedException {
        if (current.length != graph.vertices() || Arrays.stream(current).anyMatch(part -> part < UNPLACED)) {
            throw new IllegalArgumentException("Each vertex needs a current part from 0 up, or UNPLACED.");
        }
        if (moveCosts.length != graph.vertices() || Arrays.stream(moveCosts).anyMatch(cost -> cost < 0)) {
            throw new IllegalArgumentException("Each vertex needs a move cost from 0 up.");
        }
        int[] homes = Arrays.stream(current)
                .map(part -> part < goal.parts() ? part : UNPLACED)
                .toArray();
        return run(graph, goal, partitionRun -> partitionRun.repartition(homes, moveCosts));
    }

    private static Partition run(Graph graph, Goal goal, Function<PartitionRun, int[]> work)
            throws InterruptedException {
        try {
            return Partition.of(graph, goal, work.apply(new PartitionRun(graph, goal)));
        } catch (CancellationException e) {
            throw new InterruptedException();
        }
    }
}
