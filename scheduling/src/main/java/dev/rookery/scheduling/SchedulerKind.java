package dev.rookery.scheduling;

/** The schedulers that need nothing but footprints. */
public enum SchedulerKind {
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
    BALANCED
}
