package dev.rookery.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ObjectStoreTest {
    private static final String CHARS = "\0\1\2a\u007f\u0080\u0100\u3fff\u4000\ud800\uffff";
    private static final Comparator<ObjectId> ORDER =
            Comparator.comparing(ObjectId::key).thenComparing(ObjectId::name);

    @Test
    void objectsKeysSlotsAndTimersFollowAModel() {
        Seeds.forEach(30, random -> {
            ObjectStore store = new ObjectStore(new MemoryStore(), key -> key.length() * 200);
            TreeMap<ObjectId, ByteSlice> model = new TreeMap<>(ORDER);
            for (int command = 0; command < 60; command++) {
                List<ObjectStore.Write> writes = new ArrayList<>();
                for (int left = random.nextInt(12); left > 0; left--) {
                    ObjectId id = new ObjectId(text(random, 1), text(random, 2));
                    ObjectId target = random.nextBoolean() ? Objects.requireNonNullElse(model.ceilingKey(id), id) : id;
                    ByteSlice value = random.nextInt(3) == 0 ? null : timer(random.nextLong());
                    writes.add(new ObjectStore.Write(target.key(), target.name(), value));
                    model.compute(target, (same, before) -> value);
                }
                store.write(writes, store.reader(), store.latestSnapshot());
                assertMatches(store, model);
            }
        });
    }

    @Test
    void aWriteThatKnowsWhatItReplacesKeepsThatForASnapshot() {
        ObjectStore store = new ObjectStore();
        ByteSlice before = ByteSlice.of(new byte[] {1, 1, 1});
        ByteSlice after = ByteSlice.of(new byte[] {2});
        store.load(new ObjectStore.Write("a", "", before));
        CopyOnWriteSnapshot snapshot = store.beginSnapshot();

        store.write(
                List.of(new ObjectStore.Write("b", "", after), ObjectStore.Write.replacing("a", "", before, after)),
                store.reader(),
                snapshot);

        assertThat(store.reader().get("a", "")).isEqualTo(after);
        assertThat(store.size()).isEqualTo(2);
        assertThat(store.removedBytes()).isEqualTo(2);
        List<ByteSlice> saved = new ArrayList<>();
        assertThat(snapshot.finish((key, name, encoded) -> saved.add(encoded), () -> {}))
                .isNull();
        assertThat(saved).containsExactly(before);
    }

    @Test
    void aSnapshotsObjectsLoadInAnyOrder() {
        Seeds.forEach(30, random -> {
            TreeMap<ObjectId, ByteSlice> model = new TreeMap<>(ORDER);
            for (int left = 30; left > 0; left--) {
                model.put(
                        new ObjectId(text(random, 1), left % 5 == 0 ? text(random, 2) : ""), timer(random.nextLong()));
            }
            List<ObjectId> ids = new ArrayList<>(model.keySet());
            Collections.shuffle(ids, random);
            ObjectStore store = new ObjectStore(new MemoryStore(), key -> key.length() * 200);

            ids.forEach(id -> store.load(new ObjectStore.Write(id.key(), id.name(), model.get(id))));

            assertMatches(store, model);
        });
    }

    @Test
    void preImagesThatPileUpDuringACopyHoldWritersBackAndDoNotFailIt() {
        CopyOnWriteSnapshot snapshot = new ObjectStore().beginSnapshot();
        ByteSlice large = ByteSlice.of(new byte[1 << 20]);
        long quarterOfTheHeap = Runtime.getRuntime().maxMemory() / 4 / large.length();
        AtomicInteger visited = new AtomicInteger();

        String failure = snapshot.finishWithCopy(
                onContentFixed -> {
                    for (int i = 0; i < quarterOfTheHeap; i++) {
                        snapshot.preserve(EntryKeys.object("k" + i, ""), large);
                    }
                    assertThat(snapshot.hasRoom()).isFalse();
                    onContentFixed.run();
                    assertThat(snapshot.hasRoom()).isTrue();
                    snapshot.preserve(EntryKeys.object("later", ""), large);
                },
                (entry, value) -> visited.incrementAndGet());

        assertThat(failure).isNull();
        assertThat(visited.get()).isEqualTo(quarterOfTheHeap);
    }

    @Test
    void aPageOfKeysReadsAboutAsManyEntriesAsItHasKeys() {
        CountingStore entries = new CountingStore();
        ObjectStore store = new ObjectStore(entries, key -> 0);
        for (int i = 0; i < 20_000; i++) {
            store.load(new ObjectStore.Write("k" + i % 100, "n" + i, ByteSlice.EMPTY));
        }

        assertThat(store.reader().keys("k5", 3, key -> true)).containsExactly("k5", "k50", "k51");
        assertThat(entries.visited.get()).isLessThan(30);
    }

    @Test
    void writesThatMissTheCacheChangeNothing() {
        ObjectStore store = new ObjectStore(new CountingStore(), key -> 0);
        List<ObjectStore.Write> writes = Stream.of("cached", "other")
                .map(key -> new ObjectStore.Write(key, "", ByteSlice.EMPTY))
                .toList();

        assertThatThrownBy(() -> store.write(writes, store.cachedReader(), store.latestSnapshot()))
                .isInstanceOf(NotCachedError.class);

        assertThat(store.reader().has("cached")).isFalse();
        assertThat(store.size()).isZero();
    }

    private static void assertMatches(ObjectStore store, Map<ObjectId, ByteSlice> model) {
        List<Map.Entry<ObjectId, ByteSlice>> objects = new ArrayList<>();
        store.reader().forEach((key, name, encoded) -> objects.add(Map.entry(new ObjectId(key, name), encoded)));
        assertThat(objects).isEqualTo(List.copyOf(model.entrySet()));

        List<String> keys =
                model.keySet().stream().map(ObjectId::key).distinct().toList();
        assertThat(store.reader().keys("", Integer.MAX_VALUE, key -> true)).isEqualTo(keys);
        assertThat(store.size()).isEqualTo(keys.size());
        assertThat(IntStream.of(0, 200)
                        .boxed()
                        .flatMap(slot -> store.slotIndex().keysIn(slot).stream())
                        .toList())
                .isEqualTo(keys);

        List<Timer.Due> timers = new ArrayList<>();
        store.reader().forEachTimer(null, timers::add);
        assertThat(timers)
                .isEqualTo(model.keySet().stream()
                        .filter(id -> id.name().startsWith(Timer.PREFIX))
                        .map(id -> new Timer.Due(Timer.decode(id.name(), model.get(id)).dueMillis, id.key(), id.name()))
                        .sorted(Comparator.comparingLong(Timer.Due::millis))
                        .toList());
    }

    private static String text(Random random, int maxLength) {
        return random.ints(random.nextInt(maxLength + 1), 0, CHARS.length())
                .mapToObj(index -> CHARS.substring(index, index + 1))
                .collect(Collectors.joining());
    }

    private static ByteSlice timer(long dueMillis) {
        return new Timer(dueMillis, 0, new Envelope("Ring", Footprint.everything(), ByteSlice.EMPTY)).encode();
    }

    /** Counts the entries that scans visit. Only the entries of the key "cached" are in its cache. */
    private static final class CountingStore implements KeyValueStore {
        final AtomicInteger visited = new AtomicInteger();
        private final MemoryStore entries = new MemoryStore();

        @Override
        public ByteSlice get(byte[] key) {
            return entries.get(key);
        }

        @Override
        public Frozen freeze() {
            return entries.freeze();
        }

        @Override
        public void scan(byte[] from, byte[] to, boolean descending, Visitor visitor) {
            entries.scan(
                    from, to, descending, (key, value) -> visited.incrementAndGet() > 0 && visitor.visit(key, value));
        }

        @Override
        public void put(byte[] key, ByteSlice value) {
            entries.put(key, value);
        }

        @Override
        public KeyValueReader cached() {
            return new KeyValueReader() {
                @Override
                public ByteSlice get(byte[] key) {
                    if (!EntryKeys.idOf(key).key().equals("cached")) {
                        throw new NotCachedError();
                    }
                    return entries.get(key);
                }

                @Override
                public void scan(byte[] from, byte[] to, boolean descending, Visitor visitor) {
                    throw new NotCachedError();
                }
            };
        }

        @Override
        public long usedBytes() {
            return entries.usedBytes();
        }

        @Override
        public void close() {
            entries.close();
        }
    }
}
