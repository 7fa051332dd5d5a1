package dev.rookery.benchmarks.recovery;

import static java.util.Objects.requireNonNull;

import dev.rookery.Client;
import dev.rookery.StoreKind;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.cluster.ServerCluster;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;

/** How one replica's heap, snapshot and restart grow with its keys. */
final class StateGrowthCase {
    private static final double MIB = 1 << 20;

    /** Fills the log fast, and adds next to nothing to the state. */
    private static final KeyValueStore.Put PADDING = new KeyValueStore.Put("padding", "p".repeat(500_000));

    private record Figures(long heapBytes, double snapshotSeconds, double restartSeconds) {}

    private StateGrowthCase() {}

    static void measure(CaseRun run, int fewKeys, int manyKeys, List<String> settings) throws Exception {
        Figures few = measure(run, fewKeys, settings);
        Figures many = measure(run, manyKeys, settings);
        run.report("growth of keys", (double) manyKeys / fewKeys, "times");
        run.report("growth of heap", (double) many.heapBytes() / few.heapBytes(), "times");
        run.report("growth of a snapshot's time", many.snapshotSeconds() / few.snapshotSeconds(), "times");
        run.report("growth of a restart's time", many.restartSeconds() / few.restartSeconds(), "times");
        if (run.state().store() == StoreKind.MEMORY) {
            // The difference leaves out what an empty replica holds.
            run.report(
                    "heap beyond key and value",
                    (double) (many.heapBytes() - few.heapBytes()) / (manyKeys - fewKeys)
                            - Dataset.KEY_BYTES
                            - Dataset.VALUE_BYTES,
                    "bytes/key");
        }
    }

    private static Figures measure(CaseRun run, int keys, List<String> settings) throws Exception {
        String label = String.format(Locale.ROOT, "%,d keys", keys);
        // A full collection would otherwise leave garbage in regions that are nearly full.
        long heapMebibytes = run.state().heapBytes().orElse((512L + keys / 1500) << 20) >> 20;
        List<String> options = List.of("-Xmx" + heapMebibytes + "m", "-XX:+UseG1GC", "-XX:MarkSweepDeadRatio=0");
        AtomicReference<Figures> figures = new AtomicReference<>();
        ChildProcessGroup.run(children -> {
            run.progress("writing " + label);
            Dataset data = Dataset.start(children, 1, keys, settings, options);
            figures.set(measure(run, data));
        });
        Figures result = requireNonNull(figures.get());
        run.report(label + ", live heap", result.heapBytes() / MIB, "MiB");
        run.report(label + ", snapshot", result.snapshotSeconds(), "s");
        run.report(label + ", restart from it", result.restartSeconds(), "s");
        return result;
    }

    private static Figures measure(CaseRun run, Dataset data) throws IOException, InterruptedException {
        ServerCluster cluster = data.cluster();
        String node = cluster.leader(0);
        data.fillInBulk();
        run.progress("waiting for a snapshot of them all");
        data.awaitSnapshotting(node, false);
        long startNanos;
        try (Client client = data.connect()) {
            while (!data.isSnapshotting(node)) {
                client.call(PADDING);
            }
            startNanos = System.nanoTime();
        }
        data.awaitSnapshotting(node, false);
        double snapshotSeconds = (System.nanoTime() - startNanos) / 1e9;
        long heapBytes = requireNonNull(cluster.liveHeapBytes().get(node));
        cluster.kill(node);
        run.progress("restarting");
        return new Figures(heapBytes, snapshotSeconds, data.restartSeconds());
    }
}
