package dev.rookery.internal.rocksdb;

import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.rocksdb.NativeCalls.Kind;
import dev.rookery.internal.storage.DiskStore;
import dev.rookery.internal.store.NotCachedError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Checkpoint;
import org.rocksdb.ReadOptions;
import org.rocksdb.ReadTier;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Snapshot;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;

/**
 * One RocksDB database, and the only class that calls it. A new database gets its files at its first write. Any thread
 * may call it at any time, also after it has closed.
 */
final class RocksDatabase {
    /** How many removed or replaced entries a scan on the event loop passes before it gives up. */
    private static final int MAX_SKIPPED_ON_LOOP = 256;

    private record Open(RocksDB rocks, DatabaseOptions options) {}

    private final DiskStore.Settings settings;
    private final NativeCalls calls = new NativeCalls();
    private final Set<Snapshot> snapshots = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Open open;
    private volatile boolean closing;

    RocksDatabase(DiskStore.Settings settings) {
        this.settings = settings;
    }

    /** Compactions wait for {@link #startCompactions}. */
    void openExisting() throws IOException {
        try {
            open(false);
        } catch (RocksDBException e) {
            throw translate(e);
        }
    }

    byte @Nullable [] get(byte[] key) {
        Open now = open;
        return now == null
                ? null
                : this.<byte @Nullable []>onDisk(Kind.READ, () -> now.rocks.get(now.options.read, key));
    }

    /** Reads the memtables and the block cache only. */
    byte @Nullable [] getCached(byte[] key) {
        Open now = open;
        return now == null ? null : this.<byte @Nullable []>inMemory(() -> now.rocks.get(now.options.readCached, key));
    }

    Page page(KeyRange range, int maxItems) {
        Open now = open;
        return now == null
                ? new Page(range, maxItems)
                : onDisk(Kind.READ, () -> {
                    try (ReadOptions options = new ReadOptions()) {
                        return read(now.rocks, options, range, maxItems);
                    }
                });
    }

    /** Reads the memtables and the block cache only. */
    Page pageCached(KeyRange range, int maxItems) {
        Open now = open;
        return now == null
                ? new Page(range, maxItems)
                : inMemory(() -> {
                    try (ReadOptions options = new ReadOptions()) {
                        options.setReadTier(ReadTier.BLOCK_CACHE_TIER).setMaxSkippableInternalKeys(MAX_SKIPPED_ON_LOOP);
                        return read(now.rocks, options, range, maxItems);
                    }
                });
    }

    void write(List<Page.Item> items) {
        if (items.isEmpty()) {
            return;
        }
        onDisk(Kind.WRITE, () -> {
            Open now = open(true);
            try (WriteBatch batch = new WriteBatch()) {
                for (Page.Item item : items) {
                    if (item.value() == null) {
                        batch.delete(item.key());
                    } else {
                        batch.put(item.key(), item.value());
                    }
                }
                now.rocks.write(now.options.write, batch);
            }
            return true;
        });
    }

    /** Writes the memtables out, and links the files into a new directory. */
    void checkpoint(Path directory) throws IOException {
        RocksDBException failure = settings.access().<@Nullable RocksDBException>call(() -> {
            try {
                calls.run(Kind.WRITE, () -> {
                    try (Checkpoint checkpoint = Checkpoint.create(open(true).rocks)) {
                        checkpoint.createCheckpoint(directory.toAbsolutePath().toString());
                    }
                    return true;
                });
                return null;
            } catch (RocksDBException e) {
                return e;
            }
        });
        if (failure != null) {
            throw translate(failure);
        }
    }

    /** The size of the files and the memtables. It also reports a flush or a compaction that has failed. */
    long measure() {
        Open now = open;
        return now == null
                ? 0
                : onDisk(Kind.WRITE, () -> {
                    // A write returns the error that has stopped the background work.
                    if (now.rocks.getLongProperty("rocksdb.background-errors") > 0) {
                        try (WriteBatch nothing = new WriteBatch()) {
                            now.rocks.write(now.options.write, nothing);
                        }
                    }
                    return now.rocks.getLongProperty("rocksdb.live-sst-files-size")
                            + now.rocks.getLongProperty("rocksdb.cur-size-all-mem-tables");
                });
    }

    /**
     * Writes the memtables out, and rewrites all files without the removed and replaced entries. Its duration follows the
     * database's size, so it is not timed as a disk access. Returns false if a view may have kept such entries.
     */
    boolean compact() {
        Open now = open;
        boolean hasNoViews = snapshots.isEmpty();
        try {
            return now == null
                    || calls.run(Kind.COMPACTION, () -> {
                        now.rocks.compactRange(now.rocks.getDefaultColumnFamily(), null, null, now.options.compactAll);
                        return hasNoViews;
                    });
        } catch (RocksDBException e) {
            throw closing ? NativeCalls.closedFailure() : settings.onFailure().apply(translate(e));
        }
    }

