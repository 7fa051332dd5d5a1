package dev.rookery.internal.rocksdb;

import dev.rookery.internal.storage.DiskStore;
import dev.rookery.internal.storage.DiskStoreProvider;
import dev.rookery.internal.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;
import org.slf4j.LoggerFactory;

/** The entry point that a server finds on the class path. */
public final class RocksStoreProvider implements DiskStoreProvider {
    @Override
    public void loadLibrary(Path scratch) throws IOException {
        try {
            unpackAndLoad(scratch);
        } catch (UnsatisfiedLinkError mayBeMountedNoexec) {
            Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
            try {
                unpackAndLoad(temporary);
            } catch (UnsatisfiedLinkError e) {
                throw new IllegalArgumentException(
                        "RocksDB's native library does not load from " + scratch + " or " + temporary + " ("
                                + e.getMessage() + "); point -Djava.io.tmpdir at a directory that may hold programs.",
                        e);
            }
        }
        RocksDB.loadLibrary();
    }

    @Override
    public DiskStore create(DiskStore.Settings settings) {
        return RocksStore.start(settings, new RocksDatabase(settings));
    }

    @Override
    public DiskStore open(DiskStore.Settings settings) throws IOException {
        RocksDatabase database = new RocksDatabase(settings);
        database.openExisting();
        return RocksStore.start(settings, database);
    }

    @Override
    public boolean isImmutable(String fileName) {
        return fileName.endsWith(".sst");
    }

    /** RocksDB would delete its copy only when the JVM exits, and so leave one behind each time a process is killed. */
    private static void unpackAndLoad(Path parent) throws IOException {
        Path directory = Files.createTempDirectory(parent, "rookery-library-");
        try {
            NativeLibraryLoader.getInstance()
                    .loadLibrary(directory.toAbsolutePath().toString());
        } finally {
            try {
                DurableFiles.deleteTree(directory);
            } catch (IOException e) {
                // Windows cannot delete a library that is loaded.
                LoggerFactory.getLogger(RocksStoreProvider.class).debug("Could not remove {}", directory, e);
            }
        }
    }
}
