package dev.rookery.internal.graph;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * One call of the partitioner. It scales the graph's weights for {@link Multilevel}, and provides the guarantees that
 * {@link Partitioner} documents.
 */
final class PartitionRun {
    // The budget for further attempts: some passes over the graph, plus steps for each part, which help small graphs.
    private static final int SPARE_PASSES = 4;
    private static final long SPARE_STEPS_PER_PART = 40_000;
    private static final long MAX_SPARE_STEPS_FOR_PARTS = 1_000_000;

    private final Graph graph;
    private final long divisor;
    private final long[] limits;
    private final Multilevel multilevel;

    PartitionRun(Graph given, Goal goal) {
        StepBudget budget = new StepBudget(goal.seed());
        budget.spend(given.size());
        long limit = goal.maxPartWeight(given);
        limits = new long[goal.parts()];
        Arrays.fill(limits, limit);
        multilevel = new Multilevel(limits, budget);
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
    }

    private int scaled(int weight) {
        return (int) ((weight + divisor - 1) / divisor);
    }

    int[] partition() {
        if (limits.length == 1) {
            return new int[graph.vertices()];
        }
        if (limits.length >= graph.vertices()) {
            return IntStream.range(0, graph.vertices()).toArray();
        }
        long spareSteps =
                SPARE_PASSES * graph.size() + Math.min(MAX_SPARE_STEPS_FOR_PARTS, SPARE_STEPS_PER_PART * limits.length);
        Assignment result = packed(multilevel.partition(new Level(graph), spareSteps));
        Balancer.fillEmptyParts(result);
        return result.parts;
    }

    /**
     * Repartitions, and takes the best of three results. Moving single vertices is never worse than the current
     * placement. Moving clusters follows a graph that has drifted. Only partitioning from scratch helps when the
     * current placement has little to do with the graph.
     */
    int[] repartition(int[] homes, int[] moveCosts) {
        Level level = new Level(
                graph, homes, Arrays.stream(moveCosts).mapToLong(this::scaled).toArray());
        Assignment best = multilevel.refine(level, BinPacking.complete(graph, homes, limits));
        if (best.score().isPerfect()) {
            return best.parts;
        }
        best = Multilevel.better(best, packed(multilevel.improve(level, homes)));
        int[] renamed = PartRemapping.towardHomes(level, partition(), limits.length);
        return Multilevel.better(best, packed(multilevel.improve(level, renamed))).parts;
    }

    /** Repacks if a part is still overloaded, which means that its vertices fit nowhere until other vertices move. */
    private Assignment packed(Assignment assignment) {
        Assignment best = assignment;
        for (boolean stay : new boolean[] {true, false}) {
            if (best.overload() > 0) {
                best = Multilevel.better(
                        best, multilevel.refine(best.level, BinPacking.repack(graph, best.parts, limits, stay)));
            }
        }
        return best;
    }
}
