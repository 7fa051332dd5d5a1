package dev.rookery.internal.execution;

import org.jspecify.annotations.Nullable;

/**
 * Something went wrong at this replica that need not have at its peers. It must not become a command's result, so it is
 * an {@link Error}. Unlike a handler's errors, it stops the replica at once.
 */
public final class ReplicaFatalError extends Error {
    public ReplicaFatalError(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
