package dev.rookery.benchmarks.crosspartition;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.benchmarks.load.ArrivalProcess;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A cluster of {@link CounterService} with all its keys in place. Tracks the sum that the counters must reach. */
final class CounterCluster {
    private static final int KEYS_PER_FILL = 500;

    private final CrossPartitionSizes sizes;
    private final Testbed.Cluster cluster;
    private final SplittableRandom random = new SplittableRandom(1);
    private long updates;

    CounterCluster(Testbed testbed, CrossPartitionSizes sizes, ClusterConfig.Builder settings, @Nullable Duration delay)
            throws InterruptedException {
        this.sizes = sizes;
        // The replicas outnumber the cores, so more workers would only take turns.
        this.cluster = testbed.start(CounterService::new, sizes.partitions(), settings.workers(1), delay);
        for (int first = 0; first < sizes.keys(); first += KEYS_PER_FILL) {
            fill(first, Math.min(sizes.keys(), first + KEYS_PER_FILL));
        }
    }

    double rate(CounterWorkload mix) throws InterruptedException {
        return cluster.load().rate(commands(mix), sizes.outstanding(), sizes.turn());
    }

    double steadyRate(CounterWorkload mix) throws InterruptedException {
        return cluster.load().steadyRate(commands(mix), sizes.outstanding(), sizes.turn());
    }

    double singlePartitionMicros(GenepiWorkload mix, double perSecond) throws InterruptedException {
        return cluster.load()
                .latency(
                        commands(mix),
                        command -> !GenepiWorkload.crosses(command),
                        ArrivalProcess.POISSON,
                        perSecond,
                        sizes.turn())
                .medianMicros();
    }

    double idleMicros(GenepiWorkload mix, Duration turn) throws InterruptedException {
        return cluster.load().idleLatencyMicros(commands(mix), GenepiWorkload::crosses, turn);
    }

    void requireEachUpdateOnce() {
        long total = cluster.client().call(new CounterService.Total());
        if (total != updates) {
            throw new BenchmarkFailedException("The counters add up to " + total + " after " + updates + " updates.");
        }
    }

    private void fill(int first, int end) {
        List<CounterService.Update> commands = IntStream.range(0, sizes.partitions())
                .mapToObj(partition -> new CounterService.Update(IntStream.range(first, end)
                        .mapToObj(number -> Testbed.key(partition, number))
                        .toList()))
                .toList();
        updates += cluster.client().load(commands.stream(), done -> {}) * (end - first);
    }

    private Supplier<Command<?>> commands(CounterWorkload mix) {
        return () -> {
            updates += mix.keysPerCommand();
            return mix.draw(random, sizes.partitions(), sizes.keys());
        };
    }
}
