package dev.rookery.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentWriterTest {
    private static final int SEGMENT_BYTES = 4 << 20;

    /** Around the ends of a block and of the buffer. */
    private static final int[] SIZES = {1, 100, 4000, 4096, 70_000, 200_000, 5, 1 << 20, 2_500_000, 3, 9000};

    @TempDir
    Path directory;

    @Test
    void itWritesTheSameFileAsRatisAndEachFlushLeavesOneThatCanBeRecovered() throws IOException {
        Path ours = directory.resolve("ours");
        Path theirs = directory.resolve("theirs");
        ratisStream(ours).close();
        Random random = new Random(1);
        int records = 0;

        try (SegmentedRaftLogOutputStream expected = ratisStream(theirs)) {
            for (int reopened = 0; reopened < 2; reopened++) {
                try (SegmentWriter writer = new SegmentWriter(ours, SegmentFile.newBuffer(), SEGMENT_BYTES)) {
                    for (int size : SIZES) {
                        LogEntryProto entry = entry(records++, bytes(random, size));
                        expected.write(entry);
                        writer.write(entry);
                        if (random.nextInt(3) > 0) {
                            writer.flush();
                            assertThat(new SegmentReader(ours, false).records()).isEqualTo(records);
                        }
                    }
                }
            }
        }

        assertThat(Files.mismatch(ours, theirs)).isEqualTo(-1);
    }

    @Test
    void smallWritesDoNotChangeTheFilesSizeAlsoWithoutDirectIo() throws IOException {
        Path path = Files.createFile(directory.resolve("segment"));
        ByteArrayOutputStream expected = new ByteArrayOutputStream();
        Random random = new Random(1);

        try (SegmentFile file = SegmentFile.openBuffered(path, SegmentFile.newBuffer(), 64 << 10)) {
            for (int i = 0; i < 16; i++) {
                byte[] bytes = bytes(random, 1024);
                expected.write(bytes);
                file.write(bytes);
                file.sync();
                assertThat(path).hasBinaryContent(Arrays.copyOf(expected.toByteArray(), 64 << 10));
            }
        }

        assertThat(path).hasBinaryContent(expected.toByteArray());
    }

    private static SegmentedRaftLogOutputStream ratisStream(Path file) throws IOException {
        return new SegmentedRaftLogOutputStream(
                file.toFile(), false, SEGMENT_BYTES, 0, ByteBuffer.allocate(SEGMENT_BYTES));
    }

    private static byte[] bytes(Random random, int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }

    private static LogEntryProto entry(long index, byte[] data) {
        return LogEntryProto.newBuilder()
                .setTerm(1)
                .setIndex(index)
                .setStateMachineLogEntry(StateMachineLogEntryProto.newBuilder().setLogData(ByteString.copyFrom(data)))
                .build();
    }
}
