package dev.rookery.internal.scheduling;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.internal.scheduling.early.EarlyScheduling;
import dev.rookery.internal.scheduling.late.ConflictOrderedSet;
import dev.rookery.internal.scheduling.late.ConflictOrderedSet.Node;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Lincheck's model checker runs small races under many interleavings. It reports a thread that sleeps for good as a
 * hang. It assumes sequential consistency, so fences are left to the tests on real threads.
 */
@Tag("lincheck")
class InterleavingsTest {
    private static final int INTERLEAVINGS = Integer.getInteger("rookery.interleavings", 80);

    @Test
    void theCheckerFindsALostUpdate() {
        assertThatThrownBy(() -> explore(() -> {
                    AtomicInteger count = new AtomicInteger();
                    race(() -> count.set(count.get() + 1), () -> count.set(count.get() + 1));
                    require(count.get() == 2, "an update was lost");
                }))
                .hasMessageContaining("an update was lost");
    }

    @Test
    void aNodeBecomesReadyOnceWhenItsInsertRacesWithTheRemovalOfItsDependencies() {
        explore(() -> {
            ConflictOrderedSet<String> set = new ConflictOrderedSet<>((earlier, later) -> later.equals("write"));
            set.insert("read", () -> {});
            set.insert("read", () -> {});
            Node<String> one = set.get();
            Node<String> other = set.get();
            AtomicInteger removing = new AtomicInteger();
            AtomicInteger ready = new AtomicInteger();
            race(
                    () -> countReady(set.insert("write", () -> {}), removing, ready),
                    () -> {
                        removing.incrementAndGet();
                        countReady(set.remove(one), removing, ready);
                    },
                    () -> {
                        removing.incrementAndGet();
                        countReady(set.remove(other), removing, ready);
                    });
            require(ready.get() == 1, "the write was not made ready exactly once");
            require("write".equals(set.get().command()), "the write was lost");
        });
    }

    @Test
    void racingGetsTakeDistinctNodesWhileAnInsertUnlinksRemovedOnes() {
        explore(() -> {
            ConflictOrderedSet<Integer> set = new ConflictOrderedSet<>((earlier, later) -> false);
            for (int command : new int[] {0, 1, 2}) {
                set.insert(command, () -> {});
            }
            set.remove(set.get());
            AtomicInteger sum = new AtomicInteger();
            Runnable take = () -> sum.addAndGet(set.get().command());
            race(() -> set.insert(4, () -> {}), take, take);
            take.run();
            require(sum.get() == 1 + 2 + 4, "a node was taken twice");
        });
    }

    @Test
    void aResumeThatRacesWithParkingRequeuesTheJobOnce() {
        explore(() -> {
            AtomicInteger requeues = new AtomicInteger();
            ScheduledTask task = new ScheduledTask(new Waiting(Footprint.everything())) {
                @Override
                protected void requeue() {
                    requeues.incrementAndGet();
                }
            };
            race(task::run, task::resume, task::resume);
            require(requeues.get() == 1, "the task was not requeued exactly once");
        });
    }

