package dev.rookery.internal.host;

import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Bytes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A temporary file that only its owner can read, made at the first block and gone when closed. */
final class FileSpool implements Spool {
    private @Nullable Path path;
    /** Not a channel, which the interrupt of one worker would close for all. */
    private @Nullable RandomAccessFile file;

    private long takenBytes;
    private boolean closed;

    @Override
    public synchronized void append(Bytes block) {
        try {
            RandomAccessFile open = open();
            open.seek(open.length());
            open.writeInt(block.length());
            open.write(block.array(), block.offset(), block.length());
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public synchronized @Nullable Bytes take() {
        try {
            RandomAccessFile open = open();
            if (takenBytes == open.length()) {
                return null;
            }
            open.seek(takenBytes);
            byte[] block = new byte[open.readInt()];
            open.readFully(block);
            takenBytes = open.getFilePointer();
            return Bytes.of(block);
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        try {
            if (file != null) {
                file.close();
            }
            if (path != null) {
                Files.deleteIfExists(path);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(FileSpool.class).warn("Could not remove {}: {}", path, e.toString());
        }
    }

    synchronized boolean isClosed() {
        return closed;
    }

    private RandomAccessFile open() throws IOException {
        if (closed) {
            throw new IOException("its reader has left");
        }
        if (file == null) {
            path = Files.createTempFile("rookery-", ".snapshot");
            file = new RandomAccessFile(path.toFile(), "rw");
            // Where an open file can be unlinked, not even a killed process leaves it behind.
            if (path.toFile().delete()) {
                path = null;
            }
        }
        return file;
    }

    private static UncheckedIOException failure(IOException cause) {
        return new UncheckedIOException("a snapshot cannot be spooled in java.io.tmpdir: " + cause, cause);
    }
}
