package dev.rookery.benchmarks.placement;

/**
 * The sizes of a run.
 *
 * @param users of the generated graph
 * @param seconds of each phase
 * @param rounds of the turns in which the subjects are compared after the first phase
 */
record Plan(int replicas, int users, int connections, int seconds, int rounds) {
    static final int PARTITIONS = 4;
    static final Plan FULL = new Plan(3, 10_000, 256, 40, 3);
    static final Plan QUICK = new Plan(1, 2000, 256, 15, 1);

    /** The end of a phase, by which its placement is judged. */
    int lastSeconds() {
        return Math.max(1, seconds / 4);
    }

    int turnSeconds() {
        return Math.max(1, seconds / 10);
    }
}
