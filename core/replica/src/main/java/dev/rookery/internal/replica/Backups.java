package dev.rookery.internal.replica;

import dev.rookery.ListKeys;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.net.Connection;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.wire.BackupStep;
import dev.rookery.internal.wire.Envelope;
import dev.rookery.internal.wire.Upkeep;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A partition's part in backups and restores. Each {@link BackupStep} acts where it takes its place. */
final class Backups {
    /** So many leader timeouts, after which this replica must be cut off or far behind. */
    private static final int MARK_PATIENCE = 10;

    private static final long GRANT_POLL_MILLIS = 10;

    private final Site site;
    private final Cuts cuts;
    private final BooleanSupplier mayServe;
    /** By token. The limit on donations bounds them. */
    private final Map<Long, Donation> awaitingMark = new LinkedHashMap<>();

    /** @param mayServe whether the {@link ServingHistory} lets this replica show its state now */
    Backups(Site site, Cuts cuts, BooleanSupplier mayServe) {
        this.mayServe = mayServe;
        this.site = site;
        this.cuts = cuts;
    }

    /** Why a client's command is refused, as things stand with a restore; or null. */
    static @Nullable String refusal(Envelope command, long restoring) {
        BackupStep step = BackupStep.of(command.type());
        if (step == BackupStep.LOAD || step == BackupStep.END_RESTORE) {
            return restoring != BackupStep.NONE && restoring == BackupStep.token(command)
                    ? null
                    : "That backup is not being restored.";
        }
        boolean served = restoring == BackupStep.NONE
                || step == BackupStep.BEGIN_RESTORE
                || command.type().equals(CommandType.of(ListKeys.class).name());
        return served ? null : "The cluster is being restored from a backup; wait for that, or run the restore again.";
    }

    void serve(Connection connection, long token) {
        // A key that every partition holds is saved by one.
        Donation donation = Donation.ofCut(site.environment(), connection, 0, () -> {
            Placement atMark = site.placement();
            return key -> atMark.actor(key) == site.self().partition();
        });
        awaitingMark.put(token, donation);
        connection.onEnd(() -> awaitingMark.remove(token, donation));
        askForMark(connection);
        site.loop().schedule(MARK_PATIENCE * site.config().leaderTimeout().toMillis(), () -> {
            if (awaitingMark.remove(token, donation)) {
                donation.failed("the backup's mark has not reached it");
            }
        });
    }

    boolean awaitsMark() {
        return !awaitingMark.isEmpty();
    }

    private void askForMark(Connection connection) {
        if (mayServe.getAsBoolean()) {
            connection.send(new Upkeep.Done());
        } else if (connection.isOpen()) {
            site.loop().schedule(GRANT_POLL_MILLIS, () -> askForMark(connection));
        }
    }

    void placing(Envelope command) {
        BackupStep step = BackupStep.of(command.type());
        if (step == BackupStep.MARK) {
            Donation donation = awaitingMark.remove(BackupStep.token(command));
            if (donation != null && mayServe.getAsBoolean()) {
                cuts.beginNow(donation);
            } else if (donation != null) {
                donation.failed("its role has changed");
            }
        } else if (step == BackupStep.BEGIN_RESTORE) {
            site.sessions().setRestoring(BackupStep.token(command));
        } else if (step == BackupStep.END_RESTORE && site.sessions().restoring() == BackupStep.token(command)) {
            site.sessions().setRestoring(BackupStep.NONE);
        }
    }

    void close() {
        List.copyOf(awaitingMark.values()).forEach(donation -> donation.failed("it is being restored"));
    }
}
