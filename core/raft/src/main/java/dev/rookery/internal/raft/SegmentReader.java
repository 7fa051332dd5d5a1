package dev.rookery.internal.raft;

import dev.rookery.internal.consensus.CorruptStorageException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.InvalidProtocolBufferException;
import org.apache.ratis.thirdparty.com.google.protobuf.WireFormat;

/**
 * Finds the valid records at the start of one segment of the log. Missing bytes (a torn write) end the records; wrong
 * bytes are damage. Ratis's own reader refuses a torn last record if zeros follow it, drops committed records after a
 * damaged length, and does not say which file is at fault.
 *
 * <p>A segment is a header, then records, then zeros. A record is a length, an entry in Protocol Buffers, and a CRC-32C
 * of both.
 */
final class SegmentReader {
    private static final byte[] HEADER = "RaftLog1".getBytes(StandardCharsets.US_ASCII);
    /** The unit that a disk writes atomically. */
    private static final int SECTOR_BYTES = 512;

    private static final int MAX_LENGTH_BYTES = 5;
    /** An entry has its term, its index, and then one of three kinds of body. */
    private static final int LAST_NUMBER_FIELD = 2;

    private static final int LAST_BODY_FIELD = 5;

    private final byte[] bytes;
    /** The offset after which the file has only zeros. */
    private final int end;
    /** The offset of each valid record, followed by the offset where the last record ends. */
    private final List<Integer> offsets = new ArrayList<>();

    /**
     * Reads and checks the file.
     *
     * @param mayHaveHoles whether a power failure can have kept some sectors of a write and not others
     */
    SegmentReader(Path file, boolean mayHaveHoles) throws IOException {
        this.bytes = Files.readAllBytes(file);
        int last = bytes.length;
        while (last > 0 && bytes[last - 1] == 0) {
            last--;
        }
        this.end = last;
        int at = Math.min(end, HEADER.length);
        if (!Arrays.equals(bytes, 0, at, HEADER, 0, at)) {
            throw new CorruptStorageException(file, "its header is wrong");
        }
        offsets.add(at);
        for (int next = after(at); next > 0; next = after(at)) {
            at = next;
            offsets.add(at);
        }
        if (at < end && !isTorn(at) && !(mayHaveHoles && hasHole(at))) {
            throw new CorruptStorageException(file, "the record at byte " + at + " fails its checksum");
        }
    }

    int records() {
        return offsets.size() - 1;
    }

    /** The size of a file with the header and this many of the records. */
    int bytesOf(int records) {
        return offsets.get(records);
    }

    /** The entry in the record with that number, counted from 0. */
    LogEntryProto entry(int number) throws IOException {
        int at = offsets.get(number);
        return LogEntryProto.parseDelimitedFrom(new ByteArrayInputStream(bytes, at, offsets.get(number + 1) - at));
    }

    /** Whether the record's part of some sector is still zeros, while something later has been written. */
    private boolean hasHole(int at) throws IOException {
        long recordEnd = Math.max(entryEnd(at) + Integer.BYTES, at + MAX_LENGTH_BYTES);
        byte[] zeros = new byte[SECTOR_BYTES];
        for (int from = at; from < recordEnd; ) {
            int to = (from / SECTOR_BYTES + 1) * SECTOR_BYTES;
            if (to >= end) {
                return false;
            }
            if (Arrays.equals(bytes, from, to, zeros, 0, to - from)) {
                return true;
            }
            from = to;
        }
        return false;
    }

    /** Where the next record starts, or 0 if no valid record starts here. */
    private int after(int at) throws IOException {
        long entryEnd = entryEnd(at);
        return entryEnd > 0
                        && entryEnd + Integer.BYTES <= bytes.length
                        && matchesChecksum(at, (int) entryEnd, Integer.BYTES)
                ? (int) entryEnd + Integer.BYTES
                : 0;
    }

    /** Whether the remaining bytes are the start of one torn record. Its length is trusted only if its entry agrees. */
    private boolean isTorn(int at) throws IOException {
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

    /** Where the entry ends according to the record's length, or 0 if the length is invalid. */
    private long entryEnd(int at) throws IOException {
        CodedInputStream in = CodedInputStream.newInstance(bytes, at, Math.max(0, end - at));
        try {
            int length = in.readRawVarint32();
            return length <= 0 ? 0 : (long) at + in.getTotalBytesRead() + length;
        } catch (InvalidProtocolBufferException e) {
            return 0;
        }
    }

    /** Compares the first {@code count} bytes of the checksum. */
    private boolean matchesChecksum(int at, int entryEnd, int count) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, at, entryEnd - at);
        byte[] expected =
                ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array();
        return Arrays.equals(bytes, entryEnd, entryEnd + count, expected, 0, count);
    }
}
