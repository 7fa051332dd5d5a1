package dev.rookery.internal.placement.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.PartitioningOracle;
import dev.rookery.PlacementKind;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.placement.KeySlot;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.store.KeyValueReader;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.MemoryStore;
import dev.rookery.internal.store.ObjectStore;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A disk store whose keys are all in slot 0, as a start finds it in a checkpoint. */
class StoredKeyCheckTest {
    private static final int KEYS = 5000;
    private static final long HASH = 7;

    private final KeySample sample = new KeySample();
    private PlacementKind kind;
    private ObjectStore store;

    @ParameterizedTest
    @EnumSource(PlacementKind.class)
    void allKeysAreScannedOnlyAtTheFirstStartWithAnOracle(PlacementKind placement) {
        fill(placement);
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

    @ParameterizedTest
    @EnumSource(PlacementKind.class)
    void aScanFindsTheOneKeyThatHasMovedAgainAtEachStart(PlacementKind placement) {
        fill(placement);
        for (int start = 0; start < 2; start++) {
            assertThatThrownBy(() -> check(key -> key.equals("user/2500") ? 1 : 0, HASH + 1))
                    .hasMessageContaining("\"user/2500\" in slot 1");
        }
    }

    @Test
    void aScanFindsAKeyThatIsIndexedUnderAnotherSlotOfThisPartition() {
        fill(PlacementKind.DYNAMIC);

        assertThatThrownBy(() -> check(key -> key.equals("user/2500") ? 2 : 0, HASH + 1))
                .hasMessageContaining("\"user/2500\" in slot 2, but it is stored in slot 0");
    }

    @Test
    void withoutAScanTheSampleStillHasAKindOfKeyThatWasWrittenOnce() {
        fill(PlacementKind.STATIC);

        assertThatThrownBy(() -> check(key -> key.equals("zone") ? 1 : 0, HASH)).hasMessageContaining("\"zone\"");
    }

    private void fill(PlacementKind placement) {
        kind = placement;
        store = new ObjectStore(new OnDisk(new MemoryStore()), kind == PlacementKind.DYNAMIC ? key -> 0 : null);
        store.markCheckedWith(HASH);
        write("zone");
        IntStream.range(0, KEYS).forEach(i -> write("user/" + i));
    }

    private void write(String key) {
        store.load(new ObjectStore.Write(key, "", ByteSlice.of(new byte[1]), store.bucketOf(key)));
        sample.add(key, new KeySlot(0, false));
    }

    private void check(PartitioningOracle oracle, long hash) {
        ClusterConfig config = ClusterConfig.builder()
                .placement(kind)
                .nodes(IntStream.range(kind == PlacementKind.DYNAMIC ? Node.ORACLE : 0, 2)
                        .mapToObj(partition -> new Node(partition, 0, "127.0.0.1", 2 + partition, 12 + partition))
                        .toList())
                .build();
        new StoredKeyCheck(0, Placement.initial(oracle, config), store, sample).run(() -> hash);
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
