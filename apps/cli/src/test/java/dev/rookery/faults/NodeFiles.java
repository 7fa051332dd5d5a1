package dev.rookery.faults;

import dev.rookery.Clusters;
import dev.rookery.internal.storage.DurableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** One node's data directory, to watch and to damage. It knows the formats, and shares no code with their readers. */
record NodeFiles(Path root) {
    /** What can be seen of a snapshot that is written or received. */
    enum Step {
        BEGUN(StandardWatchEventKinds.ENTRY_CREATE, PARTIAL),
        PART_WRITTEN(StandardWatchEventKinds.ENTRY_MODIFY, PARTIAL),
        NAMED(StandardWatchEventKinds.ENTRY_CREATE, SNAPSHOT),
        OLD_ONE_DELETED(StandardWatchEventKinds.ENTRY_DELETE, SNAPSHOT);

        @SuppressWarnings("ImmutableEnumChecker") // The standard kinds are constants.
        private final WatchEvent.Kind<Path> event;

        private final String name;

        Step(WatchEvent.Kind<Path> event, String name) {
            this.event = event;
            this.name = name;
        }
    }

    interface Action {
        void run() throws IOException;
    }

    /** A record of the log, from its length to its checksum. */
    private record Span(int start, int end) {}

    private static final String PARTIAL = "rookery-.*\\.partial";
    private static final String SNAPSHOT = "(snapshot|checkpoint)-[\\d-]+";
    private static final int SEGMENT_HEADER_BYTES = 8;

    /** Acts as soon as the system tells of that step. */
    void await(Step step, Action action) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + Clusters.PATIENCE.toNanos();
        try (WatchService watch = root.getFileSystem().newWatchService()) {
            root.register(watch, step.event);
            for (WatchKey key;
                    (key = watch.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) != null;
                    key.reset()) {
                if (key.pollEvents().stream()
                        .anyMatch(event -> String.valueOf(event.context()).matches(step.name))) {
                    action.run();
                    return;
                }
            }
        }
        throw new AssertionError("No snapshot in " + root + " came to the step " + step);
    }

    List<Path> partials() throws IOException {
        return named(PARTIAL);
    }

    /** The position of the latest snapshot, or 0. */
    long snapshotPosition() throws IOException {
        return named(SNAPSHOT).stream().mapToLong(NodeFiles::firstNumber).max().orElse(0);
    }

    /** The latest snapshot, or the file of the latest checkpoint that every start reads whole. */
    Path snapshot() throws IOException {
        Path latest = named(SNAPSHOT).stream()
                .max(Comparator.comparingLong(NodeFiles::firstNumber).thenComparing(Path::getFileName))
                .orElseThrow();
        return Files.isDirectory(latest) ? latest.resolve("records") : latest;
    }

    /** The position of the first entry in the log's files, or 0. */
    long logStart() throws IOException {
        return named("log_.*").stream()
                .mapToLong(file -> firstNumber(file) + 1)
                .min()
                .orElse(0);
    }

    /** Leaves the start of one more record, as a power cut in a write does. False if no segment is being written. */
    boolean tearLog(Random random) throws IOException {
        for (Path file : named("log_inprogress_.*")) {
            byte[] bytes = Files.readAllBytes(file);
            List<Span> records = records(bytes);
            if (!records.isEmpty()) {
                Span last = records.get(records.size() - 1);
                int end = last.end() + 1 + random.nextInt(last.end() - last.start() - 1);
                // The space behind it may or may not have been allotted.
                byte[] torn = Arrays.copyOf(bytes, random.nextBoolean() ? end : Math.max(end, bytes.length));
                System.arraycopy(bytes, last.start(), torn, last.end(), end - last.end());
                Files.write(file, torn);
                return true;
            }
        }
        return false;
    }

    /** Flips a bit of the snapshot, or of a record of the log, and returns the file. */
    Path flipBit(Random random) throws IOException {
        List<Path> segments = named("log_\\d+-\\d+");
        Path file =
                segments.isEmpty() || random.nextBoolean() ? snapshot() : segments.get(random.nextInt(segments.size()));
        byte[] bytes = Files.readAllBytes(file);
        bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
        return Files.write(file, bytes);
    }

    /** Takes whole records off the end of the log: some or all of the last segment's, or its file. */
    void loseLogTail(Random random) throws IOException {
        Path file = named("log_.*").stream()
                .max(Comparator.comparingLong(NodeFiles::firstNumber))
                .orElseThrow();
        byte[] bytes = Files.readAllBytes(file);
        List<Span> records = records(bytes);
        if (records.isEmpty() || random.nextInt(3) == 0) {
            Files.delete(file);
        } else {
            Files.write(
                    file,
                    Arrays.copyOf(
                            bytes, records.get(random.nextInt(records.size())).start()));
        }
    }

    /** Deletes or empties any segment of the log. */
    void loseSegment(Random random) throws IOException {
        Path file = FaultTrial.anyOf(named("log_.*"), random);
        if (random.nextBoolean()) {
            Files.delete(file);
        } else {
            Files.write(file, new byte[0]);
        }
    }

    void wipe() throws IOException {
        DurableFiles.deleteTree(root);
    }

    /** Those that are whole. */
    private static List<Span> records(byte[] segment) {
        List<Span> records = new ArrayList<>();
        for (int at = SEGMENT_HEADER_BYTES; at < segment.length && segment[at] != 0; ) {
            int start = at;
            int length = 0;
            for (int shift = 0; at < segment.length && (shift == 0 || segment[at - 1] < 0); shift += 7) {
                length |= (segment[at++] & 0x7f) << shift;
            }
            CRC32C crc = new CRC32C();
            int entryEnd = at + length;
            at = entryEnd + Integer.BYTES;
            if (at <= segment.length) {
                crc.update(segment, start, entryEnd - start);
            }
            if (at > segment.length || ByteBuffer.wrap(segment).getInt(entryEnd) != (int) crc.getValue()) {
                // The kill has torn it already.
                return List.of();
            }
            records.add(new Span(start, at));
        }
        return records;
    }

    private static long firstNumber(Path file) {
        return Long.parseLong(file.getFileName().toString().replaceFirst("\\D*(\\d+).*", "$1"));
    }

    private List<Path> named(String pattern) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(file -> file.getFileName().toString().matches(pattern))
                    .sorted()
                    .toList();
        } catch (UncheckedIOException deletedMeanwhile) {
            return named(pattern);
        }
    }
}
