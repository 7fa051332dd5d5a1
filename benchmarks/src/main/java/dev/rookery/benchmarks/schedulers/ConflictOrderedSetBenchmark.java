package dev.rookery.benchmarks.schedulers;

import dev.rookery.internal.scheduling.late.ConflictOrderedSet;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** The lock-free set of {@code late-paper}, kept at a steady number of pending commands. */
public class ConflictOrderedSetBenchmark extends StructureBenchmark {
    @Param({"15", "150", "1500", "15000"})
    public int pending;

    private final ConflictOrderedSet<SyntheticCommand> set = new ConflictOrderedSet<>(SyntheticCommand::conflictsWith);

    @Setup
    public void fill() {
        for (int i = 0; i < pending; i++) {
            set.insert(nextCommand(), () -> {});
        }
    }

    /** The oldest command is always ready, so there is one to get. */
    @Benchmark
    public int insertGetAndRemove() {
        return set.remove(set.get()) + set.insert(nextCommand(), () -> {});
    }
}
