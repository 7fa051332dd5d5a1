package dev.rookery;

/** A {@linkplain Client#load bulk load} stopped, because the command at {@link #index()} has no result. */
public final class LoadFailedException extends RuntimeException {
    private final long index;

    public LoadFailedException(long index, Throwable cause) {
        super("The load stopped at command " + index + ": " + cause.getMessage(), cause);
        this.index = index;
    }

    /** Counted from 0. All commands before it took effect; some after it may have. */
    public long index() {
        return index;
    }
}
