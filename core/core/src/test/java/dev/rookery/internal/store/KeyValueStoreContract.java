package dev.rookery.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.testsupport.Seeds;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** What every {@link KeyValueStore} must do. */
public abstract class KeyValueStoreContract {
    protected static final byte[] LOWEST = {};
    protected static final byte[] ABOVE_ALL = {-1, -1, -1, -1, -1, -1, -1, -1};

    private static final byte[] ALPHABET = {0, 1, 'a', 127, -128, -1};
    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    /** A new, empty store, which the test closes. A test may ask for several. */
    protected abstract KeyValueStore newStore() throws Exception;

    @Test
    public void behavesLikeASortedMapWhileItGrowsAndShrinks() {
        Seeds.forEach(3, random -> {
            try (KeyValueStore store = newStore()) {
                NavigableMap<byte[], ByteSlice> model = new TreeMap<>(Arrays::compareUnsigned);
                for (int percentDeletes : new int[] {5, 50, 95, 20}) {
                    for (int step = 0; step < 5_000; step++) {
                        byte[] key = randomKey(random);
                        if (random.nextInt(100) < percentDeletes) {
                            byte[] present = model.ceilingKey(key);
                            key = present == null || random.nextInt(8) == 0 ? key : present;
                            store.put(key, null);
                            model.remove(key);
                        } else {
                            ByteSlice value = randomValue(random);
                            store.put(key, value);
                            model.put(key, value);
                        }
                        assertThat(store.get(key)).isEqualTo(model.get(key));
                        if (step % 50 == 0) {
                            assertRandomScanAgrees(store, model, random);
                        }
                    }
                    assertHolds(store, model);
                }
            }
        });
    }

    @Test
    public void keysAndValuesMayBeEmptyOrLarge() throws Exception {
        try (KeyValueStore store = newStore()) {
            NavigableMap<byte[], ByteSlice> model = new TreeMap<>(Arrays::compareUnsigned);
            Random random = new Random(1);
            for (int valueLength : new int[] {0, 3 << 20, 1, 0}) {
                for (int keyLength : new int[] {0, 1, 255, 256, 8190, 8191, 8192, 70_000}) {
                    byte[] value = new byte[keyLength < 2 ? valueLength : valueLength % 1000];
                    random.nextBytes(value);
                    store.put(new byte[keyLength], ByteSlice.of(value));
                    model.put(new byte[keyLength], ByteSlice.of(value));
                }
                assertHolds(store, model);
            }
        }
    }

    @Test
    public void aValueThatWasReadOutlastsLaterWrites() throws Exception {
        try (KeyValueStore store = newStore()) {
            for (int length : new int[] {10, 100_000}) {
                store.put(key(1), filled(length, 1));
                ByteSlice got = store.get(key(1));
                ByteSlice scanned =
                        scan(store, LOWEST, ABOVE_ALL, false, 1).get(0).getValue();
                store.put(key(1), filled(length, 2));
                assertThat(got).isEqualTo(scanned).isEqualTo(filled(length, 1));
            }
        }
    }

    @Test
    public void aVisitorMayReadWriteAndWaitForOtherWriters() throws Exception {
        for (boolean descending : new boolean[] {false, true}) {
            try (KeyValueStore store = newStore()) {
                int count = 10_000;
                for (int i = 0; i < count; i++) {
                    store.put(key(i), filled(4, i));
                }
                List<Integer> seen = new ArrayList<>();
                store.scan(key(0), key(count), descending, (key, value) -> {
                    assertThat(store.get(key)).isEqualTo(value);
                    seen.add(number(key));
                    if (seen.size() % 1_000 == 0) {
                        await(CompletableFuture.runAsync(() -> store.put(key, null), NEW_THREAD));
                    } else {
                        store.put(key, null);
                    }
                    return true;
                });
                assertThat(seen).hasSize(count).isSortedAccordingTo((a, b) -> descending ? b - a : a - b);
                assertThat(scan(store, LOWEST, ABOVE_ALL, descending, 1)).isEmpty();
            }
        }
    }

