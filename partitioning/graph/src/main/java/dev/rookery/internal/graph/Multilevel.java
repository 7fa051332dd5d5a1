package dev.rookery.internal.graph;

import org.jspecify.annotations.Nullable;

/** The multilevel scheme: shrink the graph step by step, cut the smallest, and improve the cut on the way back. */
final class Multilevel {
    private static final int PER_PART = Integer.getInteger("perpart", 30);
    private static final int TRIES = Integer.getInteger("tries", 4);
    private static final int FM = Integer.getInteger("fm", 10);
    private static final int BRANCH = Integer.getInteger("branch", 8);
    private static final int[] ANY_PARTS = {};

    private final long[] limits;
    private final Effort effort;

    Multilevel(long[] limits, Effort effort) {
        this.limits = limits;
        this.effort = effort;
    }

    /** Spends about {@code spareSteps} on further attempts, from the first level that is small enough for several. */
    Assignment partition(Level level, long spareSteps) {
        if (spareSteps == 0 || (level.graph.size() * BRANCH * 10 > spareSteps && !isSmall(level))) {
            return attempt(level, spareSteps);
        }
        long deadline = effort.steps() + spareSteps;
        Assignment best = attempt(level, 0);
        for (int i = 1; i < 32 && effort.steps() < deadline && (best.cost() > 0 || best.overload() > 0); i++) {
            best = better(best, attempt(level, 0));
        }
        return best;
    }

    private Assignment attempt(Level level, long spareSteps) {
        Clusters clusters = cluster(level, ANY_PARTS);
        if (clusters == null) {
            return first(level);
        }
        return refine(level, clusters.project(partition(level.contract(clusters, effort), spareSteps).parts));
    }

    /** Improves a partition, and completes it. Clusters stay within its parts, so that it carries over to every level. */
    Assignment improve(Level level, int[] parts) {
        Clusters clusters = cluster(level, parts);
        if (clusters == null) {
            return refine(level, Packing.complete(level.graph, parts, limits));
        }
        return refine(
                level, clusters.project(improve(level.contract(clusters, effort), clusters.coarsen(parts)).parts));
    }

    private boolean isSmall(Level level) {
        return level.graph.vertices() <= PER_PART * limits.length;
    }

    /** Null if the level is small enough, or will not shrink. */
    private @Nullable Clusters cluster(Level level, int[] parts) {
        if (isSmall(level)) {
            return null;
        }
        long maxWeight = 2 * level.graph.totalWeight() / ((long) PER_PART * limits.length);
        Clusters clusters = Clustering.of(level, parts, maxWeight, effort);
        return clusters.count() < 0.9 * level.graph.vertices() ? clusters : null;
    }

    private Assignment first(Level level) {
        if (limits.length > 2) {
            return refine(level, Bisection.recursively(level.graph, limits.length, limits[0], effort));
        }
        Assignment best = refine(level, Bisection.grow(level.graph, limits, effort));
        for (int i = 1; i < TRIES; i++) {
            best = better(best, refine(level, Bisection.grow(level.graph, limits, effort)));
        }
        return best;
    }

    Assignment refine(Level level, int[] parts) {
        Assignment assignment = new Assignment(level, parts, limits, effort);
        Balancer.shed(assignment);
        new LocalSearch(assignment, effort).run(FM * level.graph.size());
        return assignment;
    }

    static Assignment better(Assignment first, Assignment second) {
        return second.score().beats(first.score()) ? second : first;
    }
}
