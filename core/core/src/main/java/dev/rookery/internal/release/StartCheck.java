package dev.rookery.internal.release;

import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.ReplicaFatalError;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Refuses the start of a build that cannot read the partition's schema. Once the replica has joined its partition, a
 * newer schema only keeps it a standby. There is one for each process. For the event loop only.
 */
public final class StartCheck {
    private final CommandExecutor executor;
    private final BooleanSupplier fitsOtherPartitions;
    private boolean hasJoined;

    /** @param fitsOtherPartitions whether the build's oracle agrees with the keys that the other partitions store */
    public StartCheck(CommandExecutor executor, BooleanSupplier fitsOtherPartitions) {
        this.fitsOtherPartitions = fitsOtherPartitions;
        this.executor = executor;
    }

    boolean fitsOtherPartitions() {
        return fitsOtherPartitions.getAsBoolean();
    }

    void joined() {
        hasJoined = true;
    }

    boolean hasJoined() {
        return hasJoined;
    }

    /** Call whenever the replica has loaded or read a schema. */
    void check(ActiveBuild active) {
        List<String> problems = hasJoined || !active.isOtherThan(executor.build())
                ? List.of()
                : executor.schemaProblems(active.schema());
        if (!problems.isEmpty()) {
            throw new ReplicaFatalError(
                    "This build of the service cannot read what the partition stores. " + String.join(" ", problems),
                    null);
        }
    }
}