    @Test
    public void readersSeeEveryLastingEntryOnceAndNoTornValueWhileOthersWrite() throws Exception {
        int writers = 3;
        int rows = 3_000;
        // In each row, the first key is always present, and each writer adds and removes one of the others.
        int rowWidth = writers + 1;
        try (KeyValueStore store = newStore()) {
            for (int row = 0; row < rows; row++) {
                store.put(key(row * rowWidth), filled(200, 0));
            }
            List<CompletableFuture<?>> writing = new ArrayList<>();
            for (int i = 0; i < writers; i++) {
                int writer = i;
                Runnable write = () -> {
                    for (int round = 0; round < 11; round++) {
                        for (int row = 0; row < rows; row++) {
                            byte[] own = key(row * rowWidth + 1 + writer);
                            ByteSlice value = round % 2 == 0 ? filled(200, round) : null;
                            store.put(own, value);
                            assertThat(store.get(own)).isEqualTo(value);
                            store.put(key((row % 5 * writers + writer) * rowWidth), filled(200 + row % 3, row));
                        }
                    }
                };
                writing.add(CompletableFuture.runAsync(write, NEW_THREAD));
            }
            CompletableFuture<?> written = CompletableFuture.allOf(writing.toArray(CompletableFuture<?>[]::new));
            boolean descending = false;
            do {
                descending = !descending;
                int direction = descending ? -1 : 1;
                List<Integer> seen = new ArrayList<>();
                store.scan(LOWEST, ABOVE_ALL, descending, (key, value) -> {
                    assertUniform(value);
                    if (number(key) % rowWidth == 0) {
                        assertUniform(store.get(key));
                    }
                    assertThat(seen.isEmpty() || direction * (number(key) - seen.get(seen.size() - 1)) > 0)
                            .isTrue();
                    return seen.add(number(key));
                });
                assertThat(seen.stream().filter(number -> number % rowWidth == 0))
                        .hasSize(rows);
            } while (!written.isDone());
            await(written);
            assertThat(scan(store, LOWEST, ABOVE_ALL, false, Integer.MAX_VALUE)).hasSize(rows * rowWidth);
        }
    }

    @Test
    public void aFrozenViewIgnoresLaterWrites() throws Exception {
        try (KeyValueStore store = newStore()) {
            NavigableMap<byte[], ByteSlice> model = new TreeMap<>(Arrays::compareUnsigned);
            for (int i = 0; i < 300; i += 2) {
                store.put(key(i), filled(8, i));
                model.put(key(i), filled(8, i));
            }
            try (KeyValueStore.Frozen frozen = store.freeze()) {
                for (int i = 0; i < 300; i += 5) {
                    store.put(key(i), i % 3 == 0 ? null : filled(7, i));
                }
                NavigableMap<byte[], ByteSlice> seen = new TreeMap<>(Arrays::compareUnsigned);
                String failure = frozen.forEach(LOWEST, ABOVE_ALL, (entry, value) -> {
                    assertThat(seen.put(entry, value)).isNull();
                    for (int i = 0; i < 300 && seen.size() == 50; i++) {
                        store.put(key(i), i % 3 == 0 ? null : filled(9, i));
                    }
                    return true;
                });
                assertThat(failure).isNull();
                assertThat(seen).isEqualTo(model);
            }
            assertThat(store.get(key(0))).isNull();
            assertThat(store.get(key(2))).isEqualTo(filled(9, 2));
        }
    }

    @Test
    public void aStackOverflowInAReadLeavesTheStoreUsable() throws Exception {
        try (KeyValueStore store = newStore()) {
            store.put(key(1), filled(8, 1));
            Runnable read = () -> {
                store.get(key(1));
                store.get(key(2));
                store.scan(LOWEST, ABOVE_ALL, false, (key, value) -> true);
                store.scan(LOWEST, ABOVE_ALL, true, (key, value) -> true);
            };
            read.run();
            await(CompletableFuture.runAsync(
                    () -> runAtTheEndOfTheStack(read), task -> new Thread(null, task, "small", 256 << 10).start()));

            await(CompletableFuture.runAsync(() -> store.put(key(2), filled(8, 2)), NEW_THREAD));
            assertThat(scan(store, LOWEST, ABOVE_ALL, false, 9)).hasSize(2);
        }
    }

