package dev.rookery;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Recovery} recovers, and what may be missing.
 *
 * @param directories all data directories that were found
 * @param commands the writing commands that the logs leave unfinished, or that only some of their partitions know
 * @param objects how many objects and timers the backup holds
 */
public record RecoveryReport(
        List<Directory> directories,
        List<Partition> partitions,
        List<OpenCommand> commands,
        List<Gap> gaps,
        List<MissedMoves> missedMoves,
        long objects) {
    /**
     * A node's data directory.
     *
     * @param position the last log position that its snapshot and its log cover
     * @param problem why the directory may have lost entries, or cannot be used; or null
     * @param fenced whether the directory is fenced already
     */
    public record Directory(
            Path path, String node, long position, @Nullable String problem, boolean fenced) {}

    /**
     * A partition, and the directory that is used for it.
     *
     * @param survivor the directory that is used; null if there is none, so that the partition's keys are lost
     * @param lastEntry the log's time at {@code position}; null if there is none
     * @param complete whether a majority of the members' directories is present and undamaged, so that the survivor has
     *     every committed entry
     * @param absentMembers the members whose directories were not found, and so cannot be fenced
     */
    public record Partition(
            int partition,
            @Nullable Path survivor,
            long position,
            @Nullable Instant lastEntry,
            boolean complete,
            List<String> absentMembers) {}

    /** What becomes of an {@link OpenCommand}. */
    public enum Result {
        /** The command is run where it was missing, so it takes effect at all its partitions. */
        COMPLETED,
        /**
         * The command is run at all its partitions, but one of them has lost earlier writes to the command's keys. So
         * its effects at different partitions may be inconsistent.
         */
        INCONSISTENT,
        /** The command takes effect at some of its partitions only. */
        PARTIAL,
        /**
         * The command is missing at some partitions, and the other partitions' snapshots do not say whether it took
         * effect there.
         */
        UNCERTAIN,
        /** The command takes effect nowhere. */
        DROPPED
    }

    /**
     * A command, or a placement change.
     *
     * @param command its type, keys and id
     * @param missingAt the partitions at which it does not take effect; if there are none, the partitions whose logs
     *     lacked it
     */
    public record OpenCommand(String command, List<Integer> partitions, List<Integer> missingAt, Result result) {}

    /**
     * The snapshot of {@code aheadPartition} includes up to {@code commands} multi-partition commands that
     * {@code partition} has lost.
     */
    public record Gap(int partition, int aheadPartition, long commands) {}

    /**
     * A partition lacks the placement changes after its {@code epoch}, up to {@code latestEpoch}. Keys that moved away
     * from it are taken from their new partitions.
     *
     * @param slots the slots that moved to the partition, whose keys may be missing
     * @param keys the single keys that moved to the partition, and of which no copy is left
     */
    public record MissedMoves(int partition, long epoch, long latestEpoch, List<Integer> slots, List<String> keys) {}
}
