package dev.rookery.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.EngineSettings;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.consensus.TestGroup;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test has a copy of the files that a real engine has written, with several segments and no snapshot. */
class LogRecoveryTest {
    private static final int ENTRY_BYTES = 100_000;
    private static final int PAGE_BYTES = 4096;

    @TempDir
    static Path originals;

    private static Member self;
    private static long position;

    private Path directory;
    private LogFiles files;
    private List<Path> segments;
    private Path open;
    private AcknowledgedState promised;

    enum Loss {
        OPEN_SEGMENT_MISSING,
        OPEN_SEGMENT_EMPTIED,
        OPEN_SEGMENT_SHORTENED,
        HOLE_IN_OPEN_SEGMENT,
        FIRST_SEGMENT_MISSING,
        INNER_SEGMENT_MISSING,
        INNER_SEGMENT_EMPTIED,
        INNER_SEGMENT_SHORTENED,
        TERM_LOWERED,
        VOTE_FORGOTTEN,
        VOTE_FILE_EMPTIED,
        VOTE_FILE_MISSING,
        PROMISES_EMPTIED,
        PROMISES_MISSING
    }

    @BeforeAll
    static void writeALog() throws IOException {
        try (TestGroup group = new TestGroup(new RaftProvider(), 2, originals)) {
            group.startAll().write(8, ENTRY_BYTES);
            group.awaitAgreement();
            self = TestGroup.member(0, 0, group.address(0));
            position = group.host(0).position();
        }
    }

    @BeforeEach
    void copyIt(@TempDir Path temporary) throws IOException {
        directory = temporary.resolve("log");
        Path original = originals.resolve("test-0");
        try (Stream<Path> all = Files.walk(original)) {
            for (Path file : all.toList()) {
                Files.copy(file, directory.resolve(original.relativize(file)));
            }
        }
        files = LogFiles.of(settings(LogPosition.START));
        try (Stream<Path> all = Files.list(files.current())) {
            segments = all.filter(file -> file.getFileName().toString().startsWith("log_"))
                    .sorted(Comparator.comparingLong(LogRecoveryTest::start))
                    .toList();
        }
        open = segments.get(segments.size() - 1);
        promised = AcknowledgedState.read(files.acknowledgedState());
    }

    @Test
    void aStopLeavesExactlyHowFarTheLogReached() throws IOException {
        assertThat(promised.position()).isEqualTo(position);
        assertThat(recover().acknowledged()).isEqualTo(promised);
    }

    @ParameterizedTest
    @EnumSource
    void aReplicaThatHasLessThanItPromisedWaitsForALaterTermAlsoAfterARestart(Loss loss) throws IOException {
        inflict(loss);

        LogRecovery.Result first = recover();
        LogRecovery.Result second = recover();

        assertThat(first.damage().orElseThrow()).contains(directory.toString(), "is damaged");
        assertThat(first.acknowledged().repairTerm())
                .isEqualTo(first.acknowledged().term())
                .isEqualTo(promised.term() + 1);
        assertThat(second.acknowledged()).isEqualTo(first.acknowledged());
    }

    @Test
    void theSegmentsBehindAGapAreSetAside() throws IOException {
        byte[] content = Files.readAllBytes(open);
        inflict(Loss.INNER_SEGMENT_MISSING);

        assertThat(recover().acknowledged().position()).isEqualTo(start(segments.get(1)));

        assertThat(open).doesNotExist();
        assertThat(files.damaged().resolve(open.getFileName())).hasBinaryContent(content);
    }

    @Test
    void aSegmentThatTheSnapshotCoversIsNoLoss() throws IOException {
        inflict(Loss.INNER_SEGMENT_MISSING);

        LogRecovery.Result result = recover(new LogPosition(start(segments.get(2)), promised.term()));

        assertThat(result.acknowledged()).isEqualTo(promised);
        assertThat(segments.get(0)).doesNotExist();
    }

    @Test
    void aTailThatAFetchedSnapshotContradictsIsNoLoss() throws IOException {
        LogRecovery.Result result = recover(new LogPosition(2, promised.term() + 1));

        assertThat(result.acknowledged()).isEqualTo(promised.withPosition(2));
        assertThat(segments).noneMatch(Files::exists);
    }

