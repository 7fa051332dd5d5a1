package dev.rookery.scheduling.contract;

import static dev.rookery.scheduling.contract.Program.oneOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.internal.scheduling.SteppedScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** Submits a random program to an algorithm, steps and resumes at random, and checks every answer of isStalled. */
public final class SteppedRun {
    private final SteppedScheduler scheduler;
    private final int capacity;
    private final boolean passesParkedTasks;
    private final int tasks;
    private final RandomGenerator random;
    private final List<Runnable> deliveries = new ArrayList<>();
    private final Program program;
    private int submitted;

    /** With {@code passesParkedTasks}, a parked task may hold up only those that conflict with it, directly or not. */
    public SteppedRun(
            SchedulingAlgorithm algorithm, int capacity, boolean passesParkedTasks, int tasks, RandomGenerator random) {
        this.scheduler = new SteppedScheduler(algorithm);
        this.capacity = capacity;
        this.passesParkedTasks = passesParkedTasks;
        this.tasks = tasks;
        this.random = random;
        this.program = new Program(random, tasks, deliveries::add);
    }

    /** Returns a trace of its progress. */
    public List<Integer> run() {
        List<Integer> trace = new ArrayList<>();
        int submitPercent = oneOf(random, 10, 40, 70);
        int deliverPercent = oneOf(random, 0, 5, 25);
        while (submitted < tasks || !deliveries.isEmpty() || !scheduler.isStalled()) {
            int move = random.nextInt(100);
            stepAChore();
            if (scheduler.isStalled()) {
                checkStall();
                deliverOne();
            } else if (move < submitPercent) {
                trySubmit();
            } else if (move < submitPercent + deliverPercent) {
                deliverOne();
            } else {
                assertThat(stepAWorker()).as("some worker can move").isTrue();
            }
            trace.add(program.runs());
        }
        scheduler.awaitDone();
        program.assertSequentialOutcome();
        return trace;
    }

    private void checkStall() {
        assertThat(stepAWorker()).as("some worker can move").isFalse();
        program.assertOldestIsParked(submitted);
        List<Program.Step> pending = program.pending(submitted);
        if (passesParkedTasks) {
            assertThat(pending).allMatch(step -> step.isParked() || step.hasPendingPredecessor());
        }
        if (submitted < tasks) {
            assertThat(trySubmit()).as("there is room").isEqualTo(pending.size() < capacity);
        }
    }

    private boolean trySubmit() {
        boolean taken = submitted < tasks && scheduler.trySubmit(program.steps().get(submitted));
        submitted += taken ? 1 : 0;
        return taken;
    }

    private void deliverOne() {
        if (!deliveries.isEmpty()) {
            deliveries.remove(random.nextInt(deliveries.size())).run();
        }
    }

    private boolean stepAWorker() {
        int first = random.nextInt(scheduler.workers());
        for (int i = 0; i < scheduler.workers(); i++) {
            if (scheduler.step((first + i) % scheduler.workers())) {
                return true;
            }
        }
        return false;
    }

    private void stepAChore() {
        if (scheduler.agents() > scheduler.workers()) {
            scheduler.step(random.nextInt(scheduler.workers(), scheduler.agents()));
        }
    }
}
