package dev.rookery.internal.backup;

import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.placement.CurrentPlacement;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.BackupCommandType;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.schema.KeptFields;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.capture.SnapshotCoordinator;
import dev.rookery.internal.snapshot.transfer.SnapshotSender;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A partition's side of backups and restores. Each {@link BackupCommandType} takes effect when it is sequenced. */
public final class BackupParticipant {
    /**
     * How many leader timeouts a backup waits for its mark. After that, this replica must be isolated or far behind.
     */
    private static final int MARK_TIMEOUTS = 10;

    private static final long GRANT_POLL_MILLIS = 10;

    private final ReplicaContext context;
    private final CurrentPlacement currentPlacement;
    private final SessionTable sessions;
    private final SnapshotCoordinator snapshots;
    private final BooleanSupplier mayServe;
    private final ActiveBuild active;
    /** The backups that wait for their mark, by token. The limit on snapshot transfers bounds the map. */
    private final Map<Long, SnapshotSender> awaitingMark = new LinkedHashMap<>();

    /**
     * Creates a participant with no backup in progress.
     *
     * @param mayServe whether the {@link ServingHistory} lets this replica expose its state now
     */
    public BackupParticipant(
            ReplicaContext context,
            CurrentPlacement currentPlacement,
            SessionTable sessions,
            SnapshotCoordinator snapshots,
            BooleanSupplier mayServe,
            ActiveBuild active) {
        this.active = active;
        this.mayServe = mayServe;
        this.context = context;
        this.currentPlacement = currentPlacement;
        this.sessions = sessions;
        this.snapshots = snapshots;
    }

    public void serve(Connection connection, long token) {
        // A key that is placed everywhere is saved by only one partition.
        SnapshotSender sender = SnapshotSender.ofNewSnapshot(context.environment(), connection, 0, () -> {
            Placement atMark = currentPlacement.get();
            return key -> atMark.backupPartition(key) == context.self().partition();
        });
        awaitingMark.put(token, sender);
        connection.onEnd(() -> awaitingMark.remove(token, sender));
        askForMark(connection);
        context.loop().schedule(MARK_TIMEOUTS * context.leaderTimeoutMillis(), () -> {
            if (awaitingMark.remove(token, sender)) {
                sender.failed("the backup's mark has not reached it");
            }
        });
    }

    public boolean awaitsMark() {
        return !awaitingMark.isEmpty();
    }

    private void askForMark(Connection connection) {
        if (mayServe.getAsBoolean()) {
            connection.send(new AdminFrame.Done());
        } else if (connection.isOpen()) {
            context.loop().schedule(GRANT_POLL_MILLIS, () -> askForMark(connection));
        }
    }

    public void sequencing(Envelope command) {
        SystemCommand systemCommand = command.system();
        if (systemCommand == BackupCommandType.MARK) {
            SnapshotSender sender = awaitingMark.remove(BackupCommandType.token(command));
            if (sender != null && mayServe.getAsBoolean()) {
                sender.describe(active.schema());
                snapshots.beginNow(sender);
            } else if (sender != null) {
                sender.failed("its role has changed");
            }
        } else if (systemCommand == BackupCommandType.BEGIN_RESTORE) {
            sessions.setRestoring(BackupCommandType.token(command));
            active.remember(KeptFields.addTo(active.schema(), command.payload()));
        } else if (systemCommand == BackupCommandType.END_RESTORE
                && sessions.restoring() == BackupCommandType.token(command)) {
            sessions.setRestoring(BackupCommandType.NONE);
        }
    }

    public void close() {
        List.copyOf(awaitingMark.values()).forEach(sender -> sender.failed("it is being restored"));
    }
}
