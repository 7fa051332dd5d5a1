package dev.rookery.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.ByteSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MemoryStoreTest extends KeyValueStoreContract {
    @Override
    protected KeyValueStore newStore() {
        return new MemoryStore();
    }

    @Test
    void usedBytesFollowsTheEntries() {
        MemoryStore store = new MemoryStore();
        for (int length : new int[] {100, 500, 3}) {
            IntStream.range(0, 1_000).forEach(i -> store.put(key(i), filled(length, i)));
            assertThat(store.usedBytes() / 1_000 - 4 - length).isBetween(50L, 80L);
        }
        IntStream.range(0, 1_000).forEach(i -> store.put(key(i), null));
        assertThat(store.usedBytes()).isZero();
    }

    @Test
    void aLargeValueCountsWithTheRestOfItsRegion() {
        MemoryStore store = new MemoryStore();
        store.put(key(0), filled(1 << 20, 0));
        assertThat(store.usedBytes()).isGreaterThan((1 << 20) + (1 << 15));
    }

    @Test
    void theHashAgreesWithAnotherImplementationOfSipHash() {
        byte[] input = new byte[20];
        IntStream.range(1, 20).forEach(i -> input[i] = (byte) (i - 1));
        // These are CPython's hashes of the same bytes, with a key of zero.
        assertThat(IntStream.of(1, 8, 15, 17).mapToLong(length -> new SipHash(0, 0).of(input, 1, length)))
                .containsExactly(
                        7541581120933061747L, -1525574692105212182L, -932606700130547222L, 5225236159122152477L);
    }

    @Test
    void aViewThatAnotherReplacesFailsAndLeavesTheOtherWhole() {
        try (MemoryStore store = new MemoryStore()) {
            for (byte i = 0; i < 10; i++) {
                store.put(new byte[] {i}, ByteSlice.EMPTY);
            }
            KeyValueStore.Frozen earlier = store.freeze();
            KeyValueStore.Frozen later = store.freeze();
            assertThat(earlier.forEach(new byte[0], new byte[] {10}, (key, value) -> true))
                    .isEqualTo("another snapshot has begun");
            earlier.close();
            store.put(new byte[] {9}, null);

            List<Byte> seen = new ArrayList<>();
            assertThat(later.forEach(new byte[0], new byte[] {10}, (key, value) -> seen.add(key[0])))
                    .isNull();
            assertThat(seen).hasSize(10).doesNotHaveDuplicates();
        }
    }
}
