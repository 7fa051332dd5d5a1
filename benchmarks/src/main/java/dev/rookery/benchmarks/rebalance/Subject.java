package dev.rookery.benchmarks.rebalance;

import dev.rookery.internal.balanced.BalancedScheduling;
import dev.rookery.internal.scheduling.Core;
import dev.rookery.internal.scheduling.ThreadedScheduler;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.SchedulerKind;

/** A scheduler under test, for one thread. */
class Subject implements AutoCloseable {
    static final int CAPACITY = 16_384;

    /** Its default for up to eight workers, and about the paper's shortest queues. */
    private static final int BALANCED_CAPACITY = 1024;

    private static final int DEFAULT_WINDOW = 65_536;

    final Scheduler scheduler;

    Subject(Core core) {
        this.scheduler = ThreadedScheduler.start(core, "rebalance", Throwable::printStackTrace);
    }

    static Subject of(SchedulerKind kind, int workers) {
        return new Subject(Core.of(kind, workers, workers, CAPACITY, DEFAULT_WINDOW));
    }

    static Subject balanced(int workers) {
        return balanced(new BalancedScheduling(workers, BALANCED_CAPACITY, DEFAULT_WINDOW));
    }

    /** With a window that no run fills, it keeps its first map. That shows what is owed to learning. */
    static Subject balancedWithoutLearning(int workers) {
        return balanced(new BalancedScheduling(workers, BALANCED_CAPACITY, Integer.MAX_VALUE));
    }

    private static Subject balanced(BalancedScheduling core) {
        return new Subject(core) {
            @Override
            boolean isSwitching() {
                return core.isSwitching();
            }
        };
    }

    void submit(Turn.Job job) throws InterruptedException {
        scheduler.submit(job);
    }

    /** Whether the next task is part of a change of map. */
    boolean isSwitching() {
        return false;
    }

    @Override
    public void close() {
        scheduler.close();
    }
}
