package dev.rookery;

/** The health of a {@link Server}, for liveness and readiness checks. */
public enum Health {
    /**
     * The server can serve: it has loaded its state, and knows its partition's leader. A {@linkplain
     * NodeStatus#standby standby} is ready once it has caught up, unless its build waits to become the active one.
     */
    READY,

    /**
     * The server is running, but is starting, loading a snapshot, draining or disconnected from a majority, or its disk
     * or a command hangs.
     */
    NOT_READY,

    /**
     * The server has stopped, its protocol thread has not responded for ten seconds, its disk has not responded for
     * over ten leader timeouts, or a handler hangs at this replica only. A restart can help.
     */
    DOWN
}