    @Test
    public void aScanThatTheStoresClosingInterruptsFailsOrIsComplete() throws Exception {
        KeyValueStore store = newStore();
        for (int i = 0; i < 1_000; i++) {
            store.put(key(i), filled(8, i));
        }
        List<byte[]> seen = new ArrayList<>();
        try {
            store.scan(LOWEST, ABOVE_ALL, false, (key, value) -> {
                if (seen.isEmpty()) {
                    await(CompletableFuture.runAsync(store::close, NEW_THREAD));
                }
                return seen.add(key);
            });
            assertThat(seen).hasSize(1_000);
        } catch (UncheckedIOException closed) {
            assertThat(seen).isNotEmpty();
        }
    }

    /** Overflows the stack, and runs the action at each depth on the way back, until it has had enough room. */
    @SuppressWarnings("InfiniteRecursion")
    private static void runAtTheEndOfTheStack(Runnable action) {
        try {
            runAtTheEndOfTheStack(action);
        } catch (StackOverflowError e) {
            action.run();
        }
    }

    protected static byte[] key(int number) {
        return ByteBuffer.allocate(4).putInt(number).array();
    }

    protected static ByteSlice filled(int length, int content) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) content);
        return ByteSlice.of(bytes);
    }

    private static int number(byte[] key) {
        return ByteBuffer.wrap(key).getInt();
    }

    private static void await(CompletableFuture<?> future) {
        future.orTimeout(2, TimeUnit.MINUTES).join();
    }

    private static void assertUniform(ByteSlice value) {
        assertThat(value).isEqualTo(filled(value.length(), value.array()[value.offset()]));
    }

    /** Short keys of few letters, so that many are prefixes of others. */
    private static byte[] randomKey(Random random) {
        byte[] key = new byte[Math.max(random.nextInt(8), random.nextInt(8))];
        for (int i = 0; i < key.length; i++) {
            key[i] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return key;
    }

    private static ByteSlice randomValue(Random random) {
        byte[] bytes = new byte[2 + random.nextInt(random.nextInt(50) == 0 ? 5_000 : 20)];
        random.nextBytes(bytes);
        return new ByteSlice(bytes, 1, bytes.length - 2);
    }

    private static void assertRandomScanAgrees(
            KeyValueReader reader, NavigableMap<byte[], ByteSlice> model, Random random) {
        byte[] from = randomKey(random);
        byte[] to = randomKey(random);
        boolean descending = random.nextBoolean();
        int limit = 1 + random.nextInt(200);
        NavigableMap<byte[], ByteSlice> range = Arrays.compareUnsigned(from, to) > 0
                ? model.subMap(from, true, from, false)
                : model.subMap(from, true, to, false);
        assertThat(scan(reader, from, to, descending, limit))
                .isEqualTo(entries(descending ? range.descendingMap() : range, limit));
    }

    private static void assertHolds(KeyValueReader reader, NavigableMap<byte[], ByteSlice> model) {
        int all = Integer.MAX_VALUE;
        assertThat(scan(reader, LOWEST, ABOVE_ALL, false, all)).isEqualTo(entries(model, all));
        assertThat(scan(reader, LOWEST, ABOVE_ALL, true, all)).isEqualTo(entries(model.descendingMap(), all));
        model.forEach((key, value) -> assertThat(reader.get(key)).isEqualTo(value));
    }

    private static List<Map.Entry<ByteSlice, ByteSlice>> entries(Map<byte[], ByteSlice> model, int limit) {
        return model.entrySet().stream()
                .limit(limit)
                .map(entry -> Map.entry(ByteSlice.of(entry.getKey()), entry.getValue()))
                .toList();
    }

    private static List<Map.Entry<ByteSlice, ByteSlice>> scan(
            KeyValueReader reader, byte[] from, byte[] to, boolean descending, int limit) {
        List<Map.Entry<ByteSlice, ByteSlice>> entries = new ArrayList<>();
        reader.scan(from, to, descending, (key, value) -> {
            entries.add(Map.entry(ByteSlice.of(key), value));
            return entries.size() < limit;
        });
        return entries;
    }
}
