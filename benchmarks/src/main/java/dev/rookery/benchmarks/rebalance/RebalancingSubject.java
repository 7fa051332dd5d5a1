package dev.rookery.benchmarks.rebalance;

import dev.rookery.internal.scheduling.SchedulingAlgorithm;
import dev.rookery.internal.scheduling.ThreadedScheduler;
import dev.rookery.internal.scheduling.balanced.BalancedScheduling;
import dev.rookery.internal.scheduling.factory.SchedulerFactory;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.SchedulerKind;

/** A scheduler under test, for one thread. */
class RebalancingSubject implements AutoCloseable {
    static final int CAPACITY = 16_384;

    /** The balanced scheduler's default for up to eight workers, and about the paper's shortest queues. */
    private static final int BALANCED_CAPACITY = 1024;

    private static final int DEFAULT_WINDOW = 65_536;

    final Scheduler scheduler;

    RebalancingSubject(SchedulingAlgorithm algorithm) {
        this.scheduler = ThreadedScheduler.start(algorithm, "rebalance", Throwable::printStackTrace);
    }

    static RebalancingSubject of(SchedulerKind kind, int workers) {
        return new RebalancingSubject(SchedulerFactory.algorithm(kind, workers, workers, CAPACITY, DEFAULT_WINDOW));
    }

    static RebalancingSubject balanced(int workers) {
        return balanced(new BalancedScheduling(workers, BALANCED_CAPACITY, DEFAULT_WINDOW));
    }

    /** The scheduler keeps its first map, and tracks nothing. The difference shows what learning gains. */
    static RebalancingSubject balancedWithoutLearning(int workers) {
        return balanced(BalancedScheduling.withoutLearning(workers, BALANCED_CAPACITY));
    }

    private static RebalancingSubject balanced(BalancedScheduling algorithm) {
        return new RebalancingSubject(algorithm) {
            @Override
            boolean isSwitching() {
                return algorithm.isSwitching();
            }
        };
    }

    void submit(TraceRun.TraceTask task) throws InterruptedException {
        scheduler.submit(task);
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
