package dev.rookery.internal.scheduling.auto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.internal.scheduling.SteppedScheduler;
import dev.rookery.internal.scheduling.ThreadedScheduler;
import dev.rookery.internal.scheduling.factory.SchedulerFactory;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.scheduling.Task;
import dev.rookery.scheduling.contract.GraphSchedulerContract;
import dev.rookery.scheduling.contract.ParkedTask;
import dev.rookery.scheduling.contract.Program;
import java.nio.channels.Selector;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** On real threads, with two processors and a clock that only tasks move. */
class AutoSchedulingTest extends GraphSchedulerContract {
    private static final Footprint A = Footprint.writes("a");
    private static final long SLOW_NANOS = 2 * InlinePolicy.Limits.REAL.slowNanos();

    private final AtomicLong clock = new AtomicLong();
    private final SystemProbe probe = new RealSystemProbe() {
        @Override
        public int processors() {
            return 2;
        }

        @Override
        public long nanos() {
            return clock.get();
        }
    };

    /** The contract's tasks never finish their trial, since they wait for each other and for the submitter. */
    @Override
    protected Scheduler start(Settings settings) {
        return start(settings, new InlinePolicy.Limits(Integer.MAX_VALUE, 1, 1, 1, 1, 0, 0, 0));
    }

    private Scheduler start(Settings settings, InlinePolicy.Limits limits) {
        SchedulingAlgorithm algorithm = new AutoScheduling(settings.workers(), settings.capacity(), probe, limits);
        return ThreadedScheduler.start(algorithm, settings.threadName(), settings.onFailure());
    }

    @Test
    void workersThatWaitForASocketAreReplacedToo() throws Exception {
        Scheduler scheduler = start(3, 1, 16);
        CountDownLatch passed = new CountDownLatch(1);
        try (Selector one = Selector.open();
                Selector other = Selector.open()) {
            scheduler.submit(blocking(Footprint.of(), one::select));
            scheduler.submit(blocking(Footprint.of(), other::select));
            scheduler.submit(Task.of(Footprint.of(), passed::countDown));
            assertThat(passed.await(1, TimeUnit.MINUTES)).isTrue();
            one.wakeup();
            other.wakeup();
            scheduler.awaitDone();
        }
    }

    @Test
    void tasksThatComputeGetOneWorkerForEachProcessor() {
        SystemProbe nobodyWaits = new RealSystemProbe() {
            @Override
            public int processors() {
                return 2;
            }

            @Override
            public BooleanSupplier watchCaller() {
                return () -> false;
            }
        };
        SteppedScheduler scheduler =
                new SteppedScheduler(new AutoScheduling(4, 16, nobodyWaits, InlinePolicy.Limits.REAL));
        for (int i = 0; i < 8; i++) {
            scheduler.submit(Task.of(Footprint.of(), () -> {}));
        }
        int watch = 4;
        assertThat(IntStream.of(0, 1, watch, 2, 3).filter(scheduler::step)).containsExactly(0, 1);
    }

    @Test
    void theSteppedFormRunsTasksInLineAndOnWorkersByTurns() {
        SteppedScheduler scheduler = SchedulerFactory.stepped(SchedulerKind.AUTO, 2, 1, 16);
        StringBuilder places = new StringBuilder();
        for (int i = 0; i < 200; i++) {
            scheduler.submit(Task.of(A, () -> {}));
            places.append(scheduler.isStalled() ? 'i' : 'w');
            scheduler.awaitDone();
        }
        assertThat(places).containsPattern("w+i+w+i+w+i+");
    }

