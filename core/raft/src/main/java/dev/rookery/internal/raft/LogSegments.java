package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.Directories;
import dev.rookery.internal.consensus.LogPosition;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log's segment files as recovery finds them, and the chain of segments that continues from the snapshot without a
 * gap. A crash during a write, a truncation, a purge or a snapshot's installation leaves files outside that chain, and
 * so does damage. {@link LogRecovery} decides which it was.
 */
final class LogSegments {
    static final String OPEN = "log_inprogress_";

    private static final Logger LOG = LoggerFactory.getLogger(LogSegments.class);
    private static final Pattern NAME = Pattern.compile("log_(?:inprogress_([0-9]{1,18})|([0-9]{1,18})-([0-9]{1,18}))");
    private static final long NO_TERM = -1;

    /**
     * One segment file.
     *
     * @param start the index of its first entry
     * @param end the index after its last valid entry
     * @param namedEnd the index up to which its name shows that the log once reached
     * @param bytes its size up to {@code end}
     * @param termAtSnapshot the term of its entry at the snapshot's position, if it has that entry
     */
    private record Segment(
            Path file,
            boolean open,
            long start,
            long end,
            long namedEnd,
            int bytes,
            long lastTerm,
            long termAtSnapshot) {}

    private final Path directory;
    private final LogPosition snapshot;
    private final List<Segment> all = new ArrayList<>();
    private final List<Segment> kept;

    /**
     * Reads the files, and changes none.
     *
     * @param mayHaveHoles see {@link SegmentReader}; applies only to the open segment
     */
    LogSegments(Path directory, LogPosition snapshot, boolean mayHaveHoles) throws IOException {
        this.directory = directory;
        this.snapshot = snapshot;
        for (Matcher name : names(directory)) {
            all.add(read(name, mayHaveHoles));
        }
        all.sort(Comparator.comparingLong(Segment::start).thenComparing(Segment::open));
        this.kept = chainFromSnapshot();
    }

    /**
     * For each file, the index of its first entry and the index after its last, by its name. The open segment has no
     * end.
     */
    static Map<Long, Long> namedRanges(Path directory) throws IOException {
        Map<Long, Long> ranges = new HashMap<>();
        for (Matcher name : names(directory)) {
            ranges.put(start(name), isOpen(name) ? Long.MAX_VALUE : namedEnd(name));
        }
        return ranges;
    }

    /** For each file, the index of its first entry and its size. */
    static NavigableMap<Long, Long> sizes(Path directory) throws IOException {
        NavigableMap<Long, Long> sizes = new TreeMap<>();
        for (Matcher name : names(directory)) {
            sizes.put(start(name), Files.size(directory.resolve(name.group())));
        }
        return sizes;
    }

    /** How far the snapshot and the log reach without a gap. */
    long position() {
        return kept.isEmpty() ? snapshot.position() : last(kept).end();
    }

    /** How far the log once reached, by the names of its files. */
    long namedPosition() {
        return all.stream().mapToLong(Segment::namedEnd).max().orElse(0);
    }

    long lastTerm() {
        return all.stream().mapToLong(Segment::lastTerm).max().orElse(NO_TERM);
    }

    /** Whether a fetched snapshot shows that the log's later entries are from a deposed leader. */
    boolean isSuperseded() {
        return kept.isEmpty()
                && all.stream()
                        .anyMatch(
                                segment -> segment.termAtSnapshot() != NO_TERM && segment.end() > snapshot.position());
    }

    /** The file that ends too early, or the directory if a whole file is missing. */
    Path pathOfGap() {
        return all.stream()
                .filter(segment ->
                        segment.end() == position() && (segment.open() || segment.end() < segment.namedEnd()))
                .map(Segment::file)
                .findFirst()
                .orElse(directory);
    }

