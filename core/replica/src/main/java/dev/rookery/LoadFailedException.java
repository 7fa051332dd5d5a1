package dev.rookery;

/** A {@linkplain Client#load bulk load} stopped, because the command at {@link #index()} has no result. */
public final class LoadFailedException extends RookeryException {
    private final long index;

    public LoadFailedException(long index, Throwable cause) {
        super("The load stopped at command " + index + ": " + cause.getMessage());
        initCause(cause);
        this.index = index;
    }

    /** Counted from 0. All commands before it took effect; up to 4,096 after it may have. The cause tells of this one. */
    public long index() {
        return index;
    }
}
