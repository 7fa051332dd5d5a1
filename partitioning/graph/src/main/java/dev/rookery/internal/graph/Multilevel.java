package dev.rookery.internal.graph;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Multilevel partitioning: coarsen the graph level by level, partition the coarsest graph, and refine the partition at
 * each level on the way back.
 */
final class Multilevel {
    private static final int COARSEST_VERTICES_PER_PART = 30;
    private static final int COARSEST_VERTICES_OF_BISECTION = 24;
    private static final int GROWING_TRIES = 4;
    private static final int MAX_ATTEMPTS = 32;
    /** The minimum cost of two attempts, in passes over the graph. */
    private static final int PASSES_OF_TWO_ATTEMPTS = 80;

    private static final int[] ANY_PARTS = {};

    private final long[] limits;
    private final StepBudget budget;

    Multilevel(long[] limits, StepBudget budget) {
        this.limits = limits;
        this.budget = budget;
    }

    /**
     * Spends up to about {@code spareSteps} on repeated attempts, from the first level that is small enough for
     * several.
     */
    Assignment partition(Level level, long spareSteps) {
        if (spareSteps < PASSES_OF_TWO_ATTEMPTS * level.graph.size() && !isSmall(level)) {
            return attempt(level, spareSteps);
        }
        long start = budget.steps();
        Assignment best = attempt(level, 0);
        long attempts = Math.min(MAX_ATTEMPTS, spareSteps / Math.max(1, budget.steps() - start));
        for (int i = 1; i < attempts && !best.score().isPerfect(); i++) {
            best = better(best, attempt(level, 0));
        }
        return best;
    }

    private Assignment attempt(Level level, long spareSteps) {
        Clusters clusters = cluster(level, ANY_PARTS);
        if (clusters == null) {
            return first(level);
        }
        return refine(level, clusters.project(partition(level.contract(clusters, budget), spareSteps).parts));
    }

    /**
     * Completes a given partition, and refines it. No cluster spans parts, so the partition carries over to every
     * level.
     */
    Assignment improve(Level level, int[] parts) {
        Clusters clusters = cluster(level, parts);
        if (clusters == null) {
            return refine(level, BinPacking.complete(level.graph, parts, limits));
        }
        return refine(
                level, clusters.project(improve(level.contract(clusters, budget), clusters.coarsen(parts)).parts));
    }

    Assignment refine(Level level, int[] parts) {
        return Refinement.of(level, parts, limitsAt(level), budget);
    }

    /**
     * Coarse vertices rarely meet a tight limit, so on a coarse level a part may exceed its share by half a mean
     * vertex.
     */
    private long[] limitsAt(Level level) {
        if (!level.coarse) {
            return limits;
        }
        double total = (double) level.graph.totalWeight();
        double slack = (Arrays.stream(limits).asDoubleStream().sum() - total) / limits.length;
        long more = (long) Math.max(0, total / level.graph.vertices() / 2 - slack);
        return Arrays.stream(limits).map(limit -> limit + more).toArray();
    }

    private int coarsestVertices() {
        return limits.length == 2 ? COARSEST_VERTICES_OF_BISECTION : COARSEST_VERTICES_PER_PART * limits.length;
    }

    private boolean isSmall(Level level) {
        return level.graph.vertices() <= coarsestVertices();
    }

    /** Null if the level is small enough, or will not shrink. */
    private @Nullable Clusters cluster(Level level, int[] parts) {
        if (isSmall(level)) {
            return null;
        }
        long maxWeight = 2 * level.graph.totalWeight() / coarsestVertices();
        Clusters clusters = Coarsening.of(level, parts, maxWeight, budget);
        return clusters.count() < 0.9 * level.graph.vertices() ? clusters : null;
    }

    private Assignment first(Level level) {
        if (limits.length > 2) {
            return refine(level, Bisection.recursively(level.graph, limits.length, limitsAt(level)[0], budget));
        }
        Assignment best = grown(level, true);
        for (int i = 1; i < GROWING_TRIES && !best.score().isPerfect(); i++) {
            best = better(best, grown(level, i % 2 == 0));
        }
        return best;
    }

    private Assignment grown(Level level, boolean byAffinity) {
        return refine(level, Bisection.grow(level.graph, limitsAt(level), byAffinity, budget));
    }

    static Assignment better(Assignment first, Assignment second) {
        return second.score().beats(first.score()) ? second : first;
    }
}
