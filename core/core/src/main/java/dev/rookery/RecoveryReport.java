package dev.rookery;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Recovery} gets back, and what may be missing.
 *
 * @param directories all that were found
 * @param commands those that write, and that the logs leave unfinished or know at some of their partitions only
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
     * @param position how far its snapshot and its log reach
     * @param problem why it may once have reached further, or cannot be used; or null
     * @param fenced whether it is fenced already
     */
    public record Directory(
            Path path, String node, long position, @Nullable String problem, boolean fenced) {}

    /**
     * A partition, and the directory that is used for it.
     *
     * @param survivor null if there is none, so that its keys are lost
     * @param lastEntry the log's time at that position; null if it has none
     * @param complete whether a majority of its members' directories is here and sound, so that the survivor has every committed entry
     * @param absentMembers the members whose directories are not here, and so cannot be fenced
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
        /** It is run where it was missing, so it takes effect at all its partitions. */
        COMPLETED,
        /** It is run at all its partitions, but one of them has lost earlier writes to its keys. So their shares may not fit together. */
        INCONSISTENT,
        /** It takes effect at some of its partitions only. */
        PARTIAL,
        /** It is missing at some partitions, and the others' snapshots do not say whether it took effect there. */
        UNCERTAIN,
        /** It takes effect nowhere. */
        DROPPED
    }

    /**
     * A command, or a step of dynamic placement.
     *
     * @param command its type, keys and id
     * @param missingAt the partitions at which it does not take effect; if there are none, those whose logs lacked it
     */
    public record OpenCommand(String command, List<Integer> partitions, List<Integer> missingAt, Result result) {}

    /** The snapshot of {@code aheadPartition} holds up to so many commands across partitions that {@code partition} has lost. */
    public record Gap(int partition, int aheadPartition, long commands) {}

    /**
     * A partition lacks the steps of dynamic placement after its {@code epoch}, up to {@code latestEpoch}. Keys that left it are taken
     * from where they went.
     *
     * @param slots those that came to it, whose keys may be missing
     * @param keys the single keys that came to it, and of which no copy is left
     */
    public record MissedMoves(int partition, long epoch, long latestEpoch, List<Integer> slots, List<String> keys) {}
}
