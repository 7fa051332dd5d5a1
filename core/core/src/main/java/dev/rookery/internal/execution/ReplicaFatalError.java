package dev.rookery.internal.execution;

import org.jspecify.annotations.Nullable;

/**
 * A failure at this replica that may not have happened at its peers. It must not become a command's result, so it is an
 * {@link Error}. Unlike an error that a handler throws, it stops the replica at once.
 */
public class ReplicaFatalError extends Error {
    public ReplicaFatalError(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
