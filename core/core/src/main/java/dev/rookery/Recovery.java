package dev.rookery;

import dev.rookery.internal.recovery.Recoverer;
import java.nio.file.Path;
import java.util.List;

/**
 * Recovers a cluster's data from the surviving data directories, as {@code rookery recover} does. It works while the
 * cluster is stopped, and writes a backup, which {@link Admin#restore} loads into a cluster of another name. Immutable.
 *
 * <p>A method that has failed can be called again. An {@link IllegalArgumentException} means that the request is invalid, and an
 * {@link java.io.UncheckedIOException} that a file cannot be read or written.
 */
public final class Recovery {
    private final ClusterConfig config;
    private final List<Path> directories;

    private Recovery(ClusterConfig config, List<Path> directories) {
        this.config = config;
        this.directories = directories;
    }

    /**
     * A recovery of the cluster that had these settings. It looks for the nodes' directories in the settings' data
     * directory.
     */
    public static Recovery of(ClusterConfig config) {
        return new Recovery(
                config.toBuilder().identity(config.identity().orElse("admin")).build(), List.of());
    }

    /** A copy that uses these directories instead. Each is a node's directory, or contains nodes' directories. */
    public Recovery withDirectories(List<Path> directories) {
        return new Recovery(config, List.copyOf(directories));
    }

    /**
     * Reports what {@link #recover} would recover, and changes nothing.
     *
     * @param service an instance of the cluster's service, used to replay the logs
     */
    public RecoveryReport plan(StateMachine service) {
        return Recoverer.plan(config, directories, service);
    }

    /**
     * Fences the directories permanently, so that no node starts from them again, and writes their objects and timers
     * to a new backup. No node of the cluster may be running. The backup appears only once all directories are fenced.
     * Their snapshots and logs are not changed.
     */
    public RecoveryReport recover(Path backup, StateMachine service) {
        return Recoverer.recover(config, directories, service, backup);
    }

    /**
     * Fences the directories without writing a backup. Use it for the originals of directories that were copied for a
     * recovery, and for directories that are found later.
     *
     * @return the directories that are fenced
     */
    public List<Path> fence() {
        return Recoverer.fence(config, directories);
    }
}