    @Test
    void aTaskOfANewKindSharesNoBatch() {
        SteppedScheduler scheduler = new SteppedScheduler(new AutoScheduling(2, 16, probe, InlinePolicy.Limits.REAL));
        Runnable tiny = () -> clock.addAndGet(1_000);
        for (int i = 0; i < 10_000; i++) {
            scheduler.submit(Task.of(Footprint.of(), tiny));
        }
        scheduler.awaitDone();
        long before = clock.get();

        scheduler.submit(Task.of(Footprint.of(), () -> {
            while (scheduler.step(1)) {}
            assertThat(clock).hasValue(before + 10_000);
        }));
        for (int i = 0; i < 10; i++) {
            scheduler.submit(Task.of(Footprint.of(), tiny));
        }
        while (scheduler.step(0)) {}
        assertThat(clock).hasValue(before + 10_000);
    }

    @Test
    void aKindThatIsSlowBeforeItParksNeverRunsInLine() {
        SteppedScheduler scheduler = new SteppedScheduler(new AutoScheduling(1, 16, probe, InlinePolicy.Limits.REAL));
        for (int i = 0; i < 100; i++) {
            AtomicBoolean started = new AtomicBoolean();
            scheduler.submit(new ShortTask(resumer -> {
                if (started.getAndSet(true)) {
                    return Task.Status.DONE;
                }
                clock.addAndGet(SLOW_NANOS);
                resumer.resume();
                return Task.Status.PARKED;
            }));
            assertThat(started).as("task %d ran in line", i).isFalse();
            scheduler.awaitDone();
            clock.addAndGet(10 * SLOW_NANOS);
        }
    }

    @Test
    void aTaskThatKeepsResumingItselfHoldsUpNoUnrelatedOne() {
        SteppedScheduler scheduler = new SteppedScheduler(new AutoScheduling(1, 16, probe, InlinePolicy.Limits.REAL));
        AtomicBoolean ran = new AtomicBoolean();
        scheduler.submit(new ShortTask(resumer -> {
            resumer.resume();
            return Task.Status.PARKED;
        }));
        scheduler.submit(shortTask(() -> {}));
        scheduler.submit(Task.of(Footprint.writes("b"), () -> ran.set(true)));
        for (int i = 0; i < 100; i++) {
            scheduler.step(0);
        }
        assertThat(ran).isTrue();
    }

    @Test
    void inAStreamOfTinyTasksTheAlarmCatchesTheFirstSlowOne() {
        SteppedScheduler scheduler = new SteppedScheduler(new AutoScheduling(1, 16, probe, InlinePolicy.Limits.REAL));
        int alarm = scheduler.agents() - 1;
        for (int i = 0; i < 100; i++) {
            scheduler.submit(shortTask(() -> {}));
            scheduler.awaitDone();
        }
        scheduler.submit(shortTask(() -> {
            clock.addAndGet(SLOW_NANOS);
            scheduler.step(alarm);
        }));
        assertThat(clock).hasValue(SLOW_NANOS);

        scheduler.submit(shortTask(() -> clock.addAndGet(SLOW_NANOS)));
        assertThat(clock).hasValue(SLOW_NANOS);
    }

    @Test
    void aShortTaskRunsInLineBesidePendingTasksUnlessItConflictsWithOne() {
        SteppedScheduler scheduler = steppedWithCheapTasks();
        scheduler.submit(new ParkedTask(Footprint.writes("b")));
        assertThat(isRunBySubmit(scheduler, A)).isTrue();
        assertThat(isRunBySubmit(scheduler, Footprint.reads("b"))).isFalse();
        assertThat(isRunBySubmit(scheduler, Footprint.readsEverything())).isFalse();
        assertThat(isRunBySubmit(scheduler, A)).isFalse();
    }

    @Test
    void aTaskThatWaitsAfterARunInLineSendsNoOtherToAWorker() {
        SteppedScheduler scheduler = steppedWithCheapTasks();
        scheduler.submit(new ShortTask(resumer -> Task.Status.PARKED));
        assertThat(isRunBySubmit(scheduler, Footprint.of())).isTrue();
    }