    void startCompactions() {
        Open now = open;
        if (now != null && settings.compacts()) {
            onDisk(Kind.WRITE, () -> {
                now.rocks.enableAutoCompaction(List.of(now.rocks.getDefaultColumnFamily()));
                return true;
            });
        }
    }

    View view() {
        return onDisk(Kind.WRITE, () -> {
            RocksDB rocks = open(true).rocks;
            Snapshot snapshot = rocks.getSnapshot();
            snapshots.add(snapshot);
            return new View(rocks, snapshot);
        });
    }

    /** Cancels a compaction, waits for the calls that run, and frees the native memory. */
    void close() {
        closing = true;
        Open compacting = open;
        if (compacting != null) {
            compacting.options.compactAll.setCanceled(true);
        }
        calls.close();
        Open now = open;
        if (now != null) {
            snapshots.forEach(now.rocks::releaseSnapshot);
            now.rocks.close();
            now.options.close();
        }
    }

    /** The database as it was at one moment. Its reads leave the block cache alone, since they pass over everything. */
    final class View {
        private final RocksDB rocks;
        private final Snapshot snapshot;

        private View(RocksDB rocks, Snapshot snapshot) {
            this.rocks = rocks;
            this.snapshot = snapshot;
        }

        synchronized Page page(KeyRange range, int maxItems) {
            return onDisk(Kind.READ, () -> {
                try (ReadOptions options = options()) {
                    return read(rocks, options, range, maxItems);
                }
            });
        }

        synchronized void close() {
            try {
                onDisk(Kind.READ, () -> {
                    if (snapshots.remove(snapshot)) {
                        rocks.releaseSnapshot(snapshot);
                    }
                    return true;
                });
            } catch (UncheckedIOException closed) {
                // Closing the database releases every snapshot.
            }
        }

        private ReadOptions options() {
            if (!snapshots.contains(snapshot)) {
                throw NativeCalls.closedFailure();
            }
            return new ReadOptions().setSnapshot(snapshot).setFillCache(false);
        }
    }

    private synchronized Open open(boolean create) throws RocksDBException {
        Open now = open;
        if (now == null) {
            DatabaseOptions options = new DatabaseOptions(settings, create);
            try {
                now = new Open(
                        RocksDB.open(
                                options.database,
                                settings.directory().toAbsolutePath().toString()),
                        options);
            } catch (RocksDBException e) {
                options.close();
                throw e;
            }
            open = now;
        }
        return now;
    }

    private static Page read(RocksDB rocks, ReadOptions options, KeyRange range, int maxItems) throws RocksDBException {
        Page page = new Page(range, maxItems);
        try (Slice from = new Slice(range.from());
                Slice to = new Slice(range.to());
                RocksIterator entries =
                        rocks.newIterator(options.setIterateLowerBound(from).setIterateUpperBound(to))) {
            if (range.descending()) {
                entries.seekToLast();
            } else {
                entries.seek(range.from());
            }
            while (entries.isValid() && page.add(entries.key(), entries.value())) {
                if (range.descending()) {
                    entries.prev();
                } else {
                    entries.next();
                }
            }
            entries.status();
        } catch (RocksDBException e) {
            if (page.items.isEmpty() || !has(e, Status.Code.Incomplete)) {
                throw e;
            }
            page.endAtLastItem();
        }
        return page;
    }

    private <T extends @Nullable Object> T onDisk(Kind kind, NativeCalls.Call<T> call) {
        return settings.access().call(() -> {
            try {
                return calls.run(kind, call);
            } catch (RocksDBException e) {
                throw settings.onFailure().apply(translate(e));
            }
        });
    }

    private <T extends @Nullable Object> T inMemory(NativeCalls.Call<T> call) {
        try {
            return calls.run(Kind.CACHED_READ, call);
        } catch (RocksDBException e) {
            if (has(e, Status.Code.Incomplete)) {
                throw new NotCachedError();
            }
            throw settings.onFailure().apply(translate(e));
        }
    }

    private IOException translate(RocksDBException e) {
        String why = String.valueOf(e.getMessage());
        IOException failure = has(e, Status.Code.Corruption)
                ? new CorruptStorageException(settings.directory(), why)
                : new IOException(why);
        failure.initCause(e);
        return failure;
    }

    private static boolean has(RocksDBException e, Status.Code code) {
        return e.getStatus() != null && e.getStatus().getCode() == code;
    }
}
