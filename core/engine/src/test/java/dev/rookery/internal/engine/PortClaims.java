package dev.rookery.internal.engine;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a test's ports from the tests that run beside it, in this JVM or another: the system would hand out that of a
 * replica that is down. A claim is a lock on one byte of a file, and lasts as long as the JVM.
 */
public final class PortClaims {
    private static final FileChannel FILE = open();
    /** The JDK forgets a lock that nobody holds on to. */
    private static final List<FileLock> HELD = new ArrayList<>();

    private PortClaims() {}

    /** False if another test has had it. */
    public static synchronized boolean claim(int port) {
        try {
            FileLock lock = FILE.tryLock(port, 1, false);
            return lock != null && HELD.add(lock);
        } catch (OverlappingFileLockException withinThisJvm) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static FileChannel open() {
        try {
            return FileChannel.open(
                    Path.of(
                            System.getProperty("java.io.tmpdir"),
                            "rookery-test-ports-" + System.getProperty("user.name")),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
