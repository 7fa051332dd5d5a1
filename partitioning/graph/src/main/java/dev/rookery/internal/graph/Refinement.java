package dev.rookery.internal.graph;

/**
 * Refines one level's partition. Local search stalls when the parts that vertices would move to are full, which around
 * hubs is nearly always. So the search also runs with raised limits, after which the {@link Balancer} moves the
 * cheapest vertices out of the overloaded parts.
 */
final class Refinement {
    // Budgets, in passes over the level's graph.
    private static final int SEARCH_PASSES = 4;
    private static final int OVERFILL_PASSES = 5;

    /** How far the limits are raised, as shares of a limit. Each share is used until it stops lowering the cost. */
    private static final double[] OVERFILLS = {0.25, 0.06, 0.015};

    private final Assignment assignment;
    private final FmRefinement search;

    private Refinement(Assignment assignment, StepBudget budget) {
        this.assignment = assignment;
        search = new FmRefinement(assignment, budget);
    }

    /** Takes ownership of {@code parts}. The result's score is no worse than the input's. */
    static Assignment of(Level level, int[] parts, long[] limits, StepBudget budget) {
        Assignment assignment = new Assignment(level, parts, limits, budget);
        Refinement refinement = new Refinement(assignment, budget);
        Balancer.rebalance(assignment);
        refinement.search.run(SEARCH_PASSES * level.graph.size());
        long deadline = budget.steps() + OVERFILL_PASSES * level.graph.size();
        boolean largeGain = false;
        for (int i = 0; i < OVERFILLS.length && (largeGain || budget.steps() < deadline); ) {
            long before = assignment.cost();
            if (!refinement.overfill((long) Math.ceil(OVERFILLS[i] * (double) limits[0]))) {
                break;
            }
            long gain = before - assignment.cost();
            // Large gains, as when a dense core is collapsing into one part, justify exceeding the budget.
            largeGain = gain > before / 50;
            if (gain <= before / 1000) {
                i++;
            }
        }
        return assignment;
    }

    /** Searches with raised limits, and rebalances. Returns false if the search did not use the extra room. */
    private boolean overfill(long extra) {
        Score before = assignment.score();
        int[] saved = assignment.parts.clone();
        assignment.addRoom(extra);
        search.run(0);
        assignment.addRoom(-extra);
        boolean used = assignment.overload() > before.overload();
        if (used) {
            Balancer.rebalance(assignment);
            search.run(0);
        }
        if (before.beats(assignment.score())) {
            for (int v = 0; v < saved.length; v++) {
                if (assignment.parts[v] != saved[v]) {
                    assignment.move(v, saved[v]);
                }
            }
        }
        return used;
    }
}
