package dev.rookery.internal.multipartition.execution;

/**
 * Unwinds a handler that lacks other partitions' objects. The run is undone and repeated, so this exception never
 * becomes an outcome, and saves the cost of a stack trace.
 */
public final class RemoteObjectsMissed extends RuntimeException {
    public RemoteObjectsMissed() {
        super("The command will run again when other partitions' objects have come.", null, false, false);
    }
}