    @Test
    void afterATaskHasResumedItselfInLineTheNextOnesGoToWorkersForAWhile() {
        SteppedScheduler scheduler = steppedWithCheapTasks();
        scheduler.submit(new ShortTask(resumer -> {
            resumer.resume();
            return Task.Status.PARKED;
        }));
        assertThat(IntStream.range(0, 200).filter(i -> isRunBySubmit(scheduler, Footprint.of())))
                .containsExactlyElementsOf(IntStream.range(128, 200).boxed().toList());
    }

    @Test
    void aChainOfConflictingTasksStaysOnOneWorkerAndASecondChainGoesToAnother() {
        SteppedScheduler scheduler = steppedWithCheapTasks();
        StringBuilder[] keysRun = {new StringBuilder(), new StringBuilder()};
        int[] worker = {0};
        scheduler.submit(Task.of(Footprint.everything(), () -> {}));
        for (int i = 0; i < 100; i++) {
            String key = i % 2 == 0 ? "a" : "b";
            scheduler.submit(new ShortTask(Footprint.writes(key), resumer -> {
                keysRun[worker[0]].append(key);
                return Task.Status.DONE;
            }));
        }
        for (; !scheduler.isStalled(); worker[0] = 1 - worker[0]) {
            scheduler.step(worker[0]);
        }
        assertThat(List.of(keysRun[0].toString(), keysRun[1].toString()))
                .containsExactlyInAnyOrder("a".repeat(50), "b".repeat(50));
    }

    @Test
    void theOutcomeIsSequentialWhileItChangesItsMindAndOtherThreadsResumeTasks() {
        ExecutorService couriers = Executors.newFixedThreadPool(2);
        try {
            Seeds.forEach(40, random -> {
                Program program = new Program(random, 300, couriers::execute);
                Settings settings = new Settings(3, 1, 16, "changing", Throwable::printStackTrace);
                try (Scheduler scheduler = start(settings, ScriptedSystemProbe.LIMITS)) {
                    for (Task task : program.steps()) {
                        clock.addAndGet(Program.oneOf(random, 0, 0, 0, 0, 5, 5, 500, 5_000));
                        scheduler.submit(task);
                        if (random.nextInt(8) == 0) {
                            scheduler.awaitDone();
                        }
                    }
                    scheduler.awaitDone();
                }
                program.assertSequentialOutcome();
            });
        } finally {
            couriers.shutdown();
        }
    }

    @Test
    void noTaskRunsInLineInsideAnother() {
        SteppedScheduler scheduler = steppedWithCheapTasks();
        List<Boolean> nested = new CopyOnWriteArrayList<>();
        scheduler.submit(shortTask(() -> {
            nested.add(isRunBySubmit(scheduler, Footprint.writes("second")));
            nested.add(isRunBySubmit(scheduler, Footprint.writes("third")));
        }));
        assertThat(nested).containsExactly(false, false);
        scheduler.awaitDone();
    }

    @Nested
    class OnceAKindIsKnownToBeShort {
        private final Thread submitter = Thread.currentThread();
        private final List<Throwable> failures = new CopyOnWriteArrayList<>();
        private final Scheduler scheduler =
                start(new Settings(2, 1, 16, "in-line", failures::add), InlinePolicy.Limits.REAL);

        @BeforeEach
        void passTheTrial() throws Exception {
            for (int i = 0; i < InlinePolicy.Limits.REAL.trialRuns(); i++) {
                assertThat(runsInLine(() -> {})).isFalse();
            }
        }

        @AfterEach
        void close() {
            scheduler.close();
        }

        @Test
        void oneSlowRunSendsTheNextToAWorker() throws Exception {
            // Not a stream of tiny tasks, whose sampling intervals would need the alarm.
            clock.addAndGet(SLOW_NANOS);
            assertThat(runsInLine(() -> clock.addAndGet(SLOW_NANOS))).isTrue();
            assertThat(runsInLine(() -> {})).isFalse();
        }

