package dev.rookery.benchmarks.soak;

import static java.util.Objects.requireNonNull;

import dev.rookery.Client;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.cluster.ServerCluster;
import dev.rookery.benchmarks.load.PutLoad;
import dev.rookery.benchmarks.load.RookeryStoreClient;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Three server processes with 256 MB of heap each take the load of {@code peers}, without a pause. */
public final class SoakSuite implements Suite {
    private static final String HEAP = "-Xmx256m";
    private static final int KEYS = 10_000;
    private static final int VALUE_BYTES = 100;
    private static final int OUTSTANDING = 16_384;
    private static final int SAMPLES = 20;
    private static final double MIB = 1 << 20;

    @Override
    public String name() {
        return "soak";
    }

    @Override
    public String description() {
        return "Ten minutes of writes to server processes with 256 MB of heap.";
    }

    @Override
    public List<String> cases() {
        return List.of("put-" + VALUE_BYTES + "B");
    }

    @Override
    public boolean runsByDefault() {
        return false;
    }

    @Override
    public void run(CaseRun run) throws Exception {
        ChildProcessGroup.run(children -> {
            ServerCluster cluster = startCluster(children);
            if (run.quick()) {
                soak(run, cluster, Duration.ofSeconds(20), 4);
            } else {
                soak(run, cluster, Duration.ofMinutes(10), SAMPLES);
            }
        });
    }

    static ServerCluster startCluster(ChildProcessGroup children) throws IOException, InterruptedException {
        return ServerCluster.start(children, 1, List.of(), List.of(HEAP));
    }

    static void soak(CaseRun run, ServerCluster cluster, Duration duration, int samples) throws InterruptedException {
        try (Client client =
                Client.builder(cluster.config()).maxOpenCalls(OUTSTANDING).connect()) {
            PutLoad load = new PutLoad(List.of(new RookeryStoreClient(client)), KEYS, VALUE_BYTES);
            FutureTask<Double> loading = new FutureTask<>(() -> load.run(OUTSTANDING, duration));
            new Thread(loading, "soak").start();
            try {
                Map<String, Long> peakBytes = watch(run, cluster, loading, load, duration.dividedBy(samples), samples);
                run.report(ServerCluster.SUBJECT, loading.get(), "commands/s");
                peakBytes.forEach((node, bytes) -> run.report(node, bytes / MIB, "MiB of live heap"));
            } catch (ExecutionException e) {
                cluster.requireAlive();
                throw new BenchmarkFailedException(
                        String.valueOf(requireNonNull(e.getCause()).getMessage()), e);
            } finally {
                loading.cancel(true);
            }
            load.requireWritesToLast();
        }
        cluster.requireEqualDigests();
    }

    /** Samples in the middle of each interval, when the queues are full. Gives each node's largest live heap. */
    private static Map<String, Long> watch(
            CaseRun run, ServerCluster cluster, Future<?> loading, PutLoad load, Duration interval, int samples)
            throws InterruptedException {
        Map<String, Long> peakBytes = new TreeMap<>();
        long startNanos = System.nanoTime();
        long lastNanos = startNanos;
        long lastWrites = 0;
        for (int sample = 0; sample < samples; sample++) {
            long dueNanos = startNanos + interval.toNanos() * sample + interval.toNanos() / 2;
            TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime());
            StringJoiner heaps = new StringJoiner(", ");
            cluster.liveHeapBytes().forEach((node, bytes) -> {
                peakBytes.merge(node, bytes, Math::max);
                heaps.add(String.format(Locale.ROOT, "%s %.0f MiB", node, bytes / MIB));
            });
            long nowNanos = System.nanoTime();
            long writes = load.writes();
            run.progress(String.format(
                    Locale.ROOT,
                    "%.0f s: %,.0f commands/s; live heap %s",
                    (nowNanos - startNanos) / 1e9,
                    (writes - lastWrites) * 1e9 / (nowNanos - lastNanos),
                    heaps));
            lastNanos = nowNanos;
            lastWrites = writes;
            if (loading.isDone()) {
                break;
            }
        }
        return peakBytes;
    }
}
