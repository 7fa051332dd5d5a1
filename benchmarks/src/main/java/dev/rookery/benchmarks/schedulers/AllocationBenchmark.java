package dev.rookery.benchmarks.schedulers;

import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.scheduling.Schedulers;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** A scheduler on its threads, for JMH's gc profiler, which counts what all threads allocate. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
public class AllocationBenchmark {
    @Param({"AUTO", "LATE"})
    public SchedulerKind kind = SchedulerKind.AUTO;

    /** Cases of the suite that {@code auto} runs inline, in batches, through a full graph, and on all its workers. */
    @Param({"100ns", "1us", "lists-cross-5", "blocking-100us"})
    public String load = "100ns";

    private SyntheticCommand[] commands = {};

    @SuppressWarnings("NullAway.Init") // JMH calls start() first.
    private Scheduler scheduler;

    @Setup
    public void start() {
        commands = SchedulerCase.named(load).workload().commands(Work.calibrate());
        scheduler = Schedulers.builder().workers(workers()).start(kind);
    }

    @TearDown
    public void stop() {
        scheduler.close();
    }

    @Benchmark
    @OperationsPerInvocation(SyntheticWorkload.COMMANDS)
    public void submitAndRun() throws InterruptedException {
        SchedulerRunner.submit(scheduler, commands, SyntheticWorkload.COMMANDS);
        scheduler.awaitDone();
    }

    private int workers() {
        int given = SchedulerCase.named(load).workers().get(0);
        return given == SchedulerCase.DEFAULT ? kind.defaultWorkers() : given;
    }
}
