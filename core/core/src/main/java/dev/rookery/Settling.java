package dev.rookery;

/**
 * What is delayed until all destinations of a multi-partition command have signalled it. Both options are linearizable.
 */
public enum Settling {
    /** Only replies and events wait, as in Genepi. */
    DELAYED_REPLY,
    /** The command itself waits, and so do the commands that the scheduler puts behind it, as in S-SMR. */
    DELAYED_EXECUTION
}
