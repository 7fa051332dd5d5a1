package dev.rookery.internal.scheduling;

import static dev.rookery.scheduling.contract.Program.oneOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.internal.scheduling.factory.SchedulerFactory;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.scheduling.Task;
import dev.rookery.scheduling.contract.ParkedTask;
import dev.rookery.scheduling.contract.SteppedRun;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SteppedSchedulerTest {
    @ParameterizedTest
    @EnumSource
    void anyOrderOfStepsAndResumesGivesTheSequentialOutcome(AlgorithmUnderTest algorithm) {
        Seeds.forEach(300, random -> run(algorithm, random));
    }

    @ParameterizedTest
    @EnumSource
    void theSameCallsHaveTheSameEffects(AlgorithmUnderTest algorithm) {
        Seeds.forEach(20, random -> {
            long seed = random.nextLong();
            assertThat(run(algorithm, new SplittableRandom(seed)))
                    .isEqualTo(run(algorithm, new SplittableRandom(seed)));
        });
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BALANCED")
    void waitingForAParkedTaskFailsInsteadOfHanging(SchedulerKind kind) throws Exception {
        SteppedScheduler scheduler = SchedulerFactory.stepped(kind, 2, 2, 1);
        ParkedTask gate = new ParkedTask(Footprint.everything());
        scheduler.submit(gate);
        assertThatIllegalStateException().isThrownBy(scheduler::awaitDone).withMessageContaining("parked");
        assertThatIllegalStateException().isThrownBy(() -> scheduler.submit(gate));
        gate.open();
        assertThat(scheduler.isStalled()).isFalse();
        scheduler.awaitDone();
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BALANCED")
    void whatATaskThrowsComesOutOfTheStepAndStopsTheScheduler(SchedulerKind kind) {
        SteppedScheduler scheduler = SchedulerFactory.stepped(kind, 2, 2, 4);
        RuntimeException failure = new ArithmeticException();
        Task failing = Task.of(Footprint.everything(), () -> {
            throw failure;
        });
        scheduler.submit(failing);
        scheduler.submit(failing);
        assertThatThrownBy(scheduler::awaitDone).isSameAs(failure);
        assertThat(scheduler.step(0)).isFalse();
        assertThat(scheduler.isStalled()).isTrue();
        assertThatIllegalStateException()
                .isThrownBy(() -> scheduler.trySubmit(failing))
                .withCause(failure);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BALANCED")
    void itIsNotStalledWhileATaskRuns(SchedulerKind kind) {
        SteppedScheduler scheduler = SchedulerFactory.stepped(kind, 2, 2, 4);
        AtomicBoolean stalled = new AtomicBoolean(true);
        scheduler.submit(Task.of(Footprint.writes("a"), () -> stalled.set(scheduler.isStalled())));
        scheduler.awaitDone();
        assertThat(stalled).isFalse();
    }

    @Test
    void aHybridWorkerDoesNotStarveAShardWhileAnotherStaysBusy() {
        SteppedScheduler scheduler = SchedulerFactory.stepped(SchedulerKind.HYBRID, 1, 2, 1024);
        Task busy = Task.of(Footprint.reads(keyIn(0)), () -> {});
        AtomicBoolean ran = new AtomicBoolean();
        for (int step = 0; step < 500; step++) {
            scheduler.submit(step == 10 ? Task.of(Footprint.reads(keyIn(1)), () -> ran.set(true)) : busy);
            scheduler.step(0);
        }
        assertThat(ran).isTrue();
    }

    @Test
    void anEarlyTaskThatReadsManyKeysOfAShardTakesOneWorker() {
        SteppedScheduler scheduler = SchedulerFactory.stepped(SchedulerKind.EARLY, 2, 1, 4);
        Footprint keys = Footprint.reads("a", "b", "c");
        AtomicBoolean passed = new AtomicBoolean();
        scheduler.submit(new ParkedTask(keys));
        scheduler.submit(Task.of(keys, () -> passed.set(true)));
        while (!scheduler.isStalled()) {
            scheduler.step(0);
            scheduler.step(1);
        }
        assertThat(passed).isTrue();
    }

    @Test
    void settingsBelowOneAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> SchedulerFactory.stepped(SchedulerKind.LATE, 0, 1, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> SchedulerFactory.stepped(SchedulerKind.HYBRID, 1, 0, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> SchedulerFactory.stepped(SchedulerKind.EARLY, 1, 1, 0));
    }

    private static List<Integer> run(AlgorithmUnderTest algorithm, RandomGenerator random) {
        int tasks = 80;
        int capacity = oneOf(random, 1, 2, 5, 16, tasks);
        SchedulingAlgorithm scheduling = algorithm.create(random.nextInt(1, 6), oneOf(random, 1, 2, 3, 70), capacity);
        return new SteppedRun(scheduling, capacity, algorithm.keepsAGraph(), tasks, random).run();
    }

    private static String keyIn(int shard) {
        return IntStream.iterate(0, i -> i + 1)
                .mapToObj(i -> "key" + i)
                .filter(key -> Sharding.shardOf(key, 2) == shard)
                .findFirst()
                .orElseThrow();
    }
}
