package dev.rookery.scheduling.contract;

import static dev.rookery.scheduling.contract.Program.oneOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Task;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What every threaded {@link Scheduler} promises. Extend it and say how to start yours. */
public abstract class SchedulerContract {
    /** As in {@link dev.rookery.scheduling.Schedulers.Builder}. Every thread's name must begin with the given one. */
    public record Settings(int workers, int shards, int capacity, String threadName, Consumer<Throwable> onFailure) {}

    /** Code for a task that may wait. */
    protected interface Blocking {
        void run() throws Exception;
    }

    private static final Footprint A = Footprint.writes("a");

    private final String threadName = "contract-" + UUID.randomUUID();
    private final BlockingQueue<Throwable> failures = new LinkedBlockingQueue<>();
    private final List<Scheduler> started = new ArrayList<>();

    protected abstract Scheduler start(Settings settings);

    /** Starts a scheduler that is closed after the test. */
    protected final Scheduler start(int workers, int shards, int capacity) {
        Scheduler scheduler = start(new Settings(workers, shards, capacity, threadName, failures::add));
        started.add(scheduler);
        return scheduler;
    }

    @AfterEach
    final void noThreadAndNoFailureIsLeftOver() {
        started.forEach(Scheduler::close);
        assertThat(threads()).isEmpty();
        assertThat(failures).isEmpty();
    }

