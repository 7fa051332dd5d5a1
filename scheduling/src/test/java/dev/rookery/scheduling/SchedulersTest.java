package dev.rookery.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SchedulersTest {
    @ParameterizedTest
    @EnumSource
    void theDefaultsAreEnoughToRunTasks(SchedulerKind kind) throws InterruptedException {
        int[] counts = new int[10];
        try (Scheduler scheduler = Schedulers.builder().start(kind)) {
            for (int i = 0; i < 50_000; i++) {
                int slot = i % counts.length;
                scheduler.submit(Task.of(Footprint.writes("slot" + slot), () -> counts[slot]++));
            }
            scheduler.awaitDone();
        }
        assertThat(counts).containsOnly(5_000);
    }
}
