package dev.rookery.internal.graph;

/**
 * Improves one level's partition. Local search stalls when the parts that draw vertices are full, and around hubs that is
 * nearly always. So it also runs with raised limits, after which the parts shed the vertices that they can best spare.
 */
final class Refinement {
    // Budgets, in passes over the level's graph.
    private static final int SEARCH_PASSES = 4;
    private static final int OVERFILL_PASSES = 5;

    /** How far the limits are raised, as shares of a limit. Each is used until it stops paying. */
    private static final double[] OVERFILLS = {0.25, 0.06, 0.015};

    private final Assignment assignment;
    private final FmRefinement search;

    private Refinement(Assignment assignment, StepBudget budget) {
        this.assignment = assignment;
        search = new FmRefinement(assignment, budget);
    }

    /** Takes over {@code parts}. The result's score is no worse. */
    static Assignment of(Level level, int[] parts, long[] limits, StepBudget budget) {
        Assignment assignment = new Assignment(level, parts, limits, budget);
        Refinement refinement = new Refinement(assignment, budget);
        Balancer.shed(assignment);
        refinement.search.run(SEARCH_PASSES * level.graph.size());
        long deadline = budget.steps() + OVERFILL_PASSES * level.graph.size();
        boolean thriving = false;
        for (int i = 0; i < OVERFILLS.length && (thriving || budget.steps() < deadline); ) {
            long before = assignment.cost();
            if (!refinement.overfill((long) Math.ceil(OVERFILLS[i] * (double) limits[0]))) {
                break;
            }
            long gain = before - assignment.cost();
            // While a dense core is collapsing into one part, the gains are worth more than the budget.
            thriving = gain > before / 50;
            if (gain <= before / 1000) {
                i++;
            }
        }
        return assignment;
    }

    /** False if the search had no use for the extra room. */
    private boolean overfill(long extra) {
        Score before = assignment.score();
        int[] saved = assignment.parts.clone();
        assignment.addRoom(extra);
        search.run(0);
        assignment.addRoom(-extra);
        boolean used = assignment.overload() > before.overload();
        if (used) {
            Balancer.shed(assignment);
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
