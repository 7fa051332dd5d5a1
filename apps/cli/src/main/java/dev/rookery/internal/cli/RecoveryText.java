package dev.rookery.internal.cli;

import dev.rookery.RecoveryReport;
import dev.rookery.internal.util.MessageText;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Formats a recovery report for an operator. */
final class RecoveryText {
    /** The most items shown of each list. The JSON output has all of them. */
    private static final int MAX_SHOWN = 50;

    private final RecoveryReport report;
    private final List<String> lines = new ArrayList<>();

    private RecoveryText(RecoveryReport report) {
        this.report = report;
    }

    /** @param backup null if nothing has been changed */
    static List<String> of(RecoveryReport report, @Nullable Path backup) {
        RecoveryText text = new RecoveryText(report);
        text.lines.add("Directories:");
        report.directories().forEach(text::directory);
        report.partitions().forEach(text::partition);
        text.commands();
        text.lines.add("");
        text.ending(backup);
        return text.lines;
    }

    private void directory(RecoveryReport.Directory directory) {
        lines.add("  " + directory.path() + ": node " + directory.node()
                + (directory.position() == 0 ? "" : ", up to position " + directory.position())
                + (directory.fenced() ? ", fenced" : "")
                + (directory.problem() == null ? "" : "; " + directory.problem()));
    }

    private void partition(RecoveryReport.Partition partition) {
        int number = partition.partition();
        lines.add("");
        if (partition.survivor() == null) {
            lines.add("Partition " + number + " has no directory with data.");
            lines.add("  All its keys are lost, and its share of every command across partitions.");
        } else {
            lines.add("Partition " + number + " is taken from " + partition.survivor() + ", up to position "
                    + partition.position()
                    + (partition.lastEntry() == null ? "." : ", logged at " + partition.lastEntry() + "."));
            lines.add(
                    partition.complete()
                            ? "  A majority of its directories is here, so its log has every entry that was committed."
                            : "  No majority of its directories is here and sound, so whatever it acknowledged after that is missing.");
        }
        report.gaps().stream()
                .filter(gap -> gap.partition() == number)
                .forEach(gap -> lines.add("  It lacks its share of about " + count(gap.commands(), "command")
                        + " in the snapshot of partition " + gap.aheadPartition() + ", which keeps its own share."));
        report.missedMoves().stream()
                .filter(moves -> moves.partition() == number)
                .forEach(this::missedMoves);
        if (!partition.absentMembers().isEmpty()) {
            lines.add("  Not here, and so not fenced: " + String.join(", ", partition.absentMembers())
                    + ". Fence or erase those directories if they turn up.");
        }
    }

    private void missedMoves(RecoveryReport.MissedMoves moves) {
        lines.add("  It lacks the moves of keys from epoch " + (moves.epoch() + 1) + " to " + moves.latestEpoch()
                + ". Keys that left it are taken from where they went.");
        if (!moves.slots().isEmpty()) {
            lines.add("  The keys of " + count(moves.slots().size(), "slot") + " that came to it may be lost: "
                    + some(moves.slots()) + ".");
        }
        if (!moves.keys().isEmpty()) {
            lines.add("  These keys came to it, and are lost: "
                    + some(moves.keys().stream().map(MessageText::quote).toList()) + ".");
        }
    }

    private void commands() {
        for (RecoveryReport.Result result : RecoveryReport.Result.values()) {
            List<RecoveryReport.OpenCommand> commands = report.commands().stream()
                    .filter(command -> command.result() == result)
                    .toList();
            if (commands.isEmpty()) {
                continue;
            }
            lines.add("");
            String missing = result == RecoveryReport.Result.COMPLETED || result == RecoveryReport.Result.INCONSISTENT
                    ? "; was missing at "
                    : "; missing at ";
            lines.add(heading(result) + " (" + commands.size() + "):");
            commands.stream()
                    .limit(MAX_SHOWN)
                    .forEach(command -> lines.add("  " + command.command() + " on " + partitions(command.partitions())
                            + (result == RecoveryReport.Result.DROPPED
                                            || command.missingAt().isEmpty()
                                    ? ""
                                    : missing + partitions(command.missingAt()))));
            if (commands.size() > MAX_SHOWN) {
                lines.add("  and " + (commands.size() - MAX_SHOWN) + " more, which --json lists");
            }
        }
    }

    private static String heading(RecoveryReport.Result result) {
        return switch (result) {
            case COMPLETED -> "Completed: commands that are run where they were missing";
            case INCONSISTENT ->
                "Inconsistent: commands that are run again without earlier writes to their keys, so check those keys";
            case PARTIAL -> "Partial: commands that take effect at some of their partitions only, so check their keys";
            case UNCERTAIN ->
                "Uncertain: commands that may have taken effect at their other partitions, so check their keys";
            case DROPPED -> "Dropped: logged commands that take effect nowhere";
        };
    }

    private void ending(@Nullable Path backup) {
        if (backup != null) {
            lines.add("Fenced the directories, and saved " + count(report.objects(), "object") + " in " + backup + ".");
            lines.add("On each other host of the old cluster, run this with --fence-only in place of the backup.");
            lines.add("Then start a cluster of another name, and load the backup with \"rookery restore\".");
            return;
        }
        if (report.partitions().stream().allMatch(RecoveryReport.Partition::complete)
                && report.directories().stream().noneMatch(RecoveryReport.Directory::fenced)) {
            lines.add("Every partition has a majority, so the cluster should need no recovery: start its nodes.");
        }
        lines.add("Nothing has been changed. To fence these directories for good and save "
                + count(report.objects(), "object") + ", run this again with the name of a backup and --confirm.");
    }

    private static String partitions(List<Integer> numbers) {
        return (numbers.size() == 1 ? "partition " : "partitions ") + some(numbers);
    }

    private static String some(List<?> items) {
        return items.stream().limit(MAX_SHOWN).map(String::valueOf).collect(Collectors.joining(", "))
                + (items.size() > MAX_SHOWN ? " and " + (items.size() - MAX_SHOWN) + " more" : "");
    }

    private static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
