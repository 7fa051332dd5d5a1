package dev.rookery.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A snapshot's blocks in a file, each after its length and the length's complement. A new file is created at its first
 * block, only its owner can read it, and closing deletes it unless it has been committed.
 */
public final class SnapshotFile implements SnapshotBlocks {
    /** How the file's reads, writes and fsyncs reach the disk. */
    public interface Access {
        Access DIRECT = new Access() {};

        /** Runs the action on the caller's thread. */
        default <T extends @Nullable Object> T call(Supplier<T> action) {
            return action.get();
        }

        /** Runs an action for which the caller need not wait. */
        default void runLater(Runnable action) {
            action.run();
        }
    }

    /** The suffix of files that are not complete. */
    static final String PARTIAL = ".partial";

    private static final int HEADER_BYTES = 2 * Integer.BYTES;
    private static final long SYNC_INTERVAL_BYTES = 2 << 20;

    private final Path directory;
    private final boolean mayBeNamed;
    /** The file to delete on closing. */
    private @Nullable Path partial;
    /** Not a channel, which the interrupt of one worker would close for all threads. */
    private @Nullable RandomAccessFile file;

    private volatile long bytes;
    private volatile long syncedBytes;
    private long takenBytes;
    private volatile boolean closed;

    /** Set before the file is made, so that a snapshot that is closed unused needs no thread. */
    private volatile boolean used;

    private volatile Access access = Access.DIRECT;

    private SnapshotFile(Path directory, boolean mayBeNamed) {
        this.directory = directory;
        this.mayBeNamed = mayBeNamed;
    }

    public static SnapshotFile temporary() {
        return new SnapshotFile(Path.of(System.getProperty("java.io.tmpdir")), false);
    }

    /** A file that can be {@linkplain #commit committed} to a name in that directory. */
    public static SnapshotFile in(Path directory) {
        return new SnapshotFile(directory, true);
    }

    /** Opens a committed file, to read its blocks. */
    public static SnapshotFile read(Path path) throws IOException {
        SnapshotFile blocks = new SnapshotFile(path, false);
        blocks.file = new RandomAccessFile(path.toFile(), "r");
        blocks.used = true;
        blocks.bytes = blocks.file.length();
        return blocks;
    }

    public void accessThrough(Access next) {
        access = next;
    }

    @Override
    public void append(ByteSlice block) {
        run(() -> write(block));
    }

    private synchronized void write(ByteSlice block) {
        try {
            RandomAccessFile open = open();
            open.seek(bytes);
            open.write(ByteBuffer.allocate(HEADER_BYTES)
                    .putInt(block.length())
                    .putInt(~block.length())
                    .array());
            open.write(block.array(), block.offset(), block.length());
            bytes = open.getFilePointer();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public @Nullable ByteSlice take() {
        return access.<@Nullable ByteSlice>call(this::readNext);
    }

    private synchronized @Nullable ByteSlice readNext() {
        try {
            RandomAccessFile open = open();
            if (bytes - takenBytes < HEADER_BYTES) {
                return null;
            }
            ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
            open.seek(takenBytes);
            open.readFully(header.array());
            int length = header.getInt();
            if (length < 0 || length != ~header.getInt()) {
                throw new MalformedException("the length of the block at byte " + takenBytes + " is wrong");
            }
            if (length > bytes - takenBytes - HEADER_BYTES) {
                return null;
            }
            byte[] block = new byte[length];
            open.readFully(block);
            takenBytes = open.getFilePointer();
            return ByteSlice.of(block);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public void syncIfLarge() {
        if (bytes - syncedBytes >= SYNC_INTERVAL_BYTES) {
            run(this::sync);
        }
    }

    /** Fsyncs the file and renames it atomically, even across a power failure. */
    public void commit(Path name) {
        run(this::sync);
        run(() -> rename(name));
    }

    private synchronized void rename(Path name) {
        try {
            open();
            DurableFiles.rename(requireNonNull(partial), name);
            partial = null;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /**
     * A replica's loop calls this method, so it goes through the {@link Access}, and waits neither for the disk nor for
     * a write under way.
     */
    @Override
    public void close() {
        closed = true;
        if (used) {
            access.runLater(this::closeNow);
        }
    }

    public synchronized void closeNow() {
        closed = true;
        try {
            if (file != null) {
                file.close();
            }
            if (partial != null) {
                Files.deleteIfExists(partial);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(SnapshotFile.class).warn("Could not remove {}: {}", partial, e.toString());
        }
    }

    /** Does not wait for a write. */
    public boolean isClosed() {
        return closed;
    }

    private void run(Runnable action) {
        access.call(() -> {
            action.run();
            return true;
        });
    }

    /** Outside the lock, so that workers can append meanwhile. */
    private void sync() {
        try {
            syncedBytes = bytes;
            open().getFD().sync();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private synchronized RandomAccessFile open() throws IOException {
        used = true;
        if (closed) {
            throw new IOException("the snapshot file is closed");
        }
        if (file == null) {
            partial = Files.createTempFile(directory, "rookery-", PARTIAL);
            file = new RandomAccessFile(partial.toFile(), "rw");
            // Where an open file can be unlinked, not even a killed process leaves it behind.
            if (!mayBeNamed && partial.toFile().delete()) {
                partial = null;
            }
        }
        return file;
    }

    private UncheckedIOException failure(IOException cause) {
        return new UncheckedIOException(directory + " cannot be used: " + DurableFiles.reason(cause), cause);
    }
}
