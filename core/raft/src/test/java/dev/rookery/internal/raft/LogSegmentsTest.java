package dev.rookery.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.consensus.TestGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On a log that a real engine has written. */
class LogSegmentsTest {
    @TempDir
    static Path directory;

    private static Path open;
    private static byte[] sound;
    /** Where the last record starts, and where it ends. */
    private static int last;

    private static int end;

    @BeforeAll
    static void writeALog() throws IOException {
        try (TestGroup group = new TestGroup(new RaftProvider(), 1, directory)) {
            group.startAll().write(2, 40);
            try (Stream<Path> files = Files.walk(directory)) {
                open = files.filter(file -> file.getFileName().toString().startsWith("log_inprogress_"))
                        .findFirst()
                        .orElseThrow();
            }
            last = recordsEnd(Files.readAllBytes(open));
            group.write(1, 200);
        }
        byte[] all = Files.readAllBytes(open);
        end = recordsEnd(all);
        sound = Arrays.copyOf(all, end + 300);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLastRecordThatIsCutShortAnywhereIsDropped(boolean zerosFollow) throws IOException {
        for (int cut = last + 1; cut < end; cut++) {
            byte[] torn = Arrays.copyOf(Arrays.copyOf(sound, cut), zerosFollow ? sound.length : cut);
            if (!Arrays.equals(torn, sound)) {
                Files.write(open, torn);

                align(LogPosition.START);

                assertThat(open).as("cut at %d", cut).hasBinaryContent(Arrays.copyOf(sound, last));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0x01, 0x40, 0x80, 0xFF})
    void aFlippedByteAnywhereIsDamageThatNamesTheFile(int mask) throws IOException {
        for (int at = 0; at < end; at++) {
            byte[] flipped = sound.clone();
            flipped[at] ^= (byte) mask;
            // Only a last byte that turns to zero looks like one that was never written.
            if (flipped[at] != 0 || at < end - Integer.BYTES) {
                Files.write(open, flipped);

                assertThatThrownBy(() -> align(LogPosition.START), "byte %d", at)
                        .isInstanceOf(CorruptStorageException.class)
                        .hasMessageContaining(open.toString());
            }
        }
    }

    /** As after a crash between keeping a peer's snapshot and telling Ratis of it. The log has four entries, of term 1. */
    @ParameterizedTest
    @CsvSource({"0, 0, true", "2, 1, true", "4, 1, true", "5, 1, false", "3, 2, false"})
    void aLogIsKeptOnlyIfItGoesOnFromTheSnapshot(long position, long term, boolean kept) throws IOException {
        Files.write(open, sound);

        align(new LogPosition(position, term));

        assertThat(Files.exists(open)).isEqualTo(kept);
    }

    private static void align(LogPosition snapshot) throws IOException {
        new LogSegments(open.getParent(), snapshot, true).align();
    }

    private static int recordsEnd(byte[] segment) {
        int at = "RaftLog1".length();
        while (at < segment.length && segment[at] != 0) {
            at += segment[at] > 0 ? 1 + segment[at] : 2 + (segment[at] & 0x7F) + (segment[at + 1] << 7);
            at += Integer.BYTES;
        }
        return at;
    }
}
