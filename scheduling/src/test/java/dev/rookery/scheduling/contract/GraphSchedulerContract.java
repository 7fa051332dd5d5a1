package dev.rookery.scheduling.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Scheduler;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What a dependency graph promises besides: a task waits only for its conflicts, or for any worker at all. */
public abstract class GraphSchedulerContract extends ParallelSchedulerContract {
    @Test
    final void everyWorkerHelpsAHotShard() throws Exception {
        Scheduler scheduler = start(WORKERS, WORKERS, 16);
        // Distinct keys with one hash code, so they share a shard.
        String[] keys = {"AaAa", "AaBB", "BBAa", "BBBB"};
        for (int round = 0; round < 200; round++) {
            Set<Thread> threads = submitMeeting(scheduler, i -> Footprint.writes(keys[i]));
            scheduler.awaitDone();
            assertThat(threads).hasSize(WORKERS);
        }
    }

    @Test
    final void unrelatedTasksPassAParkedOneOnASingleWorker() throws Exception {
        assertUnrelatedTasksPassAParkedOne(1);
    }
}
