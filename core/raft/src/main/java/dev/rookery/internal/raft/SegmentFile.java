package dev.rookery.internal.raft;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Appends bytes to a segment of the log, in whole blocks. It bypasses the page cache where the file system allows,
 * since each write is fsynced at once and seldom read. Zeros follow the last byte until the file is closed.
 *
 * <p>An fsync takes about 50% longer if the file's metadata has changed. So small writes go into zeros that were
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

    /** A second channel to the file, for as long as direct writes work. */
    private @Nullable FileChannel direct;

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
        SegmentFile opened = openBuffered(file, buffer, maxPreallocatedBytes);
        try {
            // The option is in the module jdk.unsupported, which a runtime may lack.
            OpenOption direct = (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                    .getField("DIRECT")
                    .get(null);
            opened.direct = FileChannel.open(file, StandardOpenOption.WRITE, direct);
        } catch (ReflectiveOperationException | IOException | UnsupportedOperationException noDirectIo) {
            // The writes go through the page cache.
        }
        return opened;
    }

    static SegmentFile openBuffered(Path file, ByteBuffer buffer, long maxPreallocatedBytes) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE);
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
            } finally {
                endDirectWrites();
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
        if (!writeDirectly(buffer.slice(0, length))) {
            endDirectWrites();
            for (ByteBuffer blocks = buffer.slice(0, length); blocks.hasRemaining(); ) {
                channel.write(blocks, bufferOffset + blocks.position());
            }
        }
        fileBytes = Math.max(fileBytes, bufferOffset + length);
        int kept = used % BLOCK_BYTES;
        buffer.put(0, buffer, used - kept, kept).position(kept);
        bufferOffset += used - kept;
    }

    /** A write that fails here is repeated through the page cache, which either works or names the true cause. */
    private boolean writeDirectly(ByteBuffer blocks) {
        try {
            return direct != null && direct.write(blocks, bufferOffset) == blocks.limit();
        } catch (IOException refused) {
            return false;
        }
    }

    private void endDirectWrites() throws IOException {
        FileChannel ended = direct;
        direct = null;
        if (ended != null) {
            ended.close();
        }
    }
}
