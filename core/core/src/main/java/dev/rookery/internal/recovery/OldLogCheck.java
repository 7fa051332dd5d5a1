package dev.rookery.internal.recovery;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.EngineProvider;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.plugins.Engines;
import dev.rookery.internal.server.ReplicaServer;
import dev.rookery.internal.storage.DataDirectory;
import dev.rookery.internal.storage.DataDirectoryMetadata;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.upgrade.ReplayComparison;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refuses a log of the first release whose commands would have other results today; see {@link ReplayComparison}. A log
 * with a later entry has passed that comparison, which comes before this release writes anything. It still needs its old
 * placement until a snapshot covers the old entries.
 */
public final class OldLogCheck {
    private static final Logger LOG = LoggerFactory.getLogger(OldLogCheck.class);

    /** Ends the reading of a log, whose old entries all come first. */
    private static final class LaterEntryFound extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /**
     * The first release's entries in a log.
     *
     * @param last the position of the last of them, or 0
     * @param areChecked whether an entry of this release follows them
     */
    private record OldEntries(long last, boolean areChecked) {
        static final OldEntries NONE = new OldEntries(0, true);
    }

    private final Path root;
    private final LogReplay replay;
    private final ReplayComparison comparison;
    private final boolean acceptsDifference;

    private OldLogCheck(Path root, LogReplay replay, boolean acceptsDifference) {
        this.root = root;
        this.replay = replay;
        this.acceptsDifference = acceptsDifference;
        this.comparison = new ReplayComparison(
                () -> replay.state().store(),
                replay.state().executor().objects().hasMigrations());
        replay.state().executor().intercept(comparison);
    }

    /** Checks the node's directory if its log has entries of the first release. It changes no file. */
    public static void beforeStart(ClusterConfig config, Node self, StateMachine machine) {
        Path root =
                config.dataDirectory().map(data -> data.resolve(self.name())).orElse(null);
        // The location oracle runs none of the service's handlers.
        if (root == null || self.partition() == Node.ORACLE) {
            return;
        }
        try (SurvivingDirectories survivors = new SurvivingDirectories(config)) {
            OldEntries old = oldEntries(config, root);
            if (old.last() > 0 && (!old.areChecked() || otherPlacement(config, root) != null)) {
                survivors.open(List.of(root));
                survivors.examine();
                if (survivors.usable().anyMatch(survivor -> old.last() > survivor.snapshotPosition())) {
                    requireSamePlacement(config, root);
                    LOG.info("{} checks that the earlier release's log gives the same results", self.name());
                    replay(config, machine, survivors);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(root + " cannot be used: " + DurableFiles.reason(e) + ".", e);
        } catch (ReplicaFatalError | MalformedException e) {
            throw new IllegalArgumentException(
                    self.name() + " cannot read or run what is stored: "
                            + MessageText.line(String.valueOf(e.getMessage())),
                    e);
        }
    }

    /** A start does not ask, for such a log: replicas with different snapshots would end with different states. */
    static boolean isAcceptedByOperator() {
        return Boolean.getBoolean(ReplicaServer.ACCEPT_PROPERTY);
    }

    /** Begins to check a replay that has read nothing yet. Returns null if its log needs no check. */
    static @Nullable OldLogCheck of(
            ClusterConfig config, SurvivingDirectory survivor, LogReplay replay, boolean acceptsDifference)
            throws IOException {
        OldEntries old = oldEntries(config, survivor.root);
        if (old.last() > survivor.snapshotPosition()) {
            requireSamePlacement(config, survivor.root);
        }
        return old.last() > 0 && !old.areChecked() ? new OldLogCheck(survivor.root, replay, acceptsDifference) : null;
    }

    /** Call after each entry: later entries may make no sense to a replay that has gone another way. */
    void refuseDifference() {
        String difference = comparison.difference();
        if (difference != null && !acceptsDifference) {
            throw new IllegalArgumentException("The log that the earlier release left in " + root
                    + " would give other results with this release. " + difference
                    + " The directory is unchanged. Start the cluster with the earlier release, take a backup, and"
                    + " restore it into a new cluster of this release. If that cannot be done, rookery recover with -D"
                    + ReplicaServer.ACCEPT_PROPERTY + "=true makes a backup with the new results.");
        }
    }

    /** Call when the replay has run all that it can. */
    void finish() {
        List<CommandTask> open = replay.state().dispatcher().unfinishedTasks();
        open.forEach(task -> comparison.checkMigrations(task.invocation()));
        comparison.compareObjects();
        refuseDifference();
        if (comparison.difference() != null) {
            LOG.warn(
                    "The log in {} gives other results than it did with the earlier release, from this one on. {}",
                    root,
                    comparison.difference());
        }

        if (!open.isEmpty()) {
            LOG.warn(
                    "{} commands in {} wait for other partitions, so their results cannot be compared with the"
                            + " earlier release's. The first is {}.",
                    open.size(),
                    root,
                    open.get(0).describe());
        }
    }

    /** The first release's only partition refused the keys that its oracle does not know if the placement was dynamic. */
    private static void requireSamePlacement(ClusterConfig config, Path root) throws IOException {
        String stored = otherPlacement(config, root);
        if (stored != null) {
            throw new IllegalArgumentException(root + " has a log of the earlier release, whose placement was " + stored
                    + ". Set that placement, and switch only after the node has run and been stopped cleanly.");
        }
    }

    /** The placement with which the first release ran an only partition, if the settings have another; otherwise null. */
    private static @Nullable String otherPlacement(ClusterConfig config, Path root) throws IOException {
        String stored = DataDirectoryMetadata.read(root.resolve(DataDirectory.IDENTITY))
                .settings()
                .get("placement");
        return config.initialPartitions() == 1
                        && !EnumNames.of(config.placement()).equals(stored)
                ? stored
                : null;
    }

    private static void replay(ClusterConfig config, StateMachine machine, SurvivingDirectories survivors)
            throws IOException {
        try (ClusterReplay replay = new ClusterReplay(config, machine, survivors.choose(), survivors.stores)) {
            replay.readLogs(false);
            replay.runTasks();
            replay.finishChecks();
        }
    }

    private static OldEntries oldEntries(ClusterConfig config, Path root) throws IOException {
        AtomicLong last = new AtomicLong();
        Path identity = root.resolve(DataDirectory.IDENTITY);
        try {
            if (!Files.exists(identity)
                    || DataDirectoryMetadata.read(identity).format() != 1
                    || !(Engines.named(config.engine()) instanceof EngineProvider.Durable engine)) {
                return OldEntries.NONE;
            }
            engine.read(
                    root.resolve(DataDirectory.LOG_DIRECTORY),
                    new LogPosition(Long.MAX_VALUE, 0),
                    new SizeLimits(config.maxCommandBytes()).maxEntryBytes(),
                    (at, entry) -> {
                        if (!Batch.isOfFirstRelease(entry)) {
                            throw new LaterEntryFound();
                        }
                        last.set(at.position());
                    });
            return new OldEntries(last.get(), false);
        } catch (LaterEntryFound e) {
            return new OldEntries(last.get(), true);
        } catch (CorruptStorageException needsNoCheck) {
            // No server starts with a damaged identity, and the data directory says why.
            return OldEntries.NONE;
        }
    }
}
