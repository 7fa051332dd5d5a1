package dev.rookery.benchmarks.schedulers;

import dev.rookery.internal.scheduling.keygraph.KeyGraph;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayDeque;
import java.util.Queue;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** The graph of {@code late} and of each shard of {@code hybrid}, kept at a steady number of pending commands. */
public class KeyGraphBenchmark extends StructureBenchmark {
    @Param({"15", "150", "1500", "15000"})
    public int pending;

    private final KeyGraph<Footprint> graph = new KeyGraph<>(0, 1, granted -> {});
    private final Queue<Footprint> oldestFirst = new ArrayDeque<>();

    @Setup
    public void fill() {
        for (int i = 0; i < pending; i++) {
            insert();
        }
    }

    @Benchmark
    public int insertAndRemove() {
        graph.remove(oldestFirst.remove());
        return insert();
    }

    private int insert() {
        Footprint footprint = nextCommand().footprint();
        oldestFirst.add(footprint);
        return graph.insert(footprint, footprint);
    }
}
