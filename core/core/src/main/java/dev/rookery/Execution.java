package dev.rookery;

/** Who runs a plain command whose keys are on several partitions. Results are the same either way. */
public enum Execution {
    /** Each of them does, and gets the others' objects, as in S-SMR. It takes one message delay. */
    EXCHANGE,
    /**
     * The one that has most of its objects borrows the rest, runs it, and returns what it wrote, as in DynaStar. It takes two
     * message delays, and spares the others the handler and each other's objects.
     */
    BORROW
}
