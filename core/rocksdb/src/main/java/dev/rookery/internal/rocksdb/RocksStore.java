package dev.rookery.internal.rocksdb;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.storage.DiskStore;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.store.KeyValueReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The disk store. Writes go to a {@link WriteBackCache}, and the store's own thread flushes them to the {@link RocksDatabase}
 * in sorted batches, evicts from the cache, and in the end closes the database.
 */
final class RocksStore implements DiskStore {
    private static final Logger LOG = LoggerFactory.getLogger(RocksStore.class);
    private static final Duration MEASURE_INTERVAL = Duration.ofMillis(500);
    /** A restart loads its classes and replays its log first, and a compaction would take a core from that. */
    private static final Duration COMPACTION_DELAY = Duration.ofSeconds(5);

    private static final Duration ROOM_POLL = Duration.ofMillis(1);
    /** Most scans want few entries, so the first page is short and each further page longer. */
    private static final int FIRST_PAGE_ITEMS = 8;

    private static final int MAX_PAGE_ITEMS = 2048;
    /** A longer scan is better served by an iterator than by looking up single keys. */
    private static final int MAX_PROBING_PAGE_ITEMS = 128;

    private final Settings settings;
    private final RocksDatabase database;
    private final WriteBackCache cache;
    private final EmptyRanges emptyRanges;
    private final Reader blocking;
    private final Reader cached;
    private final Thread thread;
    private final Object flushLock = new Object();
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile long databaseBytes;
    private volatile boolean closed;
    /** Why a flush has failed. No later flush is tried, since the cache counts the failed batch as written in part. */
    private volatile @Nullable UncheckedIOException failure;

    private RocksStore(Settings settings, RocksDatabase database) {
        this.settings = settings;
        this.database = database;
        this.cache = new WriteBackCache(settings.cacheBytes());
        this.emptyRanges = new EmptyRanges(settings.cacheBytes() / 16);
        this.blocking = new Reader(database::get, database::page);
        this.cached = new Reader(database::getCached, database::pageCached);
        this.thread = new Thread(this::run, settings.threadName());
    }

    static RocksStore start(Settings settings, RocksDatabase database) {
        RocksStore store = new RocksStore(settings, database);
        store.thread.setDaemon(true);
        store.thread.start();
        return store;
    }

    @Override
    public @Nullable ByteSlice get(byte[] key) {
        return blocking.get(key);
    }

    @Override
    public void scan(byte[] from, byte[] to, boolean descending, Visitor visitor) {
        blocking.scan(from, to, descending, visitor);
    }

    @Override
    public void put(byte[] key, @Nullable ByteSlice value) {
        requireOpen();
        if (!cache.put(key, value == null ? null : value.copy().array()) && value != null) {
            emptyRanges.inserted(key);
        }
        if (cache.needsFlush() || cache.needsEviction()) {
            wake();
        }
    }

    @Override
    public KeyValueReader cached() {
        return cached;
    }

    @Override
    public boolean hasRoom() {
        return cache.hasRoom();
    }

