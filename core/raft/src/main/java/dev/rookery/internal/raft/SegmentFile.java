package dev.rookery.internal.raft;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Appends bytes to a segment of the log, in whole blocks. It bypasses the page cache where the file system allows, since
 * each write is fsynced at once and seldom read. Zeros follow the last byte until the file is closed.
 *
 * <p>An fsync costs half as much again if the file's metadata has changed. So small writes go into zeros that were
 * written ahead, and nothing asks for the file's attributes: Linux would then stamp the next write with a new time.
 */
final class SegmentFile extends OutputStream {
    /** A multiple of the block size of every file system that is written directly. */
    private static final int BLOCK_BYTES = 4096;

    private static final int BUFFER_BYTES = 1 << 20;

    /** For a write of this size, writing zeros first would cost more than the change of metadata does. */
    private static final int LARGE_WRITE_BYTES = 96 << 10;

    private static final byte[] ZEROS = new byte[BLOCK_BYTES];

    private final FileChannel channel;
    private final long maxPreallocatedBytes;

    /** Holds the file's bytes from {@link #bufferOffset}, which starts a block, up to its position. */
    private final ByteBuffer buffer;

    private long bufferOffset;
    private long fileBytes;
    private long syncedBytes;

    private SegmentFile(FileChannel channel, ByteBuffer buffer, long maxPreallocatedBytes) throws IOException {
        this.channel = channel;
        this.buffer = buffer;
        this.maxPreallocatedBytes = maxPreallocatedBytes;
        this.fileBytes = channel.size();
        this.syncedBytes = fileBytes;
        this.bufferOffset = fileBytes - fileBytes % BLOCK_BYTES;
        channel.read(buffer.clear().limit(BLOCK_BYTES), bufferOffset);
        if (buffer.limit(BUFFER_BYTES).position() != fileBytes - bufferOffset) {
            throw new IOException("The end of a segment cannot be read.");
        }
    }

    /** A buffer for one open file at a time. */
    static ByteBuffer newBuffer() {
        return ByteBuffer.allocateDirect(BUFFER_BYTES + BLOCK_BYTES).alignedSlice(BLOCK_BYTES);
    }

    /**
     * Opens a file to append to its end.
     *
     * @param maxPreallocatedBytes the file's size up to which zeros may be written ahead
     */
    static SegmentFile open(Path file, ByteBuffer buffer, long maxPreallocatedBytes) throws IOException {
        try {
            // The option is in the module jdk.unsupported, which a runtime may lack.
            OpenOption direct = (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                    .getField("DIRECT")
                    .get(null);
            if (BLOCK_BYTES % Files.getFileStore(file).getBlockSize() == 0) {
                return open(file, buffer, maxPreallocatedBytes, List.of(direct));
            }
        } catch (ReflectiveOperationException | IOException | UnsupportedOperationException noDirectIo) {
            // A fault of the file itself shows again below.
        }
        return open(file, buffer, maxPreallocatedBytes, List.of());
    }

    static SegmentFile open(Path file, ByteBuffer buffer, long maxPreallocatedBytes, List<OpenOption> further)
            throws IOException {
        Set<OpenOption> options = new HashSet<>(further);
        Collections.addAll(options, StandardOpenOption.READ, StandardOpenOption.WRITE);
        FileChannel channel = FileChannel.open(file, options);
        try {
            return new SegmentFile(channel, buffer, maxPreallocatedBytes);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            if (!buffer.hasRemaining()) {
                writeBlocks(BUFFER_BYTES);
            }
            int part = Math.min(length - done, buffer.remaining());
            buffer.put(bytes, offset + done, part);
            done += part;
        }
    }

    /** Returns once all bytes are on the disk. */
    void sync() throws IOException {
        long size = size();
        if (size == syncedBytes) {
            return;
        }
        long end = size;
        if (size > fileBytes && size - syncedBytes < LARGE_WRITE_BYTES) {
            end = Math.max(size, Math.min(maxPreallocatedBytes, bufferOffset + BUFFER_BYTES));
        }
        writeBlocks((int) (end - bufferOffset + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES);
        channel.force(false);
        syncedBytes = size;
    }

    /** Fsyncs the bytes, and cuts the zeros off. */
    @Override
    public void close() throws IOException {
        if (channel.isOpen()) {
            try (channel) {
                sync();
                channel.truncate(size());
            }
        }
    }

    private long size() {
        return bufferOffset + buffer.position();
    }

    /** Writes the buffer, filled up with zeros to that length, and keeps its last block if that is not full. */
    private void writeBlocks(int length) throws IOException {
        int used = buffer.position();
        for (int at = used; at < length; at += BLOCK_BYTES) {
            buffer.put(at, ZEROS, 0, Math.min(BLOCK_BYTES, length - at));
        }
        ByteBuffer blocks = buffer.slice(0, length);
        while (blocks.hasRemaining()) {
            channel.write(blocks, bufferOffset + blocks.position());
            // A direct write cannot go on from within a block.
            if (blocks.position() % BLOCK_BYTES != 0) {
                throw new IOException("Only a part of a block was written; the disk may be full");
            }
        }
        fileBytes = Math.max(fileBytes, bufferOffset + length);
        int kept = used % BLOCK_BYTES;
        buffer.put(0, buffer, used - kept, kept).position(kept);
        bufferOffset += used - kept;
    }
}
