package dev.rookery.benchmarks.placement;

/**
 * The sizes of a run.
 *
 * @param users of the generated graph
 * @param seconds of each phase
 * @param rounds of the turns in which the subjects are compared after the first phase
 */
record PlacementSizes(int replicas, int users, int connections, int seconds, int rounds) {
    static final int PARTITIONS = 4;
    static final PlacementSizes FULL = new PlacementSizes(3, 10_000, 256, 40, 3);
    static final PlacementSizes QUICK = new PlacementSizes(1, 2000, 256, 15, 1);

    /** The end of a phase, by which its placement is judged. */
    int lastSeconds() {
        return Math.max(1, seconds / 4);
    }

    int turnSeconds() {
        return Math.max(1, seconds / 10);
    }
}
