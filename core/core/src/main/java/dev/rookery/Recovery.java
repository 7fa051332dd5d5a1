package dev.rookery;

import dev.rookery.internal.recovery.Recoverer;
import java.nio.file.Path;
import java.util.List;

/**
 * Gets a cluster's data back from the data directories that are left, as {@code rookery recover} does. It works while the cluster is
 * stopped, and writes a backup, which {@link Admin#restore} loads into a cluster of another name. Immutable. An
 * {@link IllegalArgumentException} says that a call cannot work as it is, and an {@link java.io.UncheckedIOException} that a file
 * cannot be read or written. Each call can be made again.
 */
public final class Recovery {
    private final ClusterConfig config;
    private final List<Path> directories;

    private Recovery(ClusterConfig config, List<Path> directories) {
        this.config = config;
        this.directories = directories;
    }

    /** For the cluster that had these settings. It looks for the nodes' directories in their data directory. */
    public static Recovery of(ClusterConfig config) {
        return new Recovery(
                config.toBuilder().identity(config.identity().orElse("admin")).build(), List.of());
    }

    /** One that uses these directories instead. Each is a node's, or holds nodes' directories. */
    public Recovery from(List<Path> directories) {
        return new Recovery(config, List.copyOf(directories));
    }

    /**
     * Says what {@link #recover} would get back, and changes nothing.
     *
     * @param service an instance of what the cluster ran, which runs the logs again
     */
    public RecoveryReport plan(StateMachine service) {
        return Recoverer.plan(config, directories, service);
    }

    /**
     * Fences the directories for good, and writes their objects and timers to a new backup. No node of the cluster may be running. The
     * backup appears only once all are fenced. Their snapshots and logs stay as they are.
     */
    public RecoveryReport recover(Path backup, StateMachine service) {
        return Recoverer.recover(config, directories, service, backup);
    }

    /**
     * Only fences: for the originals of directories that were copied for a recovery, and for those that turn up after it.
     *
     * @return the directories that are fenced
     */
    public List<Path> fence() {
        return Recoverer.fence(config, directories);
    }
}