    /** The open segment is the last write here, of which a power cut may keep any pages. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 7, 30})
    void aHoleInAWriteThatWasNeverAcknowledgedIsNoLoss(int page) throws IOException {
        promise(start(open));
        zero(open, Math.max("RaftLog1".length(), page * PAGE_BYTES), (page + 1) * PAGE_BYTES);

        assertThat(recover().acknowledged()).isEqualTo(promised);
        assertThat(new LogSegments(files.current(), LogPosition.START, false).position())
                .isEqualTo(start(open) + page * PAGE_BYTES / ENTRY_BYTES);
    }

    /** Each bit says whether one of the steps of cutting into the second segment has reached the disk. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
    void aCrashAnywhereInATruncationIsNoLoss(int steps) throws IOException {
        Path cut = segments.get(1);
        promise(start(cut) + 1);
        if ((steps & 1) != 0) {
            Files.delete(segments.get(2));
        }
        if ((steps & 2) != 0) {
            Files.delete(open);
        }
        if ((steps & 4) != 0) {
            shorten(cut, new SegmentReader(cut, false).bytesOf(1));
        }
        if ((steps & 8) != 0) {
            Files.move(cut, cut.resolveSibling("log_" + start(cut) + "-" + start(cut)));
        }

        assertThat(recover().acknowledged()).isEqualTo(promised);

        LogSegments left = new LogSegments(files.current(), LogPosition.START, false);
        assertThat(left.namedPosition()).isLessThanOrEqualTo(left.position());
    }

    @Test
    void filesOfAReleaseThatKeptNoPromisesOpenWhole() throws IOException {
        asAnEarlierReleaseLeftThem(promised.term());

        assertThat(recover().damage()).isEmpty();
        assertThat(new LogSegments(files.current(), LogPosition.START, false).position())
                .isEqualTo(position);
    }

    @Test
    void withoutPromisesTheNamesOfTheSegmentsShowAGap() throws IOException {
        asAnEarlierReleaseLeftThem(promised.term());
        inflict(Loss.INNER_SEGMENT_SHORTENED);

        assertThat(recover().acknowledged().needsRepair()).isTrue();
    }

    @Test
    void aTermThatNoFileKnowsAnyMoreIsRefused() throws IOException {
        asAnEarlierReleaseLeftThem(0);

        assertThatThrownBy(this::recover)
                .isInstanceOf(CorruptStorageException.class)
                .hasMessageContainingAll(files.votes().toString(), "term 0");
    }

    private void inflict(Loss loss) throws IOException {
        Path inner = segments.get(1);
        switch (loss) {
            case OPEN_SEGMENT_MISSING -> Files.delete(open);
            case OPEN_SEGMENT_EMPTIED -> shorten(open, 0);
            case OPEN_SEGMENT_SHORTENED -> shorten(open, ENTRY_BYTES / 2);
            case HOLE_IN_OPEN_SEGMENT -> zero(open, PAGE_BYTES, 2 * PAGE_BYTES);
            case FIRST_SEGMENT_MISSING -> Files.delete(segments.get(0));
            case INNER_SEGMENT_MISSING -> Files.delete(inner);
            case INNER_SEGMENT_EMPTIED -> shorten(inner, 0);
            case INNER_SEGMENT_SHORTENED -> shorten(inner, new SegmentReader(inner, false).bytesOf(1));
            case TERM_LOWERED -> VoteFile.write(files.votes(), promised.term() - 1, promised.votedFor());
            case VOTE_FORGOTTEN -> VoteFile.write(files.votes(), promised.term(), "");
            case VOTE_FILE_EMPTIED -> shorten(files.votes(), 0);
            case VOTE_FILE_MISSING -> Files.delete(files.votes());
            case PROMISES_EMPTIED -> shorten(files.acknowledgedState(), 0);
            case PROMISES_MISSING -> Files.delete(files.acknowledgedState());
        }
    }

    private void asAnEarlierReleaseLeftThem(long term) throws IOException {
        Files.delete(files.acknowledgedState());
        Files.writeString(
                files.votes(),
                "#\n#Mon Jan 05 10:00:00 UTC 2026\nvotedFor=" + promised.votedFor() + "\nterm=" + term + "\n");
    }

    private void promise(long upTo) throws IOException {
        promised = promised.withPosition(upTo);
        Files.write(files.acknowledgedState(), promised.toBytes());
    }

    private LogRecovery.Result recover() throws IOException {
        return recover(LogPosition.START);
    }

    private LogRecovery.Result recover(LogPosition snapshot) throws IOException {
        return LogRecovery.run(settings(snapshot));
    }

    private EngineSettings settings(LogPosition snapshot) {
        return new EngineSettings(
                "test", self, List.of(), 1 << 20, TestGroup.LEADER_TIMEOUT, directory, snapshot, 1 << 20, null);
    }

    private static long start(Path segment) {
        return Long.parseLong(segment.getFileName().toString().replaceFirst("\\D*(\\d+).*", "$1"));
    }

    private static void shorten(Path file, int bytes) throws IOException {
        try (RandomAccessFile opened = new RandomAccessFile(file.toFile(), "rw")) {
            opened.setLength(bytes);
        }
    }

    private static void zero(Path file, int from, int to) throws IOException {
        try (RandomAccessFile opened = new RandomAccessFile(file.toFile(), "rw")) {
            opened.seek(from);
            opened.write(new byte[to - from]);
        }
    }
}
