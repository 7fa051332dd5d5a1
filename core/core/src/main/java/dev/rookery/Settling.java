package dev.rookery;

/** What waits until all destinations of a command have signalled it. Both ways are linearizable. */
public enum Settling {
    /** Only replies and events wait, as in Genepi. */
    DELAYED_REPLY,
    /** The command itself waits, and so do those that the scheduler puts behind it, as in S-SMR. */
    DELAYED_EXECUTION
}