    @Override
    public void awaitRoom() {
        // An interrupt would end each park at once, and it is the handler's to see.
        boolean interrupted = false;
        try {
            while (!hasRoom()) {
                requireWritable();
                wake();
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(ROOM_POLL.toNanos());
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public Frozen freeze() {
        flush();
        RocksDatabase.View view = database.view();
        return new Frozen() {
            @Override
            public @Nullable String forEach(byte[] from, byte[] to, Visitor visitor) {
                visitPages(new KeyRange(from, to, false), view::page, visitor);
                return null;
            }

            @Override
            public void close() {
                view.close();
            }
        };
    }

    @Override
    public void checkpoint(Path directory, Runnable onContentFixed) throws IOException {
        synchronized (flushLock) {
            flush();
            onContentFixed.run();
            database.checkpoint(directory);
        }
    }

    /** A compaction gets a thread of its own, since the store's thread must go on flushing. */
    @Override
    public CompletableFuture<Boolean> compact() {
        return CompletableFuture.supplyAsync(
                () -> {
                    flush();
                    return database.compact();
                },
                task -> {
                    Thread compactor = new Thread(task, settings.threadName() + "-compaction");
                    compactor.setDaemon(true);
                    compactor.start();
                });
    }

    @Override
    public long usedBytes() {
        return databaseBytes + cache.dirtyBytes();
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }

    @Override
    public boolean awaitClosed(Duration timeout) {
        try {
            TimeUnit.NANOSECONDS.timedJoin(thread, timeout.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return !thread.isAlive();
    }

    private void wake() {
        if (!woken.get() && woken.compareAndSet(false, true)) {
            LockSupport.unpark(thread);
        }
    }

    private void run() {
        try {
            long startNanos = System.nanoTime();
            long measuredNanos = startNanos - MEASURE_INTERVAL.toNanos();
            boolean compacts = false;
            while (!closed) {
                if (!compacts && System.nanoTime() - startNanos >= COMPACTION_DELAY.toNanos()) {
                    database.startCompactions();
                    compacts = true;
                }
                woken.set(false);
                if (cache.needsFlush()) {
                    flush();
                }
                if (cache.needsEviction()) {
                    cache.evict();
                }
                if (System.nanoTime() - measuredNanos >= MEASURE_INTERVAL.toNanos()) {
                    databaseBytes = database.measure();
                    measuredNanos = System.nanoTime();
                }
                if (!woken.get() && !closed) {
                    LockSupport.parkNanos(MEASURE_INTERVAL.toNanos());
                }
            }
        } catch (UncheckedIOException reportedOrClosed) {
            failure = reportedOrClosed;
        } catch (RuntimeException | Error e) {
            failure = settings.onFailure().apply(new IOException("the store's thread has failed with " + e, e));
        } finally {
            releaseOnceClosed();
        }
    }

    private void releaseOnceClosed() {
        while (!closed) {
            LockSupport.park();
        }
        database.close();
        cache.clear();
        try {
            DurableFiles.deleteTree(settings.directory());
        } catch (IOException | UncheckedIOException e) {
            LOG.warn("Could not remove {}: {}", settings.directory(), e.toString());
        }
    }

    private void flush() {
        synchronized (flushLock) {
            requireWritable();
            try {
                cache.flush(batch -> {
                    requireOpen();
                    database.write(batch);
                });
            } catch (UncheckedIOException e) {
                failure = e;
                throw e;
            } catch (RuntimeException | Error e) {
                failure = settings.onFailure().apply(new IOException("a flush has failed with " + e, e));
                throw e;
            }
            requireOpen();
        }
    }

    private void requireWritable() {
        requireOpen();
        UncheckedIOException cause = failure;
        if (cause != null) {
            throw cause;
        }
    }

    private void requireOpen() {
        if (closed) {
            throw NativeCalls.closedFailure();
        }
    }

    private static void visitPages(KeyRange range, Page.Source pages, Visitor visitor) {
        KeyRange left = range;
        for (int items = FIRST_PAGE_ITEMS; !left.isEmpty(); items = Math.min(4 * items, MAX_PAGE_ITEMS)) {
            Page page = pages.read(left, items);
            for (Page.Item item : page.items) {
                if (item.value() != null && !visitor.visit(item.key(), ByteSlice.of(item.value()))) {
                    return;
                }
            }
            left = left.after(page.covered());
        }
    }

    private static @Nullable ByteSlice slice(byte @Nullable [] value) {
        return value == null ? null : ByteSlice.of(value);
    }

    /** Closing clears the cache, so each read checks afterwards that the store is still open. */
    private final class Reader implements KeyValueReader {
        private final Function<byte[], byte @Nullable []> values;
        private final Page.Source pages;

        Reader(Function<byte[], byte @Nullable []> values, Page.Source pages) {
            this.values = values;
            this.pages = pages;
        }

        @Override
        public @Nullable ByteSlice get(byte[] key) {
            byte[] value = cache.get(key, values);
            requireOpen();
            if (cache.needsEviction()) {
                wake();
            }
            return slice(value);
        }

        @Override
        public void scan(byte[] from, byte[] to, boolean descending, Visitor visitor) {
            requireOpen();
            visitPages(new KeyRange(from, to, descending), this::page, visitor);
        }

        private Page page(KeyRange range, int maxItems) {
            long insertions = emptyRanges.insertions();
            KeyRange unknown = emptyRanges.trim(range);
            if (unknown.isEmpty()) {
                return new Page(range, maxItems);
            }
            // An empty range ends at an entry, which is often cached, and often all that the scan wants.
            byte[] first = unknown.isSameAs(range) || maxItems > MAX_PROBING_PAGE_ITEMS ? null : unknown.firstKey();
            Page page;
            if (first != null) {
                page = new Page(unknown, 1);
                page.add(first, cache.get(first, values));
            } else {
                // The cache is read first, since a flush moves entries from there to the database.
                Page written = cache.writtenPage(unknown, maxItems);
                page = pages.read(written.covered(), maxItems).overlaidWith(written);
            }
            requireOpen();
            KeyRange empty = page.covered();
            for (Page.Item item : page.items) {
                if (item.value() != null) {
                    empty = empty.before(item.key());
                    break;
                }
            }
            if (!empty.isEmpty()) {
                emptyRanges.add(empty, insertions);
            }
            return page;
        }
    }
}
