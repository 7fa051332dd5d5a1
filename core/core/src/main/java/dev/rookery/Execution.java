package dev.rookery;

/**
 * Which partitions run a multi-partition command that is neither {@link Independent} nor an {@link Audit}. Results are
 * the same either way.
 */
public enum Execution {
    /**
     * Every partition of the command runs it, and receives the other partitions' objects, as in S-SMR. This takes one
     * message delay.
     */
    EXCHANGE,
    /**
     * The partition that has most of the command's objects borrows the rest, runs the command, and returns what it
     * wrote, as in DynaStar. This takes two message delays, but the other partitions neither run the handler nor
     * receive each other's objects.
     */
    BORROW
}
