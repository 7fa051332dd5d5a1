package dev.rookery.internal.store;

/**
 * Unwinds work on the event loop that needs the disk, so that another thread can do it again. It is an {@link Error}
 * because it must never become a command's result.
 */
public final class NotCachedError extends Error {
    public NotCachedError() {
        super("The command will run again, off the event loop.", null, false, false);
    }
}
