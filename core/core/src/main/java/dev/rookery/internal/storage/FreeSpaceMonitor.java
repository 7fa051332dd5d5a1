package dev.rookery.internal.storage;

import java.io.File;
import java.nio.file.Path;

/** Reads the free space of a directory's volume. It has its own thread, since a reading blocks if the disk hangs. */
public final class FreeSpaceMonitor {
    private static final long INTERVAL_MILLIS = 100;

    private final File directory;
    private final Thread thread;
    private volatile long freeBytes = Long.MAX_VALUE;

    public FreeSpaceMonitor(String node, Path directory) {
        this.directory = directory.toFile();
        this.thread = new Thread(this::run, "rookery-" + node + "-space");
    }

    /** Takes the first reading itself, so that a restarted leader does not take a full disk for one with room. */
    public void start() {
        read();
        thread.setDaemon(true);
        thread.start();
    }

    /** Does not wait, so that a hung disk cannot hold it up. */
    public void stop() {
        thread.interrupt();
    }

    /** The latest reading, or {@link Long#MAX_VALUE} if there is none. */
    public long freeBytes() {
        return freeBytes;
    }

    private void run() {
        try {
            while (true) {
                Thread.sleep(INTERVAL_MILLIS);
                read();
            }
        } catch (InterruptedException stopped) {
            // The thread ends.
        }
    }

    private void read() {
        long usable = directory.getUsableSpace();
        // A reading that fails gives 0 for both, and so do some network file systems.
        freeBytes = usable == 0 && directory.getTotalSpace() == 0 ? Long.MAX_VALUE : usable;
    }
}
