package dev.rookery.benchmarks.schedulers;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Times one command's way through a data structure, on one thread, so without contention and without wake-ups. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 300, timeUnit = TimeUnit.MILLISECONDS)
public abstract class StructureBenchmark {
    private final SyntheticCommand[] commands = SyntheticWorkload.keys(0, 10).commands(new Work(0));
    private int next;

    /** Empty commands on many keys, of which a tenth write, round and round. */
    final SyntheticCommand nextCommand() {
        next = (next + 1) & (SyntheticWorkload.COMMANDS - 1);
        return commands[next];
    }
}
