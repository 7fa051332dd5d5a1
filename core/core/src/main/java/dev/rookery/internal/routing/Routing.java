package dev.rookery.internal.routing;

/**
 * The four roles through which a replica deals with other partitions. With a single partition, only the router does
 * anything.
 */
public interface Routing {
    CommandRouter router();

    default RouterLoad load() {
        return RouterLoad.NONE;
    }

    default LeadershipListener leadership() {
        return LeadershipListener.NONE;
    }

    default SnapshotSection snapshotSection() {
        return SnapshotSection.NONE;
    }
}
