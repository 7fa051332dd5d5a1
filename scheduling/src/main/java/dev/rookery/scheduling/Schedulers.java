package dev.rookery.scheduling;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.internal.scheduling.ThreadedScheduler;
import dev.rookery.internal.scheduling.early.EarlyScheduling;
import dev.rookery.internal.scheduling.factory.SchedulerFactory;
import dev.rookery.internal.scheduling.late.PairwiseLateScheduling;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Starts schedulers.
 *
 * <pre>{@code
 * try (Scheduler scheduler = Schedulers.builder().start(SchedulerKind.AUTO)) {
 *     scheduler.submit(Task.of(Footprint.writes("a", "b"), () -> transfer("a", "b")));
 *     scheduler.awaitDone();
 * }
 * }</pre>
 */
public final class Schedulers {

    private Schedulers() {}

    public static Builder builder() {
        return new Builder();
    }

    /** A scheduler's settings, all optional. It can start any number of schedulers. */
    public static final class Builder {
        private static final int MAX_SHARDS = 1024;
        private static final int MAX_CAPACITY = 1 << 24;
        private static final int DEFAULT_CAPACITY = 16_384;
        private static final int DEFAULT_PAIRWISE_CAPACITY = 150;
        private static final int MIN_DEFAULT_BALANCED_CAPACITY = 1024;
        private static final int BALANCED_CAPACITY_PER_WORKER = 128;
        private static final int MAX_WINDOW = 1 << 22;
        private static final int DEFAULT_WINDOW = 65_536;
        private static final int MAX_HAND_OFF_NANOS = 10_000;
        private static final int UNSET = 0;

        private int workers = UNSET;
        private int shards = UNSET;
        private int capacity = UNSET;
        private int window = DEFAULT_WINDOW;
        private long handOffNanos;
        private String threadName = "rookery-worker";
        private Consumer<Throwable> onFailure = Builder::reportAsUncaught;

        private Builder() {}

        /**
         * The threads that run tasks; by default {@link SchedulerKind#defaultWorkers()}. The sequential scheduler
         * always has one.
         */
        public Builder workers(int workers) {
            this.workers = inRange("workers", workers, SchedulerKind.MAX_WORKERS);
            return this;
        }

        /** The shards that early and hybrid scheduling hash keys into; by default, one for each worker. */
        public Builder shards(int shards) {
            this.shards = inRange("shards", shards, MAX_SHARDS);
            return this;
        }

        /**
         * The most tasks that may be pending at once, parked ones included; by default 16,384. The balanced scheduler
         * has 128 for each worker, within 1,024 and 16,384, since a new map takes effect only behind the pending tasks.
         */
        public Builder capacity(int capacity) {
            this.capacity = inRange("capacity", capacity, MAX_CAPACITY);
            return this;
        }

        /** How many of the latest accesses to keys the balanced scheduler learns from; by default 65,536. */
        public Builder window(int window) {
            this.window = inRange("window", window, MAX_WINDOW);
            return this;
        }

        /**
         * What your own code spends on a task only if a worker runs it, such as passing its result back: up to 10,000
         * ns, and by default nothing. {@link SchedulerKind#AUTO} runs tasks that cost less than that inline.
         */
        public Builder handOffNanos(int nanos) {
            this.handOffNanos = inRange("handOffNanos", nanos, MAX_HAND_OFF_NANOS);
            return this;
        }

        /** The prefix of the threads' names. Each thread adds a dash and its number or its role. */
        public Builder threadName(String threadName) {
            this.threadName = requireNonNull(threadName, "threadName");
            return this;
        }

        /**
         * Receives the exception of the first task that fails, on that task's thread, once the scheduler has stopped
         * starting tasks. By default the exception goes to the thread's handler for uncaught exceptions.
         */
        public Builder onFailure(Consumer<Throwable> onFailure) {
            this.onFailure = requireNonNull(onFailure, "onFailure");
            return this;
        }

        /**
         * Starts a scheduler that finds conflicts by the tasks' footprints.
         *
         * @throws IllegalArgumentException if the kind needs a module that is not on the class path
         */
        public Scheduler start(SchedulerKind kind) {
            int threads = workersFor(kind);
            int fallback = kind == SchedulerKind.BALANCED ? balancedCapacity(threads) : DEFAULT_CAPACITY;
            return launch(SchedulerFactory.algorithm(
                    kind, threads, shards == UNSET ? threads : shards, capacityOr(fallback), window, handOffNanos));
        }

        /**
         * Starts an early scheduler with your own classes of tasks. Footprints and shards play no part.
         *
         * @param classOf gives each task's class, on the submitting thread
         * @throws IllegalArgumentException if the classes come with a mapping that breaks a rule, which it names
         */
        public <C> Scheduler startEarly(RequestClasses<C> classes, Function<? super Task, ? extends C> classOf) {
            requireNonNull(classOf, "classOf");
            int threads = workersFor(SchedulerKind.EARLY);
            return launch(
                    new EarlyScheduling(threads, capacityOr(DEFAULT_CAPACITY), classes.classifier(threads, classOf)));
        }

        /**
         * Starts a late scheduler for any conflict relation. Footprints and shards play no part. It compares each new
         * task with every pending one, so its capacity is 150 unless you set it.
         *
         * @param conflict whether the order of an earlier and a later task matters. The submitting thread calls it,
         *     perhaps while the earlier task runs.
         */
        public Scheduler startPairwise(BiPredicate<? super Task, ? super Task> conflict) {
            requireNonNull(conflict, "conflict");
            return launch(new PairwiseLateScheduling(
                    workersFor(SchedulerKind.LATE), capacityOr(DEFAULT_PAIRWISE_CAPACITY), conflict));
        }

        private Scheduler launch(SchedulingAlgorithm algorithm) {
            return ThreadedScheduler.start(algorithm, threadName, onFailure);
        }

        private int workersFor(SchedulerKind kind) {
            return workers == UNSET ? kind.defaultWorkers() : workers;
        }

        private static int balancedCapacity(int workers) {
            return Math.max(
                    MIN_DEFAULT_BALANCED_CAPACITY, Math.min(BALANCED_CAPACITY_PER_WORKER * workers, DEFAULT_CAPACITY));
        }

        private int capacityOr(int fallback) {
            return capacity == UNSET ? fallback : capacity;
        }

        private static int inRange(String setting, int value, int max) {
            if (value < 1 || value > max) {
                throw new IllegalArgumentException(setting + " must be from 1 to " + max + ", but is " + value);
            }
            return value;
        }

        private static void reportAsUncaught(Throwable failure) {
            Thread thread = Thread.currentThread();
            thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
        }
    }
}
