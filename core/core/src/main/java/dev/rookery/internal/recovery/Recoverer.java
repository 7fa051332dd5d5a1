package dev.rookery.internal.recovery;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.NodeStatus;
import dev.rookery.RecoveryReport;
import dev.rookery.StateMachine;
import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.admin.backup.BackupFile;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns the data directories that are left of a cluster into a backup. See {@link dev.rookery.Recovery}. */
public final class Recoverer {
    private static final Logger LOG = LoggerFactory.getLogger(Recoverer.class);

    private interface Step<T> {
        T apply(SurvivingDirectories survivors) throws IOException;
    }

    private Recoverer() {}

    public static RecoveryReport plan(ClusterConfig config, List<Path> directories, StateMachine machine) {
        return read(config, directories, machine, (key, name, encoded) -> {});
    }

    /** Passes the sink what a recovery would save, and changes nothing. */
    public static RecoveryReport read(
            ClusterConfig config, List<Path> directories, StateMachine machine, SnapshotSink objects) {
        return with(config, directories, survivors -> replay(config, machine, survivors, objects));
    }

    public static RecoveryReport recover(
            ClusterConfig config, List<Path> directories, StateMachine machine, Path file) {
        BackupFile.requireAbsent(file);
        return with(config, directories, survivors -> {
            requireStopped(config);
            try (SnapshotFile blocks =
                    SnapshotFile.in(requireNonNull(file.toAbsolutePath().getParent()))) {
                blocks.append(
                        BackupFile.toBlock(new BackupFile.Header(new SecureRandom().nextLong() | 1, 1, config.name())));
                SnapshotWriter writer = new SnapshotWriter(LogPosition.START, blocks::append);
                RecoveryReport report = replay(config, machine, survivors, writer);
                writer.finish(SessionTable.Saved.NONE, List.of(), ByteSlice.EMPTY);
                // In this order, so that there is never a backup beside directories that could still serve.
                survivors.fence();
                blocks.commit(file);
                return new RecoveryReport(
                        survivors.report(),
                        report.partitions(),
                        report.commands(),
                        report.gaps(),
                        report.missedMoves(),
                        report.objects());
            }
        });
    }

    public static List<Path> fence(ClusterConfig config, List<Path> directories) {
        List<Path> fenced = with(config, directories, SurvivingDirectories::fence);
        if (fenced.isEmpty()) {
            throw new IllegalArgumentException(
                    "This host lacks the data directory that the settings name; name the directories to fence.");
        }
        return fenced;
    }

    private static <T> T with(ClusterConfig config, List<Path> directories, Step<T> step) {
        try (SurvivingDirectories survivors = new SurvivingDirectories(config)) {
            survivors.open(directories);
            return step.apply(survivors);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "The recovery failed, and can be run again: " + DurableFiles.reason(e) + ".", e);
        } catch (ReplicaFatalError | MalformedException e) {
            throw new IllegalArgumentException(
                    "The service cannot read or run what is stored: "
                            + MessageText.line(String.valueOf(e.getMessage())),
                    e);
        }
    }

    /** A node on another host has no lock here, and would go on serving beside the new cluster. */
    private static void requireStopped(ClusterConfig config) {
        List<String> running = StatusProbe.ask(config, false).stream()
                .filter(NodeStatus::up)
                .map(NodeStatus::name)
                .toList();
        if (!running.isEmpty()) {
            throw new IllegalArgumentException(
                    "The cluster still runs on " + String.join(", ", running) + "; stop every node of it first.");
        }
    }

    private static RecoveryReport replay(
            ClusterConfig config, StateMachine machine, SurvivingDirectories survivors, SnapshotSink objects)
            throws IOException {
        survivors.examine();
        boolean mayRepeat = true;
        while (true) {
            try (ClusterReplay replay = new ClusterReplay(config, machine, survivors.choose(), survivors.stores)) {
                replay.readLogs(OldLogCheck.isAcceptedByOperator());
                List<SurvivingDirectory> successors = replay.emptySuccessors();
                successors.forEach(
                        survivor -> survivor.discard("it was begun empty after its partition had lost its data"));
                if (successors.isEmpty()) {
                    if (tryToFinish(replay, mayRepeat)) {
                        replay.finishChecks();
                        return replay.save(survivors, objects);
                    }
                    mayRepeat = false;
                }
            }
        }
    }

    /**
     * On older objects a handler can take another branch than it first did, and then misread what the other partitions
     * sent for its command.
     */
    private static boolean tryToFinish(ClusterReplay replay, boolean mayRepeat) {
        try {
            replay.finishOpenCommands(mayRepeat);
            return true;
        } catch (ReplicaFatalError | MalformedException e) {
            if (!mayRepeat) {
                throw e;
            }
            LOG.warn(
                    "Commands that a partition has lost cannot be run again, and stay partial: {}",
                    MessageText.line(String.valueOf(e.getMessage())));
            return false;
        }
    }
}
