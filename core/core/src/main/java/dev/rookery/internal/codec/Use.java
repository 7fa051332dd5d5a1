package dev.rookery.internal.codec;

/** What the values of a type are for. */
enum Use {
    COMMAND,
    /** A result or an event. */
    RESULT,
    /** A stored object. */
    STATE
}
