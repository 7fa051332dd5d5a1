package dev.rookery.internal.graph;

/**
 * How good an assignment is. Lower is better, and each measure counts only when those before it are equal.
 *
 * @param overload the weight by which parts exceed their limits
 * @param cost the cut, and the costs of the vertices that are away from home
 * @param away how many those are, so that nothing moves for no gain
 */
record Score(long overload, long cost, int away) {
    boolean beats(Score other) {
        if (overload != other.overload) {
            return overload < other.overload;
        }
        return cost != other.cost ? cost < other.cost : away < other.away;
    }

    boolean isPerfect() {
        return overload == 0 && cost == 0;
    }
}
