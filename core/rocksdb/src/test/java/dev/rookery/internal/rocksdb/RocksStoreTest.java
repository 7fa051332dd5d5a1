package dev.rookery.internal.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Clusters;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.storage.DiskStore;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.store.KeyValueReader;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.NotCachedError;
import dev.rookery.internal.store.ObjectStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RocksStoreTest {
    private static final int CACHE_BYTES = 64 << 10;
    private static final int ALL = Integer.MAX_VALUE;

    @TempDir
    Path root;

    private final RocksStoreProvider provider = new RocksStoreProvider();
    private final List<DiskStore> stores = new ArrayList<>();
    private final List<IOException> failures = new CopyOnWriteArrayList<>();
    private volatile CompletableFuture<Void> diskAnswers = CompletableFuture.completedFuture(null);

    @BeforeEach
    void loadLibrary() throws IOException {
        provider.loadLibrary(root);
        assertThat(root).isEmptyDirectory();
    }

    @AfterEach
    void closeStores() {
        diskAnswers.complete(null);
        for (DiskStore store : stores) {
            store.close();
            assertThat(store.awaitClosed(Duration.ofMinutes(1))).isTrue();
        }
    }

    @Test
    void aCheckpointHoldsTheWritesBeforeItAndNoLaterOnes() throws IOException {
        DiskStore store = filled(2000);
        store.put(key(7), null);
        store.checkpoint(root.resolve("checkpoint"), () -> store.put(key(8), null));

        DiskStore copy = open("checkpoint");

        assertThat(first(copy, ALL)).hasSize(1999).contains(8).doesNotContain(7);
        assertThat(copy.get(key(1999))).isEqualTo(value(1999));
    }

    @Test
    void theCachedReaderNeverMistakesAnEntryOnDiskForAnAbsentOne() throws IOException {
        DiskStore store = create("live");
        // RocksDB opens only some of these files when it starts.
        for (int file = 0; file < 40; file++) {
            store.put(key(file), value(file));
            store.checkpoint(root.resolve("checkpoint-" + file), () -> {});
        }
        DiskStore copy = open("checkpoint-39");

        for (int i = 0; i < 40; i++) {
            byte[] key = key(i);
            assertThatThrownBy(() -> copy.cached().get(key)).isInstanceOf(NotCachedError.class);
        }
        assertThatThrownBy(() -> first(copy.cached(), 1)).isInstanceOf(NotCachedError.class);
        assertThat(copy.get(key(3))).isEqualTo(value(3));
        assertThat(copy.cached().get(key(3))).isEqualTo(value(3));
        assertThat(first(copy, 2)).containsExactly(0, 1);
        assertThat(first(copy.cached(), 2)).containsExactly(0, 1);
    }

    @Test
    void theHeadOfAQueueIsFoundWithoutPassingWhatWasTakenFromIt() {
        DiskStore store = filled(3000);
        IntStream.range(0, 2990).forEach(i -> put(store, i, null));
        store.freeze().close();
        assertThatThrownBy(() -> first(store.cached(), 1)).isInstanceOf(NotCachedError.class);

        assertThat(first(store, 1)).containsExactly(2990);

        assertThat(first(store.cached(), 1)).containsExactly(2990);
        store.put(key(5), value(5));
        assertThat(first(store.cached(), 2)).containsExactly(5, 2990);
    }

    @Test
    void whileTheDiskHangsWritesAndCachedReadsGoOnAndTheStoreRunsOutOfRoom() {
        DiskStore store = create("live");
        diskAnswers = new CompletableFuture<>();

        IntStream.range(0, 1000).forEach(i -> store.put(key(i), value(i)));

        assertThat(store.hasRoom()).isFalse();
        assertThat(first(store.cached(), ALL)).hasSize(1000);
        diskAnswers.complete(null);
        store.awaitRoom();
        assertThat(first(store, ALL)).hasSize(1000);
    }

    @Test
    void aCompactionFreesRemovedEntriesOnceNoViewHoldsThem() {
        DiskStore store = filled(2000);
        KeyValueStore.Frozen frozen = store.freeze();
        IntStream.range(10, 2000).forEach(i -> put(store, i, null));
        assertThat(store.compact().join()).isFalse();
        Clusters.eventually(() -> store.usedBytes() > 200_000);
        frozen.close();

        diskAnswers = new CompletableFuture<>();
        assertThat(store.compact().join()).isTrue();
        diskAnswers.complete(null);

        Clusters.eventually(() -> store.usedBytes() < 20_000);
        assertThat(first(store, ALL)).hasSize(10);
    }

    @Test
    void closingDuringACompactionIsNoFailure() {
        DiskStore store = filled(20_000);
        store.freeze().close();
        CompletableFuture<Boolean> compacted = store.compact();

        store.close();

        assertThat(store.awaitClosed(Duration.ofMinutes(1))).isTrue();
        Clusters.eventually(compacted::isDone);
        assertThat(failures).isEmpty();
    }

    @Test
    void repeatedWritesToOneEntryTakeTheRoomOfOne() {
        DiskStore store = create("live");
        diskAnswers = new CompletableFuture<>();

        IntStream.range(0, 10_000).forEach(i -> store.put(key(1), value(i)));

        assertThat(store.hasRoom()).isTrue();
        assertThat(store.cached().get(key(1))).isEqualTo(value(9999));
    }

    @Test
    void closingDoesNotWaitForAVisitorAndEveryLaterUseFailsCleanly() throws Exception {
        DiskStore store = filled(2000);
        KeyValueStore.Frozen frozen = store.freeze();
        CountDownLatch visiting = new CountDownLatch(1);
        CompletableFuture<Void> closed = new CompletableFuture<>();
        CompletableFuture<Void> scan = CompletableFuture.runAsync(() -> store.scan(key(0), key(ALL), false, (k, v) -> {
            visiting.countDown();
            closed.join();
            return true;
        }));
        visiting.await();

        store.close();
        assertThat(store.awaitClosed(Duration.ofMinutes(1))).isTrue();
        closed.complete(null);

        assertThatThrownBy(scan::join).hasCauseInstanceOf(UncheckedIOException.class);
        for (KeyValueReader reader : List.of(store, store.cached())) {
            assertThatThrownBy(() -> reader.get(key(1))).isInstanceOf(UncheckedIOException.class);
            assertThatThrownBy(() -> first(reader, 1)).isInstanceOf(UncheckedIOException.class);
        }
        assertThatThrownBy(() -> frozen.forEach(key(0), key(ALL), (k, v) -> true))
                .isInstanceOf(UncheckedIOException.class);
        assertThatThrownBy(() -> store.put(key(1), null)).isInstanceOf(UncheckedIOException.class);
        assertThatThrownBy(() -> store.checkpoint(root.resolve("late"), () -> {}))
                .isInstanceOf(UncheckedIOException.class);
        frozen.close();
        assertThat(root).isEmptyDirectory();
        assertThat(failures).isEmpty();
    }

    @Test
    void readsThatOverflowTheStackOrAreInterruptedLeaveTheStoreWhole() throws InterruptedException {
        DiskStore store = filled(2000);
        assertThat(first(store, ALL)).hasSize(2000);
        Thread reader = new Thread(
                null,
                () -> {
                    Thread.currentThread().interrupt();
                    readOnTheWayBack(store, new AtomicInteger());
                },
                "deep",
                256 << 10);

        reader.start();
        reader.join();

        assertThat(first(store, ALL)).hasSize(2000);
        IntStream.range(0, 2000).forEach(i -> assertThat(store.get(key(i))).isEqualTo(value(i)));
        assertThat(failures).isEmpty();
    }

    @Test
    void aScanOfAFrozenViewOutlastsTheStartOfTheNextSnapshot() {
        ObjectStore objects = new ObjectStore(create("live"), key -> 0);
        IntStream.range(0, 500).forEach(i -> objects.load(new ObjectStore.Write("k" + i, "", value(i))));
        List<String> seen = new ArrayList<>();

        String failure = objects.beginSnapshot()
                .finish(
                        (key, name, encoded) -> {
                            seen.add(key);
                            ObjectStore.Write removal = new ObjectStore.Write("k499", "", null);
                            objects.write(List.of(removal), objects.reader(), objects.beginSnapshot());
                        },
                        () -> {});

        assertThat(failure).isNull();
        assertThat(seen).hasSize(500);
    }

    @Test
    void aDamagedFileIsReportedAndNeverRead() throws IOException {
        filled(2000).checkpoint(root.resolve("checkpoint"), () -> {});
        try (Stream<Path> files = Files.list(root.resolve("checkpoint"))) {
            Path table = files.filter(file -> provider.isImmutable(file.toString()))
                    .findFirst()
                    .orElseThrow();
            byte[] content = Files.readAllBytes(table);
            content[content.length / 2] ^= 1;
            Files.write(table, content);
        }
        DiskStore copy = open("checkpoint");

        assertThatThrownBy(() -> first(copy, ALL)).hasCauseInstanceOf(CorruptStorageException.class);
        assertThat(failures).isNotEmpty();
    }

    @Test
    void aFailedFlushIsReportedAndEndsTheWaitForRoom() throws IOException {
        Files.createFile(root.resolve("live"));
        DiskStore store = create("live");

        IntStream.range(0, 1000).forEach(i -> store.put(key(i), value(i)));

        assertThatThrownBy(store::awaitRoom).isInstanceOf(UncheckedIOException.class);
        assertThat(failures).hasSize(1);
    }

    /** Overflows the stack, and then reads at each depth until some reads have succeeded. */
    @SuppressWarnings("InfiniteRecursion")
    private static void readOnTheWayBack(DiskStore store, AtomicInteger successes) {
        try {
            readOnTheWayBack(store, successes);
        } catch (StackOverflowError e) {
            store.get(key(successes.get() * 37));
            first(store, 1);
            if (successes.incrementAndGet() < 50) {
                throw e;
            }
        }
    }

    private DiskStore filled(int entries) {
        DiskStore store = create("live");
        IntStream.range(0, entries).forEach(i -> put(store, i, value(i)));
        return store;
    }

    private static void put(DiskStore store, int number, ByteSlice value) {
        store.awaitRoom();
        store.put(key(number), value);
    }

    private DiskStore create(String name) {
        stores.add(provider.create(settings(name)));
        return stores.get(stores.size() - 1);
    }

    private DiskStore open(String name) throws IOException {
        stores.add(provider.open(settings(name)));
        return stores.get(stores.size() - 1);
    }

    private DiskStore.Settings settings(String name) {
        SnapshotFile.Access access = new SnapshotFile.Access() {
            @Override
            public <T> T call(Supplier<T> action) {
                diskAnswers.join();
                return action.get();
            }
        };
        return new DiskStore.Settings(root.resolve(name), name, CACHE_BYTES, false, access, cause -> {
            failures.add(cause);
            return new UncheckedIOException(cause);
        });
    }

    private static List<Integer> first(KeyValueReader reader, int count) {
        List<Integer> found = new ArrayList<>();
        reader.scan(key(0), key(ALL), false, (key, value) -> {
            found.add(ByteBuffer.wrap(key).getInt());
            return found.size() < count;
        });
        return found;
    }

    private static byte[] key(int number) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }

    private static ByteSlice value(int number) {
        byte[] bytes = new byte[100];
        new Random(number).nextBytes(bytes);
        return ByteSlice.of(bytes);
    }
}
