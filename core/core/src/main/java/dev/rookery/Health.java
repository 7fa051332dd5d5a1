package dev.rookery;

/** How a {@link Server} stands. */
public enum Health {
    /** It can serve: it has its state, and knows its partition's leader. */
    READY,

    /** It runs, but starts, loads a snapshot, is cut off from a majority, has a disk or a command that hangs, or drains. */
    NOT_READY,

    /**
     * It has stopped, its thread has not answered for ten seconds or its disk for over ten leader timeouts, or a handler hangs here alone. A
     * restart can help.
     */
    DOWN
}
