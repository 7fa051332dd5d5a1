package dev.rookery.scheduling.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Task;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** What a scheduler with several workers promises besides. */
public abstract class ParallelSchedulerContract extends SchedulerContract {
    protected static final int WORKERS = 4;

    @Test
    final void readersOfOneKeyRunSideBySideOnceItsWriterIsDone() throws Exception {
        Scheduler scheduler = start(WORKERS, 1, 16);
        ParkedTask writer = new ParkedTask(Footprint.writes("a"));
        scheduler.submit(writer);
        Set<Thread> threads = submitMeeting(scheduler, i -> Footprint.reads("a"));
        awaitAllThreadsWaiting();
        writer.open();
        scheduler.awaitDone();
        assertThat(threads).hasSize(WORKERS);
    }

    /** Submits a task for each worker, of which none ends before all have begun. The set fills with their threads. */
    protected static Set<Thread> submitMeeting(Scheduler scheduler, IntFunction<Footprint> footprints)
            throws InterruptedException {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        CountDownLatch absent = new CountDownLatch(WORKERS);
        for (int i = 0; i < WORKERS; i++) {
            scheduler.submit(blocking(footprints.apply(i), () -> {
                threads.add(Thread.currentThread());
                absent.countDown();
                absent.await();
            }));
        }
        return threads;
    }

    /** Not all schedulers promise this. */
    protected final void assertUnrelatedTasksPassAParkedOne(int workers) throws Exception {
        Scheduler scheduler = start(workers, 2, 4);
        AtomicInteger passed = new AtomicInteger();
        scheduler.submit(new ParkedTask(Footprint.writes("parked")));
        for (int i = 0; i < 100; i++) {
            scheduler.submit(Task.of(Footprint.writes("key" + i), passed::incrementAndGet));
        }
        awaitThat(scheduler::isStalled);
        assertThat(passed).hasValue(100);
    }
}