    @Test
    final void theOutcomeIsSequentialWhileOtherThreadsResumeTasks() {
        ExecutorService couriers = Executors.newFixedThreadPool(2);
        try {
            Seeds.forEach(40, random -> {
                Program program = new Program(random, 300, couriers::execute);
                try (Scheduler scheduler = startAny(random)) {
                    for (Task task : program.steps()) {
                        scheduler.submit(task);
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
    final void itStallsOnlyWhenTheOldestTaskIsParkedAndNothingRuns() {
        Seeds.forEach(20, random -> {
            Queue<Runnable> deliveries = new ConcurrentLinkedQueue<>();
            Program program = new Program(random, 100, deliveries::add);
            List<Program.Step> steps = program.steps();
            try (Scheduler scheduler = startAny(random)) {
                int submitted = 0;
                while (!program.pending(steps.size()).isEmpty()) {
                    while (submitted < steps.size() && scheduler.trySubmit(steps.get(submitted))) {
                        submitted++;
                    }
                    spinUntilStalled(scheduler);
                    int runs = program.runs();
                    program.assertOldestIsParked(submitted);
                    assertThat(failures).isEmpty();
                    assertThat(program.runs()).as("runs, while stalled").isEqualTo(runs);
                    Runnable delivery = deliveries.poll();
                    if (delivery != null) {
                        delivery.run();
                    }
                }
            }
            program.assertSequentialOutcome();
        });
    }

    @Test
    final void itIsNotStalledWhileATaskRuns() throws Exception {
        Scheduler scheduler = start(3, 2, 8);
        CountDownLatch running = new CountDownLatch(1);
        CountDownLatch finish = new CountDownLatch(1);
        scheduler.submit(blocking(A, () -> {
            running.countDown();
            finish.await();
        }));
        assertThat(scheduler.isStalled()).isFalse();
        running.await();
        awaitAllThreadsWaiting();
        assertThat(scheduler.isStalled()).isFalse();
        finish.countDown();
        awaitThat(scheduler::isStalled);
    }

    @Test
    final void aParkedTaskKeepsItsPlaceAndItsRoom() throws Exception {
        Scheduler scheduler = start(2, 2, 3);
        ParkedTask gate = new ParkedTask(A);
        AtomicInteger ran = new AtomicInteger();
        Task later = Task.of(Footprint.readsObject("a", "x"), ran::incrementAndGet);
        assertThat(List.of(gate, later, later)).allMatch(scheduler::trySubmit);
        awaitThat(scheduler::isStalled);
        assertThat(scheduler.trySubmit(later)).isFalse();
        assertThat(ran).hasValue(0);

        Future<?> submitter = waitingIn(() -> scheduler.submit(later));
        gate.open();
        submitter.get();
        scheduler.awaitDone();
        assertThat(ran).hasValue(3);
    }

    @Test
    final void anOlderTaskFinishesHoweverManyYoungerOnesPark() throws Exception {
        Scheduler scheduler = start(2, 2, 64);
        ParkedTask oldest = new ParkedTask(A);
        CountDownLatch older = new CountDownLatch(1);
        scheduler.submit(oldest);
        scheduler.submit(Task.of(A, older::countDown));
        for (int i = 0; i < 50; i++) {
            scheduler.submit(new ParkedTask(Footprint.writes("younger" + i)));
        }
        awaitThat(scheduler::isStalled);
        oldest.open();
        assertThat(older.await(1, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    final void resumingATaskThatIsDoneDoesNothing() throws Exception {
        Scheduler scheduler = start(2, 2, 4);
        Queue<Task.Resumer> runs = new ConcurrentLinkedQueue<>();
        scheduler.submit(task(A, resumer -> {
            runs.add(resumer);
            resumer.resume();
            return Task.Status.DONE;
        }));
        scheduler.awaitDone();
        runs.element().resume();
        awaitThat(scheduler::isStalled);
        assertThat(runs).hasSize(1);
    }

    @Test
    final void idleThreadsWaitWithoutATimeout() throws Exception {
        Scheduler scheduler = start(3, 2, 16);
        awaitAllThreadsWaiting();
        scheduler.submit(Task.of(Footprint.everything(), () -> {}));
        scheduler.submit(new ParkedTask(Footprint.everything()));
        scheduler.submit(Task.of(A, () -> {}));
        awaitThat(scheduler::isStalled);
        awaitAllThreadsWaiting();
    }

    @Test
    final void anInterruptThatATaskLeavesBehindDoesNotReachTheNextTask() throws Exception {
        Scheduler scheduler = start(1, 1, 16);
        ParkedTask gate = new ParkedTask(A);
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        scheduler.submit(gate);
        scheduler.submit(Task.of(A, () -> Thread.currentThread().interrupt()));
        scheduler.submit(Task.of(A, () -> interrupted.complete(Thread.interrupted())));
        scheduler.submit(Task.of(A, () -> Thread.currentThread().interrupt()));
        gate.open();
        assertThat(interrupted.get()).isFalse();
        awaitThat(scheduler::isStalled);
        awaitAllThreadsWaiting();
    }

    @Test
    final void finishedTasksAreNotRetainedEvenByTheirResumers() throws Exception {
        Scheduler scheduler = start(2, 2, 64);
        List<Task.Resumer> resumers = new ArrayList<>();
        List<WeakReference<Task>> tasks = runAndForget(scheduler, resumers);
        scheduler.submit(new ParkedTask(A));
        awaitThat(() -> {
            System.gc();
            return tasks.stream().allMatch(task -> task.refersTo(null));
        });
        resumers.forEach(Task.Resumer::resume);
    }

    @Test
    final void aTaskThatThrowsStopsTheSchedulerBeforeItsSuccessors() throws Exception {
        Scheduler scheduler = start(2, 2, 3);
        ParkedTask gate = new ParkedTask(A);
        Error failure = new OutOfMemoryError("for the test");
        AtomicInteger successors = new AtomicInteger();
        Task successor = Task.of(A, successors::incrementAndGet);
        scheduler.submit(gate);
        scheduler.submit(Task.of(A, () -> {
            throw failure;
        }));
        scheduler.submit(successor);
        gate.open();

        assertThatIllegalStateException().isThrownBy(scheduler::awaitDone).withCause(failure);
        assertThat(failures.take()).isSameAs(failure);
        assertThatIllegalStateException().isThrownBy(() -> scheduler.trySubmit(successor));
        assertThat(scheduler.isStalled()).isTrue();
        scheduler.close();
        assertThat(successors).hasValue(0);
    }

    @Test
    final void aTaskThatReturnsNullHasFailed() throws Exception {
        start(2, 2, 4).submit(task(A, resumer -> null));
        assertThat(failures.take()).hasMessageContaining("DONE or PARKED");
    }

    @Test
    final void aNullTaskIsRefusedAndTakesNoRoom() throws Exception {
        Scheduler scheduler = start(2, 2, 1);
        assertThatNullPointerException().isThrownBy(() -> scheduler.trySubmit(null));
        assertThat(scheduler.trySubmit(Task.of(A, () -> {}))).isTrue();
        scheduler.awaitDone();
    }

    @Test
    final void aTaskCannotWaitForItself() throws Exception {
        Scheduler scheduler = start(2, 2, 4);
        scheduler.submit(blocking(A, scheduler::awaitDone));
        assertThat(failures.take()).hasMessageContaining("wait for itself");
    }

    @Test
    final void closingInterruptsWhatRunsAndDropsTheRest() throws Exception {
        Scheduler scheduler = start(2, 2, 2);
        CountDownLatch running = new CountDownLatch(1);
        AtomicInteger dropped = new AtomicInteger();
        Task later = Task.of(A, dropped::incrementAndGet);
        scheduler.submit(blocking(A, () -> {
            running.countDown();
            new CountDownLatch(1).await();
        }));
        scheduler.submit(later);
        running.await();
        Future<?> submitter = waitingIn(() -> scheduler.submit(later));
        Future<?> waiter = waitingIn(scheduler::awaitDone);

        scheduler.close();
        assertThat(threads()).isEmpty();
        assertThatThrownBy(submitter::get).hasMessageContaining("closed");
        assertThatThrownBy(waiter::get).hasMessageContaining("closed");
        assertThat(dropped).hasValue(0);
    }

    @Test
    final void aTaskMayCloseItsOwnScheduler() throws Exception {
        Scheduler scheduler = start(2, 2, 4);
        scheduler.submit(Task.of(A, scheduler::close));
        awaitThat(() -> threads().isEmpty());
        assertThatIllegalStateException().isThrownBy(() -> scheduler.submit(new ParkedTask(A)));
    }

    @Test
    final void anInterruptEndsAWaitAndLosesNothing() throws Exception {
        Scheduler scheduler = start(2, 2, 1);
        ParkedTask gate = new ParkedTask(A);
        scheduler.submit(gate);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> scheduler.submit(new ParkedTask(A))).isInstanceOf(InterruptedException.class);
        Thread.currentThread().interrupt();
        assertThatThrownBy(scheduler::awaitDone).isInstanceOf(InterruptedException.class);
        gate.open();
        scheduler.awaitDone();
    }

    /** A task whose exceptions, checked ones too, stop the scheduler. */
    protected static Task blocking(Footprint footprint, Blocking action) {
        return Task.of(footprint, () -> {
            try {
                action.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
    }

    protected static void awaitThat(Callable<Boolean> condition) {
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofMinutes(1))
                .until(condition);
    }

    /** Waits until the scheduler has threads, and all are blocked with no timeout, so that they use no processor. */
    protected final void awaitAllThreadsWaiting() {
        List<Thread> threads = threads();
        assertThat(threads).isNotEmpty();
        awaitThat(() -> threads.stream()
                .allMatch(thread -> thread.getState() == Thread.State.WAITING && !thread.isInterrupted()));
    }

    private Scheduler startAny(RandomGenerator random) {
        return start(random.nextInt(1, 5), oneOf(random, 1, 2, 3, 70), oneOf(random, 1, 5, 16, 150));
    }

    /** Asks without pause, to catch a wrong answer that lasts only a moment. */
    private static void spinUntilStalled(Scheduler scheduler) throws InterruptedException {
        while (!scheduler.isStalled()) {
            if (Thread.interrupted()) {
                throw new InterruptedException("the scheduler never stalled");
            }
            Thread.onSpinWait();
        }
    }

    private static List<WeakReference<Task>> runAndForget(Scheduler scheduler, List<Task.Resumer> resumers)
            throws Exception {
        List<ParkedTask> gates = new ArrayList<>();
        for (Footprint footprint : List.of(
                A, Footprint.reads("a"), Footprint.everything(), Footprint.of(), Footprint.writes("a", "b", "c"))) {
            ParkedTask gate = new ParkedTask(footprint);
            gates.add(gate);
            scheduler.submit(gate);
        }
        for (ParkedTask gate : gates) {
            resumers.add(gate.resumer());
            gate.open();
        }
        scheduler.awaitDone();
        return gates.stream().map(gate -> new WeakReference<Task>(gate)).toList();
    }

    private static Task task(Footprint footprint, Function<Task.Resumer, Task.Status> body) {
        return new Task() {
            @Override
            public Footprint footprint() {
                return footprint;
            }

            @Override
            public Status run(Resumer resumer) {
                return body.apply(resumer);
            }
        };
    }

    /** Makes the call on a new thread, and returns once that thread waits. */
    private static Future<?> waitingIn(Blocking call) {
        FutureTask<?> future = new FutureTask<>(() -> {
            call.run();
            return null;
        });
        Thread thread = new Thread(future);
        thread.start();
        awaitThat(() -> thread.getState() == Thread.State.WAITING);
        return future;
    }

    private List<Thread> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith(threadName))
                .toList();
    }
}
