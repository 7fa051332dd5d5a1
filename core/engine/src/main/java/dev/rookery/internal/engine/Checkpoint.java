package dev.rookery.internal.engine;

/**
 * The place in the log that a snapshot stands for.
 *
 * @param term as it was delivered with that position
 */
public record Checkpoint(long position, long term) {
    /** Before the first entry. */
    public static final Checkpoint START = new Checkpoint(0, 0);
}
