package dev.rookery.internal.release;

/** The build of the service that the partition's log names. It is a function of the log. For the event loop only. */
public final class ActiveBuild {
    /** The log names no build. Every replica runs such a command with its own code. */
    public static final long NONE = 0;

    /** In place of a build: commands that run a handler are answered as busy, because a switch is under way. */
    public static final long SUSPENDED = -1;

    private long id = NONE;
    private long release;
    private boolean suspended;

    /** The active build, or {@link #NONE}. */
    public long id() {
        return id;
    }

    /** How many activations the log has had. */
    public long release() {
        return release;
    }

    public boolean isSuspended() {
        return suspended;
    }

    /** The build that must run a command which is logged or voted on now: {@link #id}, or {@link #SUSPENDED}. */
    public long idForNewCommands() {
        return suspended ? SUSPENDED : id;
    }
}
