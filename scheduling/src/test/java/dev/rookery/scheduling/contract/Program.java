package dev.rookery.scheduling.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.scheduling.Footprint;
import dev.rookery.scheduling.Task;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Random tasks over plain, unsynchronized memory, with the outcome of running them one after another. A task also
 * throws if it starts before an earlier one that conflicts with it is done, so a wrong order need not be lucky to show.
 */
public final class Program {
    private static final int NAMES = 3;

    private final int keys;
    private final long[] memory;
    private final long[] expectedMemory;
    private final List<Step> steps = new ArrayList<>();
    private final Consumer<Runnable> deliveries;
    private final AtomicInteger runs = new AtomicInteger();

    /** A task that parks hands {@code deliveries} what resumes it, to run once, at any time and on any thread. */
    public Program(RandomGenerator random, int tasks, Consumer<Runnable> deliveries) {
        this.keys = oneOf(random, 1, 3, 10, 100);
        this.memory = new long[keys * NAMES];
        this.expectedMemory = new long[memory.length];
        this.deliveries = deliveries;
        int writePercent = oneOf(random, 5, 30, 100);
        int everythingPercent = oneOf(random, 0, 2, 20);
        int parkPercent = oneOf(random, 0, 5, 30);
        for (int id = 0; id < tasks; id++) {
            Footprint footprint = random.nextInt(100) < everythingPercent
                    ? (random.nextBoolean() ? Footprint.everything() : Footprint.readsEverything())
                    : someKeys(random, writePercent);
            int parks = random.nextInt(100) < parkPercent ? random.nextInt(1, 3) : 0;
            steps.add(new Step(id, footprint, parks, random.nextInt(4) == 0));
        }
    }

    public static int oneOf(RandomGenerator random, int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** In the order to submit them. */
    public List<Step> steps() {
        return steps;
    }

    /** How many times a task has begun to run. */
    public int runs() {
        return runs.get();
    }

    /** The tasks that are not done, of the first {@code submitted}. */
    public List<Step> pending(int submitted) {
        return steps.subList(0, submitted).stream().filter(step -> !step.done).toList();
    }

    /** Checks a stalled scheduler: nothing runs, and the oldest task lacks nothing but its delivery. */
    public void assertOldestIsParked(int submitted) {
        List<Step> pending = pending(submitted);
        assertThat(pending).as("pending tasks").noneMatch(step -> step.running.get());
        Optional<Step> oldest = pending.stream().findFirst();
        oldest.ifPresent(step -> assertThat(step.isParked())
                .as("the oldest, %s, is parked", step)
                .isTrue());
    }

    public void assertSequentialOutcome() {
        assertThat(pending(steps.size())).as("pending tasks").isEmpty();
        assertThat(steps).as("results").allMatch(step -> step.result == step.expectedResult);
        assertThat(memory).isEqualTo(expectedMemory);
    }

    private Footprint someKeys(RandomGenerator random, int writePercent) {
        Footprint.Entry[] entries = new Footprint.Entry[oneOf(random, 0, 1, 1, 1, 1, 2, 2, 5)];
        Arrays.setAll(
                entries,
                i -> new Footprint.Entry(
                        "key" + random.nextInt(keys),
                        random.nextBoolean() ? null : "name" + random.nextInt(NAMES),
                        random.nextInt(100) < writePercent));
        return Footprint.of(entries);
    }

    private int[] cellsOf(Footprint footprint, boolean written) {
        if (footprint.coversEverything()) {
            return IntStream.range(0, written && footprint.isReadOnly() ? 0 : memory.length)
                    .toArray();
        }
        return footprint.entries().stream()
                .filter(entry -> entry.writes() || !written)
                .flatMapToInt(entry -> {
                    int first = NAMES * Integer.parseInt(entry.key().substring("key".length()));
                    return entry.name() == null
                            ? IntStream.range(first, first + NAMES)
                            : IntStream.of(first + Integer.parseInt(entry.name().substring("name".length())));
                })
                .toArray();
    }

    /** One task of the program. */
    public final class Step implements Task {
        private final int id;
        private final Footprint footprint;
        private final List<Step> predecessors;
        private final int[] reads;
        private final int[] writes;
        private final long expectedResult;
        private final boolean resumesItself;
        private final AtomicBoolean running = new AtomicBoolean();
        private int parksLeft;
        private long result;
        private volatile boolean awaitsDelivery;
        private volatile boolean done;

        private Step(int id, Footprint footprint, int parks, boolean resumesItself) {
            this.id = id;
            this.footprint = footprint;
            this.parksLeft = parks;
            this.resumesItself = resumesItself;
            this.predecessors = steps.stream()
                    .filter(earlier -> earlier.footprint.conflictsWith(footprint))
                    .toList();
            this.reads = cellsOf(footprint, false);
            this.writes = cellsOf(footprint, true);
            this.expectedResult = applyTo(expectedMemory);
        }

        public boolean isParked() {
            return awaitsDelivery;
        }

        public boolean hasPendingPredecessor() {
            return predecessors.stream().anyMatch(earlier -> !earlier.done);
        }

        @Override
        public Footprint footprint() {
            return footprint;
        }

        @Override
        public Status run(Resumer resumer) {
            runs.incrementAndGet();
            require(running.compareAndSet(false, true), "runs twice at once");
            Status status = awaitsDelivery ? Status.PARKED : parksLeft > 0 ? park(resumer) : finish();
            running.set(false);
            return status;
        }

        @Override
        public String toString() {
            return "task " + id + " " + footprint;
        }

        private Status park(Resumer resumer) {
            require(!hasPendingPredecessor(), "overtook a task that it conflicts with");
            parksLeft--;
            if (resumesItself) {
                resumer.resume();
            } else {
                awaitsDelivery = true;
                deliveries.accept(() -> {
                    awaitsDelivery = false;
                    resumer.resume();
                    // Too many: it may find the task queued, running, parked again or done.
                    if (id % 2 == 0) {
                        resumer.resume();
                    }
                });
            }
            return Status.PARKED;
        }

        private Status finish() {
            // First, so that the checks' own synchronization cannot make up for the scheduler's.
            result = applyTo(memory);
            require(!done, "ran after it was done");
            require(!hasPendingPredecessor(), "overtook a task that it conflicts with");
            done = true;
            return Status.DONE;
        }

        private long applyTo(long[] cells) {
            long hash = id + 1L;
            for (int cell : reads) {
                hash = Long.rotateLeft(hash * 0x9E3779B97F4A7C15L, 23) ^ cells[cell];
            }
            for (int cell : writes) {
                cells[cell] = hash + cell;
            }
            return hash;
        }

        private void require(boolean condition, String otherwise) {
            if (!condition) {
                throw new AssertionError(this + " " + otherwise);
            }
        }
    }
}
