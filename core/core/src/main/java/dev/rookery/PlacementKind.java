package dev.rookery;

/** Whether keys move with the load. Partitions can be added and removed with either. */
public enum PlacementKind {
    /** Each key stays with its slot, and slots move only when a partition is added or removed. */
    STATIC,
    /** A location oracle moves keys to where they are used. */
    DYNAMIC
}
