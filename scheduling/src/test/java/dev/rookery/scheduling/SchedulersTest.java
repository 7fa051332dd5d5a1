package dev.rookery.scheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.contract.ParkedTask;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SchedulersTest {
    private record Numbered(int number, Runnable action) implements Task {
        @Override
        public Footprint footprint() {
            throw new AssertionError("a pairwise scheduler has no use for footprints");
        }

        @Override
        public Status run(Resumer resumer) {
            action.run();
            return Status.DONE;
        }
    }

    private record WithoutFootprint() implements Task {
        @Override
        public Footprint footprint() {
            return null;
        }

        @Override
        public Status run(Resumer resumer) {
            throw new AssertionError("it was refused");
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BALANCED")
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

    @ParameterizedTest
    @EnumSource(names = {"EARLY", "HYBRID"})
    void aTaskMaySpanAnyOfAThousandShards(SchedulerKind kind) throws InterruptedException {
        List<Integer> order = new ArrayList<>();
        try (Scheduler scheduler =
                Schedulers.builder().workers(3).shards(1024).capacity(16).start(kind)) {
            for (int i = 0; i < 200; i++) {
                int number = i;
                Footprint sharesAKeyWithTheNext = Footprint.writes("key" + i, "key" + (i + 1), "other" + i);
                scheduler.submit(Task.of(sharesAKeyWithTheNext, () -> order.add(number)));
            }
            scheduler.awaitDone();
        }
        assertThat(order).hasSize(200).isSorted();
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "EARLY", "LATE", "HYBRID"})
    void aTaskWithoutAFootprintIsRefusedAndTakesNoRoom(SchedulerKind kind) {
        try (Scheduler scheduler = Schedulers.builder().capacity(1).start(kind)) {
            assertThatNullPointerException().isThrownBy(() -> scheduler.trySubmit(new WithoutFootprint()));
            assertThat(scheduler.trySubmit(new ParkedTask(Footprint.everything())))
                    .isTrue();
        }
    }

    @Test
    void aPairwiseRelationNeedBeNeitherSymmetricNorTransitive() {
        int tasks = 200;
        Seeds.forEach(20, random -> {
            int percent = random.nextInt(1, 30);
            boolean[][] conflicts = new boolean[tasks][tasks];
            for (int later = 0; later < tasks; later++) {
                for (int earlier = 0; earlier < later; earlier++) {
                    conflicts[earlier][later] = random.nextInt(100) < percent;
                }
            }
            BiPredicate<Task, Task> relation =
                    (earlier, later) -> conflicts[((Numbered) earlier).number()][((Numbered) later).number()];
            AtomicIntegerArray runs = new AtomicIntegerArray(tasks);
            try (Scheduler scheduler = Schedulers.builder().workers(3).startPairwise(relation)) {
                for (int i = 0; i < tasks; i++) {
                    int later = i;
                    scheduler.submit(new Numbered(later, () -> {
                        for (int earlier = 0; earlier < later; earlier++) {
                            if (conflicts[earlier][later]) {
                                assertThat(runs.get(earlier)).isOne();
                            }
                        }
                        runs.incrementAndGet(later);
                    }));
                }
                scheduler.awaitDone();
            }
            for (int i = 0; i < tasks; i++) {
                assertThat(runs.get(i)).isOne();
            }
        });
    }

    @Test
    void aConflictFunctionThatThrowsRefusesOnlyThatTask() throws Exception {
        Task refused = new WithoutFootprint();
        try (Scheduler scheduler = Schedulers.builder()
                .capacity(2)
                .startPairwise((earlier, later) -> earlier.footprint().conflictsWith(later.footprint()))) {
            ParkedTask gate = new ParkedTask(Footprint.writes("a"));
            scheduler.submit(gate);
            assertThatNullPointerException().isThrownBy(() -> scheduler.submit(refused));
            assertThat(scheduler.trySubmit(Task.of(Footprint.reads("a"), () -> {})))
                    .isTrue();
            gate.open();
            scheduler.awaitDone();
        }
    }

    @Test
    void byDefaultAFailureGoesToTheHandlerForUncaughtExceptions() throws Exception {
        CompletableFuture<Throwable> uncaught = new CompletableFuture<>();
        RuntimeException failure = new ArithmeticException();
        try (Scheduler scheduler = Schedulers.builder().start(SchedulerKind.LATE)) {
            scheduler.submit(Task.of(Footprint.everything(), () -> {
                Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> uncaught.complete(e));
                throw failure;
            }));
            assertThat(uncaught.get()).isSameAs(failure);
        }
    }

    @Test
    void aSettingOutOfRangeIsRefusedByName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Schedulers.builder().workers(0))
                .withMessage("workers must be from 1 to 1024, but is 0");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Schedulers.builder().shards(1025))
                .withMessageStartingWith("shards");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Schedulers.builder().capacity(-1))
                .withMessageStartingWith("capacity");
    }

    @ParameterizedTest
    @EnumSource(names = {"EARLY", "HYBRID"})
    void settingsThatTogetherNeedGigabytesOfQueuesAreRefused(SchedulerKind kind) {
        Schedulers.Builder builder = Schedulers.builder().workers(1000).capacity(1 << 24);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.start(kind))
                .withMessageContaining("lower the capacity");
    }

    @Test
    void aKindWhoseModuleIsMissingNamesTheDependency() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Schedulers.builder().start(SchedulerKind.BALANCED))
                .withMessageEndingWith("depend on dev.rookery:rookery-balanced");
    }
}
