package dev.rookery.internal.consensus;

/**
 * The place in the log that a snapshot stands for.
 *
 * @param term as it was delivered with that position
 */
public record LogPosition(long position, long term) {
    /** Before the first entry. */
    public static final LogPosition START = new LogPosition(0, 0);
}
