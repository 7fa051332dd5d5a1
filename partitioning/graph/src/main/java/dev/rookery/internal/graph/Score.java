package dev.rookery.internal.graph;

/** Lower is better, and balance comes first. The cost is the cut and the moves' costs, up to a constant. */
record Score(long overload, long cost) {
    boolean beats(Score other) {
        return overload != other.overload ? overload < other.overload : cost < other.cost;
    }
}
