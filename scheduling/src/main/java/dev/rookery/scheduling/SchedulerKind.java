package dev.rookery.scheduling;

/** The schedulers that need nothing but footprints. */
public enum SchedulerKind {
    /**
     * Measures what tasks cost, and where they run faster. It runs short tasks on the submitting thread or in batches,
     * costly tasks on one worker for each processor, and blocking tasks on more workers.
     */
    AUTO,
    /** One worker runs every task, in order. */
    SEQUENTIAL,
    /** Classes of tasks are assigned to workers in advance. Cheapest when tasks rarely conflict. */
    EARLY,
    /** One dependency graph, indexed by key. */
    LATE,
    /** One dependency graph for each shard of the keys, built in parallel. */
    HYBRID,
    /**
     * Each key has a worker, by a map that is learned from the load and replaced without a pause. It needs the module
     * {@code rookery-balanced}.
     */
    BALANCED;

    static final int MAX_WORKERS = 1024;
    private static final int MIN_AUTO_WORKERS = 32;

    /**
     * One worker for each processor. {@link #AUTO} has at least 32, but uses the extra workers only while some are
     * blocked.
     */
    public int defaultWorkers() {
        int processors = Math.min(Runtime.getRuntime().availableProcessors(), MAX_WORKERS);
        return this == AUTO ? Math.max(processors, MIN_AUTO_WORKERS) : processors;
    }
}
