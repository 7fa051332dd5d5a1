package dev.rookery.benchmarks.schedulers;

import dev.rookery.internal.scheduling.SteppedScheduler;
import dev.rookery.internal.scheduling.factory.SchedulerFactory;
import dev.rookery.scheduling.SchedulerKind;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** All the queues and graphs of a scheduler with two workers and two shards, whose steps one thread takes in turn. */
public class SchedulerBenchmark extends StructureBenchmark {
    private static final int BATCH_COMMANDS = 1024;
    private static final int DEFAULT_WINDOW = 65_536;

    /** Not {@code auto}, which would run them all inline. */
    @Param({"SEQUENTIAL", "EARLY", "LATE", "HYBRID", "BALANCED"})
    public SchedulerKind kind = SchedulerKind.SEQUENTIAL;

    @SuppressWarnings("NullAway.Init") // JMH calls start() first.
    private SteppedScheduler scheduler;

    @Setup
    public void start() {
        scheduler = new SteppedScheduler(SchedulerFactory.algorithm(kind, 2, 2, BATCH_COMMANDS, DEFAULT_WINDOW));
    }

    @Benchmark
    @OperationsPerInvocation(BATCH_COMMANDS)
    public void submitAndRun() {
        for (int i = 0; i < BATCH_COMMANDS; i++) {
            scheduler.submit(nextCommand());
        }
        scheduler.awaitDone();
    }
}
