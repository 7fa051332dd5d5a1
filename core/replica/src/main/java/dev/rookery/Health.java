package dev.rookery;

/** How a {@link Server} stands. */
public enum Health {
    /** It is whole, and knows its partition's leader. */
    READY,

    /** It runs, but starts, is refilled, is cut off from a majority, or drains. A restart would not help. */
    NOT_READY,

    /** It has stopped, or its thread has not answered for ten seconds. */
    DOWN
}
