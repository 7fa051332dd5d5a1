package dev.rookery.internal.storage;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Opens the disk stores of one replica or one recovery, each in its own part of a scratch directory. Nothing in that
 * directory outlives this object or a crash. Thread-safe.
 */
public final class DiskStoreFactory implements AutoCloseable {
    /** A store that holds a checkpoint's state, and a snapshot with the rest of that state. */
    public record Opened(DiskStore store, SnapshotBlocks sequencerState) {}

    /**
     * What all the stores have in common. See {@link DiskStore.Settings}.
     *
     * @param onFailure is not called for a store that only reads a checkpoint
     */
    public record Host(
            String threadName,
            long cacheBytes,
            SnapshotFile.Access access,
            Function<IOException, UncheckedIOException> onFailure) {}

    /** Reading a checkpoint passes each block once, so only its pre-images need room. */
    private static final long READER_CACHE_BYTES = 2 << 20;

    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(15);

    private final DiskStoreProvider provider;
    private final ScratchDirectory scratch;
    private final boolean isTemporary;
    private final Host host;
    private final AtomicLong numbers = new AtomicLong();
    /** A replica's store, the one that it replaces, and one for each snapshot transfer. */
    private final List<DiskStore> stores = new ArrayList<>();

    private boolean closed;

    private DiskStoreFactory(DiskStoreProvider provider, ScratchDirectory scratch, boolean isTemporary, Host host)
            throws IOException {
        this.provider = provider;
        this.scratch = scratch;
        this.isTemporary = isTemporary;
        this.host = host;
        try {
            provider.loadLibrary(scratch.path);
        } catch (IOException | RuntimeException e) {
            scratch.close();
            throw e;
        }
    }

    /** In a node's own directory. */
    public static DiskStoreFactory in(Path nodeDirectory, Host host) throws IOException {
        return new DiskStoreFactory(
                DiskStoreProvider.load(), ScratchDirectory.at(nodeDirectory.resolve(DataDirectory.STORE)), false, host);
    }

    /** In the system's temporary directory. A checkpoint must stay in place while such a store reads it. */
    public static DiskStoreFactory temporary(Host host) throws IOException {
        return new DiskStoreFactory(
                DiskStoreProvider.load(),
                ScratchDirectory.under(Path.of(System.getProperty("java.io.tmpdir"))),
                true,
                host);
    }

    public DiskStoreProvider provider() {
        return provider;
    }

    /** An empty store. This does not wait for the disk. */
    public DiskStore create() {
        return track(provider.create(liveSettings()));
    }

    /** Opens a store on the checkpoint's files, at a cost that does not follow their size. */
    public Opened open(Checkpoint checkpoint) throws IOException {
        List<ByteSlice> records = new ArrayList<>();
        DiskStore store = open(checkpoint, liveSettings(), records);
        return new Opened(store, new CheckpointBlocks(checkpoint.at(), null, records));
    }

    /** Reads the checkpoint as a snapshot. */
    public SnapshotBlocks read(Checkpoint checkpoint) throws IOException {
        DiskStore.Settings settings = new DiskStore.Settings(
                nextDirectory(),
                host.threadName() + "-reader",
                READER_CACHE_BYTES,
                false,
                host.access(),
                cause -> new UncheckedIOException(
                        checkpoint.directory() + " cannot be read: " + DurableFiles.reason(cause), cause));
        List<ByteSlice> records = new ArrayList<>();
        DiskStore store = open(checkpoint, settings, records);
        return new CheckpointBlocks(checkpoint.at(), store, records);
    }

    /** Closes all stores, and deletes the directory. If the disk hangs, the directory stays until the next start. */
    @Override
    public void close() {
        List<DiskStore> open;
        synchronized (this) {
            closed = true;
            open = List.copyOf(stores);
        }
        open.forEach(DiskStore::close);
        if (open.stream().allMatch(store -> store.awaitClosed(CLOSE_TIMEOUT))) {
            scratch.close();
        }
    }

    private DiskStore open(Checkpoint checkpoint, DiskStore.Settings settings, List<ByteSlice> sequencerRecords)
            throws IOException {
        DiskStore store = null;
        boolean opened = false;
        try (SnapshotFile records = checkpoint.openRecords()) {
            checkpoint.linkFilesInto(settings.directory(), provider, isTemporary);
            store = track(provider.open(settings));
            sequencerRecords.addAll(Checkpoint.applyPreImages(records, store));
            opened = true;
            return store;
        } catch (MalformedException e) {
            throw new CorruptStorageException(checkpoint.directory(), String.valueOf(e.getMessage()));
        } finally {
            if (store == null) {
                DurableFiles.deleteTree(settings.directory());
            } else if (!opened) {
                store.close();
            }
        }
    }

    private DiskStore.Settings liveSettings() {
        return new DiskStore.Settings(
                nextDirectory(), host.threadName(), host.cacheBytes(), true, host.access(), host.onFailure());
    }

    private Path nextDirectory() {
        return scratch.path.resolve(Long.toString(numbers.incrementAndGet()));
    }

    private synchronized DiskStore track(DiskStore store) {
        stores.removeIf(earlier -> earlier.awaitClosed(Duration.ZERO));
        stores.add(store);
        if (closed) {
            store.close();
        }
        return store;
    }
}
