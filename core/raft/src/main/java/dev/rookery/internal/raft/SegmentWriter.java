package dev.rookery.internal.raft;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;

/**
 * Writes the same records as Ratis's stream to the open segment, and takes that stream's place. Ratis's stream asks for
 * the file's size before each entry, writes zeros ahead of entries of any size, and has its checksum in plain Java. For
 * the log's writer only.
 */
final class SegmentWriter extends SegmentedRaftLogOutputStream {
    private final SegmentFile file;
    private final CRC32C checksum = new CRC32C();
    private final CodedOutputStream encoder;
    private final ByteBuffer checksumBytes = ByteBuffer.allocate(Integer.BYTES);

    /** Appends to a file that ends with its header or with a record. */
    SegmentWriter(Path segment, ByteBuffer buffer, long maxSegmentBytes) throws IOException {
        super(segment.toFile(), true, maxSegmentBytes, 0, ByteBuffer.allocate(0));
        super.close();
        this.file = SegmentFile.open(segment, buffer, maxSegmentBytes);
        this.encoder = CodedOutputStream.newInstance(new CheckedOutputStream(file, checksum));
    }

    /** From now on, replaces each stream that Ratis opens, before it writes an entry to it. */
    static void install(
            RaftServer.Division division, Path directory, long maxSegmentBytes, Consumer<Throwable> onFailure) {
        RaftLog log = division.getRaftLog();
        ByteBuffer buffer = SegmentFile.newBuffer();
        RatisInternals.beforeEachWrite(division, () -> {
            SegmentedRaftLogOutputStream stream = RatisInternals.segmentStream(log);
            if (!(stream instanceof SegmentWriter)) {
                // The stream tells its file only as "SegmentedRaftLogOutputStream(NAME)".
                String text = stream.toString();
                Path segment = directory.resolve(text.substring(text.indexOf('(') + 1, text.length() - 1));
                try {
                    stream.close();
                    // Ratis would create a file that has been deleted.
                    segment.getFileSystem().provider().checkAccess(segment);
                    RatisInternals.setSegmentStream(log, new SegmentWriter(segment, buffer, maxSegmentBytes));
                } catch (IOException e) {
                    // Ratis's write to the closed stream then fails too.
                    onFailure.accept(e);
                }
            }
        });
    }

    @Override
    public void write(LogEntryProto entry) throws IOException {
        checksum.reset();
        encoder.writeUInt32NoTag(entry.getSerializedSize());
        entry.writeTo(encoder);
        encoder.flush();
        file.write(checksumBytes.putInt(0, (int) checksum.getValue()).array());
    }

    @Override
    @SuppressWarnings("ConstantValue") // The superclass's close calls this before the file is open.
    public void flush() throws IOException {
        if (file != null) {
            file.sync();
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
