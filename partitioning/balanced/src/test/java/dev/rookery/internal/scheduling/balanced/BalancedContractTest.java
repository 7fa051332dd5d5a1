package dev.rookery.internal.scheduling.balanced;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.scheduling.ThreadedScheduler;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.scheduling.Schedulers;
import dev.rookery.scheduling.Task;
import dev.rookery.scheduling.contract.ParallelSchedulerContract;
import dev.rookery.scheduling.contract.Program;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import org.junit.jupiter.api.Test;

/** Runs the scheduler contract on the balanced scheduler, with a window so short that it plans in each program. */
class BalancedContractTest extends ParallelSchedulerContract {
    @Override
    protected Scheduler start(Settings settings) {
        return Schedulers.builder()
                .workers(settings.workers())
                .capacity(settings.capacity())
                .window(128)
                .threadName(settings.threadName())
                .onFailure(settings.onFailure())
                .start(SchedulerKind.BALANCED);
    }

    @Test
    void theOutcomeIsSequentialOnThreadsWhileTheMapChangesAtRandom() {
        Seeds.forEach(30, random -> {
            Program program = new Program(random, 300, ForkJoinPool.commonPool()::execute);
            BalancedScheduling algorithm =
                    RandomMaps.algorithm(random.nextInt(2, 5), Program.oneOf(random, 5, 16, 150), random);
            try (Scheduler scheduler = ThreadedScheduler.start(algorithm, "random", failure -> {})) {
                for (Task task : program.steps()) {
                    scheduler.submit(task);
                }
                scheduler.awaitDone();
            }
            program.assertSequentialOutcome();
        });
    }

    @Test
    void unrelatedTasksPassAParkedOneInItsOwnLane() throws Exception {
        assertUnrelatedTasksPassAParkedOne(2);
    }

    @Test
    void aFinishedTaskFreesItsRoomWhileTheNextOfItsLaneBlocks() throws Exception {
        Scheduler scheduler = start(1, 1, 2);
        Footprint key = Footprint.writes("key");
        CountDownLatch secondSubmitted = new CountDownLatch(1);
        CountDownLatch secondRuns = new CountDownLatch(1);
        CountDownLatch open = new CountDownLatch(1);
        scheduler.submit(blocking(key, secondSubmitted::await));
        scheduler.submit(blocking(key, () -> {
            secondRuns.countDown();
            open.await();
        }));
        secondSubmitted.countDown();
        secondRuns.await();

        assertThat(scheduler.trySubmit(Task.of(key, () -> {}))).isTrue();
        open.countDown();
        scheduler.awaitDone();
    }

    @Test
    void idleWorkersHelpALaneThatIsBackedUp() throws Exception {
        Scheduler scheduler = start(WORKERS, 1, 256);
        Footprint hot = Footprint.reads("hot");
        CountDownLatch open = new CountDownLatch(1);
        scheduler.submit(blocking(hot, open::await));
        Set<Thread> threads = submitMeeting(scheduler, i -> hot);
        for (int i = 0; i < 100; i++) {
            scheduler.submit(Task.of(hot, () -> {}));
        }
        awaitAllThreadsWaiting();
        open.countDown();
        scheduler.awaitDone();
        assertThat(threads).hasSize(WORKERS);
    }

    @Test
    void theMapKeepsChangingUnderThreadsWithoutLosingAWrite() throws Exception {
        BalancedScheduling algorithm = new BalancedScheduling(3, 64, 1024);
        SplittableRandom random = new SplittableRandom(1);
        long[] actual = new long[60];
        long[] expected = new long[actual.length];
        try (Scheduler scheduler = ThreadedScheduler.start(algorithm, "switching", failure -> {})) {
            for (int task = 0; algorithm.switches() < 20; task++) {
                // The pairs change every thousand tasks.
                int one = 2 * random.nextInt(actual.length / 2);
                int other = (one + 1 + 2 * (task / 1000)) % actual.length;
                mix(expected, one, other);
                scheduler.submit(Task.of(Footprint.writes("k" + one, "k" + other), () -> mix(actual, one, other)));
            }
            scheduler.awaitDone();
        }
        assertThat(actual).isEqualTo(expected);
    }

    private static void mix(long[] cells, int one, int other) {
        cells[one] = 31 * cells[one] + cells[other] + 1;
        cells[other] = 37 * cells[other] + cells[one];
    }
}
