package dev.rookery.internal.raft;

import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.engine.DamagedException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.thirdparty.com.google.protobuf.WireFormat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks the log's files before Ratis opens them. Ratis refuses a last record that a crash has cut short if zeros follow
 * it, drops committed records behind a damaged length, and does not say which file is at fault.
 *
 * <p>A segment is a header, then records, then zeros. A record is a length, an entry in Protocol Buffers, and a CRC-32C of
 * both.
 */
final class Segments {
    private static final Logger LOG = LoggerFactory.getLogger(Segments.class);
    private static final byte[] HEADER = "RaftLog1".getBytes(StandardCharsets.US_ASCII);
    private static final String OPEN = "log_inprogress_";
    private static final Pattern NAME = Pattern.compile("log_(?:inprogress_)?([0-9]{1,18})(?:-[0-9]{1,18})?");
    /** An entry has its term, its index, and then one of three kinds of body. */
    private static final int LAST_NUMBER_FIELD = 2;

    private static final int LAST_BODY_FIELD = 5;

    private final Path file;
    private final byte[] bytes;
    /** Only zeros follow. */
    private final int end;

    private Segments(Path file) throws IOException {
        this.file = file;
        this.bytes = Files.readAllBytes(file);
        int last = bytes.length;
        while (last > 0 && bytes[last - 1] == 0) {
            last--;
        }
        this.end = last;
    }

    /**
     * Leaves a log that goes on from the snapshot. It drops a last record that was cut short, which nobody can have been
     * told of, and a log that a fetched snapshot has overtaken. Any other fault is damage.
     *
     * @return the index before the last segment, up to which all are closed; or -1 if none is left
     */
    static long align(Path directory, Checkpoint snapshot) throws IOException {
        SortedMap<Long, Path> byStart = new TreeMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
            for (Path file : files) {
                Matcher name = NAME.matcher(file.getFileName().toString());
                if (name.matches()) {
                    byStart.put(Long.valueOf(name.group(1)), file);
                }
            }
        }
        long next = snapshot.position();
        if (!byStart.isEmpty() && byStart.firstKey() > next) {
            throw new DamagedException(
                    directory,
                    "the log starts at position " + (byStart.firstKey() + 1) + ", and no snapshot reaches that far");
        }
        boolean goesOn = byStart.containsKey(next);
        for (Map.Entry<Long, Path> segment : byStart.entrySet()) {
            long term = new Segments(segment.getValue()).check(next - 1 - segment.getKey());
            goesOn |= term == snapshot.term();
        }
        if (!goesOn) {
            // Ratis would append behind the gap. The oldest go first, so that a crash here leaves none either.
            for (Path file : byStart.values()) {
                Files.delete(file);
            }
        }
        return goesOn ? byStart.lastKey() - 1 : -1;
    }

    /** Returns the term of the record with that number, counted from 0; or -1 if there is none. */
    private long check(long wanted) throws IOException {
        int header = Math.min(end, HEADER.length);
        if (!Arrays.equals(bytes, 0, header, HEADER, 0, header)) {
            throw new DamagedException(file, "its header is wrong");
        }
        int at = header;
        long term = -1;
        for (int next = after(at), number = 0; next > 0; next = after(at), number++) {
            if (number == wanted) {
                term = LogEntryProto.parseDelimitedFrom(new ByteArrayInputStream(bytes, at, next - at))
                        .getTerm();
            }
            at = next;
        }
        boolean open = file.getFileName().toString().startsWith(OPEN);
        if (at < end && !(open && isCutShort(at))) {
            throw new DamagedException(file, "the record at byte " + at + " fails its checksum");
        }
        if (open) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                if (at < end) {
                    LOG.info("Dropped a last record that was cut short, at byte {} of {}", at, file);
                    channel.truncate(at);
                }
                // A killed process can leave records that were never synced, and Ratis counts all that it reads.
                channel.force(true);
            }
        }
        return term;
    }

    /** Where the next record starts, or 0 if no sound one starts here. */
    private int after(int at) throws IOException {
        long entryEnd = entryEnd(at);
        return entryEnd > 0
                        && entryEnd + Integer.BYTES <= bytes.length
                        && matchesChecksum(at, (int) entryEnd, Integer.BYTES)
                ? (int) entryEnd + Integer.BYTES
                : 0;
    }

    /** Whether all that follows is the start of one record. Its length is believed only if its entry bears it out. */
    private boolean isCutShort(int at) throws IOException {
        long entryEnd = entryEnd(at);
        if (entryEnd > 0 && entryEnd < end) {
            return end < entryEnd + Integer.BYTES && matchesChecksum(at, (int) entryEnd, end - (int) entryEnd);
        }
        CodedInputStream in = CodedInputStream.newInstance(bytes, at, end - at);
        try {
            in.readRawVarint32();
            while (!in.isAtEnd()) {
                int tag = in.readTag();
                int field = WireFormat.getTagFieldNumber(tag);
                boolean body = field > LAST_NUMBER_FIELD;
                int type = body ? WireFormat.WIRETYPE_LENGTH_DELIMITED : WireFormat.WIRETYPE_VARINT;
                if (field > LAST_BODY_FIELD || WireFormat.getTagWireType(tag) != type) {
                    return false;
                }
                long value = in.readRawVarint64();
                if (body) {
                    return at + in.getTotalBytesRead() + value == entryEnd;
                }
            }
            return true;
        } catch (InvalidProtocolBufferException e) {
            return in.isAtEnd();
        }
    }

    /** By the record's length, or 0 if it has none. */
    private long entryEnd(int at) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(bytes, at, Math.max(0, end - at));
        try {
            int length = in.readRawVarint32();
            return length <= 0 ? 0 : (long) at + in.getTotalBytesRead() + length;
        } catch (InvalidProtocolBufferException e) {
            return 0;
        }
    }

    /** Compares so many of the checksum's bytes. */
    private boolean matchesChecksum(int at, int entryEnd, int count) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, at, entryEnd - at);
        byte[] expected =
                ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array();
        return Arrays.equals(bytes, entryEnd, entryEnd + count, expected, 0, count);
    }
}
