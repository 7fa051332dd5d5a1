package dev.rookery.internal.scheduling;

import static dev.rookery.scheduling.contract.Program.oneOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.scheduling.Task;
import dev.rookery.scheduling.contract.Gate;
import dev.rookery.scheduling.contract.Program;
import dev.rookery.scheduling.contract.Seeds;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SteppedSchedulerTest {
    @ParameterizedTest
    @EnumSource
    void anyOrderOfStepsAndResumesGivesTheSequentialOutcome(Algorithm algorithm) {
        Seeds.forEach(300, random -> new Simulation(algorithm, random).run());
    }

    @ParameterizedTest
    @EnumSource
    void theSameCallsHaveTheSameEffects(Algorithm algorithm) {
        Seeds.forEach(20, random -> {
            long seed = random.nextLong();
            assertThat(new Simulation(algorithm, new SplittableRandom(seed)).run())
                    .isEqualTo(new Simulation(algorithm, new SplittableRandom(seed)).run());
        });
    }

    @ParameterizedTest
    @EnumSource
    void waitingForAParkedTaskFailsInsteadOfHanging(SchedulerKind kind) throws Exception {
        SteppedScheduler scheduler = SteppedScheduler.of(kind, 2, 2, 1);
        Gate gate = new Gate(Footprint.everything());
        scheduler.submit(gate);
        assertThatIllegalStateException().isThrownBy(scheduler::awaitDone).withMessageContaining("parked");
        assertThatIllegalStateException().isThrownBy(() -> scheduler.submit(gate));
        gate.open();
        assertThat(scheduler.isStalled()).isFalse();
        scheduler.awaitDone();
    }

    @ParameterizedTest
    @EnumSource
    void whatATaskThrowsComesOutOfTheStepAndStopsTheScheduler(SchedulerKind kind) {
        SteppedScheduler scheduler = SteppedScheduler.of(kind, 2, 2, 4);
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
    @EnumSource
    void itIsNotStalledWhileATaskRuns(SchedulerKind kind) {
        SteppedScheduler scheduler = SteppedScheduler.of(kind, 2, 2, 4);
        AtomicBoolean stalled = new AtomicBoolean(true);
        scheduler.submit(Task.of(Footprint.writes("a"), () -> stalled.set(scheduler.isStalled())));
        scheduler.awaitDone();
        assertThat(stalled).isFalse();
    }

    @Test
    void aHybridWorkerDoesNotStarveAShardWhileAnotherStaysBusy() {
        SteppedScheduler scheduler = SteppedScheduler.of(SchedulerKind.HYBRID, 1, 2, 1024);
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
        SteppedScheduler scheduler = SteppedScheduler.of(SchedulerKind.EARLY, 2, 1, 4);
        Footprint keys = Footprint.reads("a", "b", "c");
        AtomicBoolean passed = new AtomicBoolean();
        scheduler.submit(new Gate(keys));
        scheduler.submit(Task.of(keys, () -> passed.set(true)));
        while (!scheduler.isStalled()) {
            scheduler.step(0);
            scheduler.step(1);
        }
        assertThat(passed).isTrue();
    }

    @Test
    void settingsBelowOneAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> SteppedScheduler.of(SchedulerKind.LATE, 0, 1, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> SteppedScheduler.of(SchedulerKind.HYBRID, 1, 0, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> SteppedScheduler.of(SchedulerKind.EARLY, 1, 1, 0));
    }

    private static String keyIn(int shard) {
        return IntStream.iterate(0, i -> i + 1)
                .mapToObj(i -> "key" + i)
                .filter(key -> Sharding.shardOf(key, 2) == shard)
                .findFirst()
                .orElseThrow();
    }

    /** Submits, steps and resumes at random, and checks every claim to be stalled or not. */
    private static final class Simulation {
        private static final int TASKS = 80;

        private final Algorithm algorithm;
        private final SplittableRandom random;
        private final int capacity;
        private final SteppedScheduler scheduler;
        private final List<Runnable> deliveries = new ArrayList<>();
        private final Program program;
        private int submitted;

        Simulation(Algorithm algorithm, SplittableRandom random) {
            this.algorithm = algorithm;
            this.random = random;
            this.capacity = oneOf(random, 1, 2, 5, 16, TASKS);
            this.scheduler =
                    new SteppedScheduler(algorithm.core(random.nextInt(1, 6), oneOf(random, 1, 2, 3, 70), capacity));
            this.program = new Program(random, TASKS, deliveries::add);
        }

        /** Returns a trace of its progress. */
        List<Integer> run() {
            List<Integer> trace = new ArrayList<>();
            int submitPercent = oneOf(random, 10, 40, 70);
            int deliverPercent = oneOf(random, 0, 5, 25);
            while (submitted < TASKS || !deliveries.isEmpty() || !scheduler.isStalled()) {
                int move = random.nextInt(100);
                if (scheduler.isStalled()) {
                    checkStall();
                    deliverOne();
                } else if (move < submitPercent) {
                    trySubmit();
                } else if (move < submitPercent + deliverPercent) {
                    deliverOne();
                } else {
                    assertThat(stepOne()).as("some agent can move").isTrue();
                }
                trace.add(program.runs());
            }
            scheduler.awaitDone();
            program.assertSequentialOutcome();
            return trace;
        }

        private void checkStall() {
            assertThat(stepOne()).as("some agent can move").isFalse();
            program.assertOldestIsParked(submitted);
            List<Program.Step> pending = program.pending(submitted);
            if (algorithm.keepsAGraph()) {
                assertThat(pending).allMatch(step -> step.isParked() || step.hasPendingPredecessor());
            }
            if (submitted < TASKS) {
                assertThat(trySubmit()).as("there is room").isEqualTo(pending.size() < capacity);
            }
        }

        private boolean trySubmit() {
            boolean taken =
                    submitted < TASKS && scheduler.trySubmit(program.steps().get(submitted));
            submitted += taken ? 1 : 0;
            return taken;
        }

        private void deliverOne() {
            if (!deliveries.isEmpty()) {
                deliveries.remove(random.nextInt(deliveries.size())).run();
            }
        }

        private boolean stepOne() {
            int first = random.nextInt(scheduler.agents());
            for (int i = 0; i < scheduler.agents(); i++) {
                if (scheduler.step((first + i) % scheduler.agents())) {
                    return true;
                }
            }
            return false;
        }
    }
}
