package dev.rookery.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.testsupport.Seeds;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlotIndexTest {
    private static final int SLOTS = 4;

    @Test
    void aSlotHasTheSameKeysHoweverWritesScansAndRestartsInterleave() {
        Seeds.forEach(30, random -> {
            MemoryStore entries = new MemoryStore();
            ObjectStore store = new ObjectStore(entries, SlotIndexTest::slotOf);
            SortedSet<String> model = new TreeSet<>();
            for (int step = 0; step < 400; step++) {
                int slot = random.nextInt(SLOTS);
                String key = Integer.toString(random.nextInt(60));
                switch (random.nextInt(20)) {
                    case 0 -> store = new ObjectStore(entries, SlotIndexTest::slotOf);
                    case 1 -> store.slotIndex().clear();
                    case 2, 3, 4 -> store.slotIndex().extend(List.of(slot), random.nextInt(1, 8));
                    case 5 ->
                        assertThat(store.slotIndex().keysIn(slot))
                                .containsExactlyElementsOf(model.stream()
                                        .filter(stored -> slotOf(stored) == slot)
                                        .toList());
                    default -> write(store, key, model.add(key) || !model.remove(key));
                }
            }
        });
    }

    @Test
    void aStoreAsksForNoSlotAndKeepsNoEntryUnlessSlotsMove() {
        AtomicInteger asked = new AtomicInteger();
        ObjectStore store = new ObjectStore(new MemoryStore(), key -> {
            asked.incrementAndGet();
            return 0;
        });
        IntStream.range(0, 100).forEach(key -> write(store, Integer.toString(key), true));
        long bytes = store.usedBytes();
        assertThat(asked).hasValue(0);

        store.slotIndex().extend(List.of(0), 10);
        assertThat(asked).hasValue(11);
        assertThat(store.slotIndex().keysIn(0)).hasSize(100);
        store.slotIndex().clear();

        assertThat(store.usedBytes()).isEqualTo(bytes);
        asked.set(0);
        write(store, "100", true);
        assertThat(asked).hasValue(0);
    }

    private static int slotOf(String key) {
        return Integer.parseInt(key) % SLOTS;
    }

    private static void write(ObjectStore store, String key, boolean exists) {
        store.write(
                List.of(new ObjectStore.Write(key, "", exists ? ByteSlice.of(new byte[1]) : null)),
                store.reader(),
                store.latestSnapshot());
    }
}
