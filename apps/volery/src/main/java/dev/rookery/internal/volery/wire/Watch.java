package dev.rookery.internal.volery.wire;

/** A session's interest in a path. */
public record Watch(String path, Kind kind) {
    /** A data watch also waits for a node that does not exist yet. */
    public enum Kind {
        DATA,
        CHILDREN,
        PERSISTENT,
        RECURSIVE
    }
}
