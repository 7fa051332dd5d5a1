package dev.rookery.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapQuotaTest {
    @Test
    void theStoresOfOneHeapCountTogetherUntilTheyClose() {
        HeapQuota.Heap heap = new HeapQuota.Heap(1 << 30);
        HeapQuota first = new HeapQuota(heap);
        HeapQuota second = new HeapQuota(heap);
        double alone = first.fill(400 << 20);
        assertThat(alone).isBetween(0.5, 0.7);
        assertThat(second.fill(400 << 20)).isGreaterThan(1).isEqualTo(first.fill(400 << 20));

        second.close();
        second.fill(500 << 20);
        assertThat(first.fill(400 << 20)).isEqualTo(alone);
    }
}
