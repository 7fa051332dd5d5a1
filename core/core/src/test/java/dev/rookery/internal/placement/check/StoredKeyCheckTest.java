package dev.rookery.internal.placement.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.placement.KeySlot;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.store.KeyValueReader;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.MemoryStore;
import dev.rookery.internal.store.ObjectStore;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A disk store whose keys are all in slot 0, as a start finds it in a checkpoint. */
class StoredKeyCheckTest {
    private static final int KEYS = 5000;
    private static final long HASH = 7;

    private final KeySample sample = new KeySample();

    private ObjectStore store;

    @Test
    void allKeysAreScannedOnlyAtTheFirstStartWithAnOracle() {
        fill();
        Set<String> asked = new HashSet<>();
        PartitioningOracle same = key -> {
            asked.add(key);
            return 0;
        };

        check(same, HASH + 1);
        assertThat(asked).hasSize(KEYS + 1);
        asked.clear();
        check(same, HASH + 1);
        assertThat(asked).hasSizeLessThan(100);
    }

    @Test
    void aScanFindsTheOneKeyThatHasMovedAgainAtEachStart() {
        fill();
        for (int start = 0; start < 2; start++) {
            assertThatThrownBy(() -> check(key -> key.equals("user/2500") ? 1 : 0, HASH + 1))
                    .hasMessageContaining("\"user/2500\" in slot 1");
        }
    }

    @Test
    void anotherSlotOfThisPartitionIsAnotherPlaceOnlyOnceThePlacementHasChanged() {
        fill();
        PartitioningOracle other = key -> key.equals("zone") ? 2 : 0;
        check(other, HASH + 1);

        Placement changed = initial(other).after(new PlacementChange.Join(2, List.of()));
        assertThatThrownBy(() -> new StoredKeyCheck(0, changed, store, sample).run(() -> HASH + 1))
                .hasMessageContaining("\"zone\" in slot 2, but it is stored in slot 0");
    }

    @Test
    void withoutAScanTheSampleStillHasAKindOfKeyThatWasWrittenOnce() {
        fill();

        assertThatThrownBy(() -> check(key -> key.equals("zone") ? 1 : 0, HASH)).hasMessageContaining("\"zone\"");
    }

    private void fill() {

        store = new ObjectStore(new OnDisk(new MemoryStore()), key -> 0);
        store.markCheckedWith(HASH);
        write("zone");
        IntStream.range(0, KEYS).forEach(i -> write("user/" + i));
    }

    private void write(String key) {
        store.load(new ObjectStore.Write(key, "", ByteSlice.of(new byte[1])));
        sample.add(key, new KeySlot(0, false));
    }

    private void check(PartitioningOracle oracle, long hash) {
        new StoredKeyCheck(0, initial(oracle), store, sample).run(() -> hash);
    }

    private static Placement initial(PartitioningOracle oracle) {
        ClusterConfig config = ClusterConfig.builder()
                .nodes(IntStream.range(0, 2)
                        .mapToObj(partition -> new Node(partition, 0, "127.0.0.1", 2 + partition, 12 + partition))
                        .toList())
                .build();
        return Placement.initial(oracle, config);
    }

    /** A store counts as one on disk if it has a reader of its own for the event loop. */
    private record OnDisk(MemoryStore entries) implements KeyValueStore {
        @Override
        public Frozen freeze() {
            return entries.freeze();
        }

        @Override
        public KeyValueReader cached() {
            return entries;
        }

        @Override
        public ByteSlice get(byte[] key) {
            return entries.get(key);
        }

        @Override
        public void scan(byte[] from, byte[] to, boolean descending, Visitor visitor) {
            entries.scan(from, to, descending, visitor);
        }

        @Override
        public void put(byte[] key, ByteSlice value) {
            entries.put(key, value);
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