    /** Copies the files that reach or lie beyond the gap. */
    void copyRestTo(Path target) throws IOException {
        Directories.create(target);
        for (Segment segment : all) {
            if (segment.end() >= position()) {
                Files.copy(
                        segment.file(),
                        target.resolve(segment.file().getFileName()),
                        StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    /**
     * Deletes everything but the log up to {@link #position}, fsyncs that, and gives its files the names that Ratis
     * expects. After a crash in this method, the next start finds the same position.
     *
     * @return the index before the last segment, up to which all segments are closed; or -1 if no segment is left
     */
    long align() throws IOException {
        // Delete the newest first: a deposed leader's entries must not outlast the entry that shows them to be stale.
        for (int i = all.size() - 1; i >= 0; i--) {
            if (!kept.contains(all.get(i))) {
                Files.delete(all.get(i).file());
                Directories.sync(directory);
            }
        }
        for (Segment segment : kept) {
            boolean truncate = Files.size(segment.file()) > segment.bytes();
            if (truncate || segment.open()) {
                try (FileChannel channel = FileChannel.open(segment.file(), StandardOpenOption.WRITE)) {
                    // A killed process can leave records that were never fsynced, and Ratis takes all that it reads as
                    // durable.
                    channel.truncate(segment.bytes()).force(true);
                }
            }
            if (segment.end() < segment.namedEnd()) {
                Path renamed = directory.resolve("log_" + segment.start() + "-" + (segment.end() - 1));
                LOG.info("{} ends early, and is now {}", segment.file(), renamed.getFileName());
                Files.move(segment.file(), renamed, StandardCopyOption.ATOMIC_MOVE);
            }
        }
        Directories.sync(directory);
        return kept.isEmpty() ? -1 : last(kept).start() - 1;
    }

    private static List<Matcher> names(Path directory) throws IOException {
        if (!Files.exists(directory)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> NAME.matcher(file.getFileName().toString()))
                    .filter(Matcher::matches)
                    .toList();
        }
    }

    private static boolean isOpen(Matcher name) {
        return name.group(1) != null;
    }

    private static long start(Matcher name) {
        return Long.parseLong(name.group(isOpen(name) ? 1 : 2));
    }

    private static long namedEnd(Matcher name) {
        return isOpen(name) ? start(name) : Long.parseLong(name.group(3)) + 1;
    }

    private Segment read(Matcher name, boolean mayHaveHoles) throws IOException {
        Path file = directory.resolve(name.group());
        boolean open = isOpen(name);
        long start = start(name);
        long namedEnd = namedEnd(name);
        SegmentReader reader = new SegmentReader(file, open && mayHaveHoles);
        // Ratis does not fsync a file that it has truncated and renamed, so ignore records beyond the end in the name.
        int count = (int) (open ? reader.records() : Math.min(reader.records(), Math.max(0, namedEnd - start)));
        if (count > 0 && reader.entry(0).getIndex() != start) {
            throw new CorruptStorageException(file, "its entries are not those that its name says");
        }
        long atSnapshot = snapshot.position() - 1 - start;
        return new Segment(
                file,
                open,
                start,
                start + count,
                namedEnd,
                reader.bytesOf(count),
                count > 0 ? reader.entry(count - 1).getTerm() : NO_TERM,
                atSnapshot >= 0 && atSnapshot < count
                        ? reader.entry((int) atSnapshot).getTerm()
                        : NO_TERM);
    }

    private List<Segment> chainFromSnapshot() {
        List<Segment> chain = new ArrayList<>();
        boolean goesOn = false;
        for (Segment segment : all) {
            if (segment.end() == segment.start()) {
                continue;
            }
            if (chain.isEmpty() || last(chain).open() || last(chain).end() != segment.start()) {
                if (goesOn) {
                    continue;
                }
                chain.clear();
            }
            chain.add(segment);
            goesOn |= segment.start() == snapshot.position() || segment.termAtSnapshot() == snapshot.term();
        }
        return goesOn ? chain : List.of();
    }

    private static Segment last(List<Segment> segments) {
        return segments.get(segments.size() - 1);
    }
}
