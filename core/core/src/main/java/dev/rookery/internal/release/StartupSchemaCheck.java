package dev.rookery.internal.release;

import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.ReplicaFatalError;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Refuses the start of a build that cannot read the partition's schema: that of the state on the node's disk, or the
 * one that is active when the replica joins. Schemas in between do not count, since a later release may have dropped
 * what they declare. Once the replica has joined, a newer schema only keeps it a standby. There is one for each process.
 * For the event loop only.
 */
public final class StartupSchemaCheck {
    private final CommandExecutor executor;
    private final BooleanSupplier fitsOtherPartitions;
    private boolean isOpeningSaved;
    private boolean hasJoined;
    private boolean hasBeenActive;

    /** @param fitsOtherPartitions whether the build's oracle agrees with the keys that the other partitions store */
    public StartupSchemaCheck(CommandExecutor executor, BooleanSupplier fitsOtherPartitions) {
        this.fitsOtherPartitions = fitsOtherPartitions;
        this.executor = executor;
    }

    boolean fitsOtherPartitions() {
        return fitsOtherPartitions.getAsBoolean();
    }

    /** Says whether the snapshot that is being loaded is the one on this node's disk. */
    public void setOpeningSaved(boolean opening) {
        isOpeningSaved = opening;
    }

    void snapshotLoaded(ActiveBuild active) {
        if (isOpeningSaved) {
            check(active, " A node that has missed a release needs that one first.");
        }
    }

    /** Call when the replica has reached its leader's release. */
    void join(ActiveBuild active) {
        if (!hasJoined) {
            check(active, "");
            hasJoined = true;
        }
    }

    void noteIfActive(ActiveBuild active) {
        hasBeenActive |= hasJoined && active.includes(executor.build());
    }

    /** Whether this process's build has been the active one. As a standby it then waits to be replaced, as a rule. */
    boolean hasBeenActive() {
        return hasBeenActive;
    }

    boolean hasJoined() {
        return hasJoined;
    }

    private void check(ActiveBuild active, String hint) {
        List<String> problems =
                active.isOtherThan(executor.build()) ? executor.compatibility().problems(active.schema()) : List.of();
        if (!problems.isEmpty()) {
            throw new ReplicaFatalError(
                    "This build of the service cannot read what the partition stores. " + String.join(" ", problems)
                            + hint,
                    null);
        }
    }
}