    @Test
    void anAgentThatFallsAsleepAsWorkArrivesIsWokenAndNotCountedAsStalled() {
        explore(() -> {
            WorkerParking parking = new WorkerParking(1);
            AtomicBoolean work = new AtomicBoolean();
            race(() -> parking.sleep(0, work::get), () -> {
                work.set(true);
                parking.wakeAny();
                require(!parking.allAsleep(), "stalled with work to do");
            });
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"EARLY", "PAIRWISE", "HYBRID"})
    void aTaskAddedWhileACrossShardTaskRunsComesAfterIt(AlgorithmUnderTest algorithm) {
        exploreAlgorithm(algorithm, (scheduling, first, second) -> {
            scheduling.add(first);
            race(() -> work(scheduling, 0), () -> work(scheduling, 1), () -> {
                scheduling.add(second);
                first.deliver();
            });
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"EARLY", "PAIRWISE", "HYBRID"})
    void aResumeReachesAgentsThatAreFallingAsleep(AlgorithmUnderTest algorithm) {
        exploreAlgorithm(algorithm, (scheduling, first, second) -> {
            scheduling.add(first);
            scheduling.add(second);
            while (scheduling.hasWork(0) || scheduling.hasWork(1)) {
                scheduling.step(scheduling.hasWork(0) ? 0 : 1);
            }
            race(() -> work(scheduling, 0), () -> work(scheduling, 1), first::deliver);
        });
    }

    /** Must bring two conflicting tasks to their end, of which the first spans both shards. */
    private interface CoreScenario {
        void run(SchedulingAlgorithm algorithm, Waiting first, Task second);
    }

    private static void exploreAlgorithm(AlgorithmUnderTest algorithm, CoreScenario scenario) {
        Footprint both = Footprint.writes("a", "c");
        Footprint one = Footprint.reads("c");
        require(Sharding.shardOf("a", 2) != Sharding.shardOf("c", 2), "the keys share a shard");
        // Each of these runs costs several of the others.
        Lincheck.runConcurrentTest(INTERLEAVINGS / 5, () -> {
            // Planning a mapping under the checker takes far longer than the race.
            SchedulingAlgorithm scheduling = algorithm == AlgorithmUnderTest.EARLY
                    ? new EarlyScheduling(2, 2, task -> task instanceof Waiting ? new int[] {0, 1} : new int[] {1})
                    : algorithm.create(2, 2, 2);
            Waiting first = new Waiting(both);
            AtomicInteger seconds = new AtomicInteger();
            scenario.run(scheduling, first, Task.of(one, () -> {
                require(first.done, "the second task overtook the first");
                seconds.incrementAndGet();
            }));
            require(seconds.get() == 1, "the second task did not run exactly once");
        });
    }

    /** The threaded driver's loop without its spinning, so a lost wake-up hangs it. */
    private static void work(SchedulingAlgorithm algorithm, int agent) {
        while (!algorithm.pendingTasks.isEmpty()) {
            if (!algorithm.step(agent)) {
                algorithm.parking.sleep(agent, () -> algorithm.hasWork(agent) || algorithm.pendingTasks.isEmpty());
            }
        }
        algorithm.parking.wake(1 - agent);
    }

    private static void countReady(int freed, AtomicInteger removing, AtomicInteger ready) {
        require(freed == 0 || removing.get() == 2, "the write was ready before both reads were removed");
        ready.addAndGet(freed);
    }

    private static void explore(Runnable scenario) {
        Lincheck.runConcurrentTest(INTERLEAVINGS, scenario);
    }

    private static void race(Runnable... parts) {
        AtomicReference<Throwable> failure = new AtomicReference<>();
        List<Thread> threads = new ArrayList<>();
        for (Runnable part : parts) {
            Thread thread = new Thread(() -> {
                try {
                    part.run();
                } catch (RuntimeException | AssertionError e) {
                    failure.compareAndSet(null, e);
                }
            });
            threads.add(thread);
            thread.start();
        }
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        if (failure.get() != null) {
            throw new AssertionError(failure.get());
        }
    }

    /** AssertJ would have the checker instrument, and explore, the whole library. */
    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    /** Parks until something is delivered. */
    private static final class Waiting implements Task {
        private final Footprint footprint;
        private volatile Resumer resumer;
        private volatile boolean delivered;
        volatile boolean done;

        Waiting(Footprint footprint) {
            this.footprint = footprint;
        }

        void deliver() {
            delivered = true;
            Resumer known = resumer;
            if (known != null) {
                known.resume();
            }
        }

        @Override
        public Footprint footprint() {
            return footprint;
        }

        @Override
        public Status run(Resumer resumer) {
            require(!done, "it ran after it was done");
            this.resumer = resumer;
            done = delivered;
            return done ? Status.DONE : Status.PARKED;
        }
    }
}
