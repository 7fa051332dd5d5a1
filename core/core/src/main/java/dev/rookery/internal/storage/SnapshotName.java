package dev.rookery.internal.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The name of a snapshot or a checkpoint in a data directory.
 *
 * @param generation tells apart those of one position, which arise when the store or the service's classes change
 */
public record SnapshotName(boolean isCheckpoint, long position, int generation) {
    /** Old generations are deleted, so their suffix is one that an operator would not give to a copy. */
    private static final String GENERATION = "_rookery-generation-";

    private static final Pattern NAME =
            Pattern.compile("(snapshot|checkpoint)-([0-9]{1,18})(?:" + GENERATION + "([0-9]{1,9}))?");
    static final Comparator<SnapshotName> BY_AGE =
            Comparator.comparingLong(SnapshotName::position).thenComparingInt(SnapshotName::generation);

    /** Those in the directory, the latest first. */
    public static List<SnapshotName> in(Path root) throws IOException {
        try (Stream<Path> files = Files.list(root)) {
            return files.map(file -> NAME.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .map(name -> new SnapshotName(
                            name.group(1).equals("checkpoint"),
                            Long.parseLong(name.group(2)),
                            name.group(3) == null ? 0 : Integer.parseInt(name.group(3))))
                    .sorted(BY_AGE.reversed())
                    .toList();
        }
    }

    public String fileName() {
        return (isCheckpoint ? "checkpoint-" : "snapshot-")
                + position
                + (generation == 0 ? "" : GENERATION + generation);
    }
}