        @Test
        void aTaskThatParksInLineKeepsItsPlace() throws Exception {
            ParkedTask gate = new ParkedTask(A);
            AtomicBoolean ran = new AtomicBoolean();
            scheduler.submit(new ShortTask(gate::run));
            scheduler.submit(shortTask(() -> ran.set(true)));
            awaitThat(scheduler::isStalled);
            assertThat(ran).isFalse();

            gate.open();
            scheduler.awaitDone();
            assertThat(ran).isTrue();
            assertThat(runsInLine(() -> {})).isTrue();
        }

        @Test
        void aTaskThatItSubmitsWaitsForATaskInLine() throws Exception {
            List<String> order = new CopyOnWriteArrayList<>();
            CountDownLatch passed = new CountDownLatch(1);
            assertThat(runsInLine(() -> {
                        scheduler.submit(shortTask(() -> order.add("inner")));
                        scheduler.submit(Task.of(Footprint.of(), passed::countDown));
                        passed.await();
                        order.add("outer, stalled: " + scheduler.isStalled());
                    }))
                    .isTrue();
            assertThat(order).containsExactly("outer, stalled: false", "inner");
        }

        @Test
        void aTaskThatFailsInLineStopsTheSchedulerAsOnAWorker() {
            Error failure = new StackOverflowError("for the test");
            assertThat(scheduler.trySubmit(shortTask(() -> {
                        throw failure;
                    })))
                    .isTrue();
            assertThat(failures).containsExactly(failure);
            assertThatIllegalStateException().isThrownBy(scheduler::awaitDone).withCause(failure);
            assertThatIllegalStateException()
                    .isThrownBy(() -> scheduler.trySubmit(shortTask(() -> {})))
                    .withCause(failure);
        }

        @Test
        void aTaskInLineCannotWaitForItself() throws Exception {
            scheduler.submit(shortTask(scheduler::awaitDone));
            assertThat(failures).singleElement().asString().contains("wait for itself");
        }

        @Test
        void theSubmittersInterruptStaysWithItAndReachesNoTask() throws Exception {
            CompletableFuture<Boolean> reached = new CompletableFuture<>();
            scheduler.submit(shortTask(submitter::interrupt));
            scheduler.submit(shortTask(() -> reached.complete(Thread.interrupted())));
            assertThat(Thread.interrupted()).isTrue();
            assertThat(reached.get()).isFalse();
        }

        private boolean runsInLine(Blocking action) throws InterruptedException {
            AtomicBoolean inLine = new AtomicBoolean();
            scheduler.submit(shortTask(() -> {
                inLine.set(Thread.currentThread().equals(submitter));
                action.run();
            }));
            scheduler.awaitDone();
            return inLine.get();
        }
    }

    /** The kind {@link ShortTask} has passed its trial, and has been measured. */
    private SteppedScheduler steppedWithCheapTasks() {
        SteppedScheduler scheduler = new SteppedScheduler(new AutoScheduling(2, 256, probe, InlinePolicy.Limits.REAL));
        for (int i = 0; i < 100; i++) {
            clock.addAndGet(4 * SLOW_NANOS);
            scheduler.submit(shortTask(() -> {}));
            scheduler.awaitDone();
        }
        return scheduler;
    }

    private static boolean isRunBySubmit(SteppedScheduler scheduler, Footprint footprint) {
        AtomicBoolean ran = new AtomicBoolean();
        scheduler.submit(new ShortTask(footprint, resumer -> {
            ran.set(true);
            return Task.Status.DONE;
        }));
        return ran.get();
    }

    private static Task shortTask(Blocking action) {
        return new ShortTask(blocking(A, action)::run);
    }

    private record ShortTask(Footprint footprint, Function<Task.Resumer, Task.Status> body) implements Task {
        ShortTask(Function<Task.Resumer, Task.Status> body) {
            this(A, body);
        }

        @Override
        public Task.Status run(Resumer resumer) {
            return body.apply(resumer);
        }
    }
}
