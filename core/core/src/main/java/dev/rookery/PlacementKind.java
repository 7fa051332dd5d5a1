package dev.rookery;

/** Whether keys stay where they are. */
public enum PlacementKind {
    /** Each key stays on the partition of its slot, and the partitions are fixed. */
    STATIC,
    /** A location oracle moves keys to where they are used, and partitions can be added and removed. */
    DYNAMIC
}
