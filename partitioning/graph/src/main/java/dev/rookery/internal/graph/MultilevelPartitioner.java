package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;

/** Brings a call into the form that {@link Multilevel} works on, and makes sure of what {@link Partitioner} promises. */
final class MultilevelPartitioner implements Partitioner {
    private static final int SPARE = Integer.getInteger("spare", 10);

    @Override
    public Partition partition(Graph graph, Goal goal) throws InterruptedException {
        try {
            Call call = new Call(graph, goal);
            return Partition.of(graph, goal, call.fresh());
        } catch (CancellationException e) {
            throw new InterruptedException();
        }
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
        try {
            return Partition.of(graph, goal, new Call(graph, goal).from(homes, moveCosts));
        } catch (CancellationException e) {
            throw new InterruptedException();
        }
    }

    private static final class Call {
        private final Graph graph;
        private final long divisor;
        private final long[] limits;
        private final Effort effort;
        private final Multilevel multilevel;

        Call(Graph given, Goal goal) {
            long limit = goal.maxPartWeight(given);
            limits = new long[goal.parts()];
            Arrays.fill(limits, limit);
            // A vertex that is too heavy for any part counts as filling one exactly.
            long[] weights = Arrays.stream(given.weights)
                    .map(weight -> Math.min(weight, limit))
                    .toArray();
            // Any sum of edges has to fit an int.
            divisor = 1 + (given.totalEdgeWeight() >> 30);
            int[] arcWeights = divisor == 1
                    ? given.arcWeights
                    : Arrays.stream(given.arcWeights).map(this::scaled).toArray();
            graph = new Graph(given.offsets, given.targets, arcWeights, weights);
            effort = new Effort(goal.seed());
            multilevel = new Multilevel(limits, effort);
        }

        private int scaled(int weight) {
            return (int) ((weight + divisor - 1) / divisor);
        }

        int[] fresh() {
            if (limits.length == 1) {
                return new int[graph.vertices()];
            }
            if (limits.length >= graph.vertices()) {
                return IntStream.range(0, graph.vertices()).toArray();
            }
            Assignment result = packed(multilevel.partition(new Level(graph), SPARE * graph.size() + 100_000));
            Balancer.fillEmptyParts(result);
            return result.parts;
        }

        /** Mending suits a graph that changed a little, and starting afresh one that changed much. Tries both. */
        int[] from(int[] homes, int[] moveCosts) {
            Level level = new Level(
                    graph,
                    homes,
                    Arrays.stream(moveCosts).mapToLong(this::scaled).toArray());
            int[] renamed = Renaming.towardHomes(level, fresh(), limits.length);
            Assignment mended = packed(multilevel.improve(level, homes));
            return Multilevel.better(mended, multilevel.improve(level, renamed)).parts;
        }

        private Assignment packed(Assignment assignment) {
            Assignment best = assignment;
            for (boolean stay : new boolean[] {true, false}) {
                if (best.overload() > 0) {
                    best = Multilevel.better(
                            best, multilevel.refine(best.level, Packing.repack(graph, best.parts, limits, stay)));
                }
            }
            return best;
        }
    }
}
