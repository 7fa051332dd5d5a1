package dev.rookery.internal.graph;

/**
 * The quality of an assignment. Lower is better, and the components are compared in order.
 *
 * @param overload the weight by which parts exceed their limits
 * @param cost the cut, plus the move costs of the vertices that are not in their home part
 * @param away the number of those vertices, so that no vertex moves without a gain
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
