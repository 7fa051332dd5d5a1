package dev.rookery.internal.consensus;

/**
 * The position in the log up to which a snapshot reaches.
 *
 * @param term the term that was delivered with that position
 */
public record LogPosition(long position, long term) {
    /** Before the first entry. */
    public static final LogPosition START = new LogPosition(0, 0);
}
