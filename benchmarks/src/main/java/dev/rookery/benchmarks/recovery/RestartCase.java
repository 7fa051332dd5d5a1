package dev.rookery.benchmarks.recovery;

import static java.util.Objects.requireNonNull;

import dev.rookery.StoreKind;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.cluster.ServerCluster;
import dev.rookery.benchmarks.process.ChildProcessGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** One replica under full load: what a key costs, how long its snapshots stall it, and its restart after a kill. */
final class RestartCase {
    private static final double MIB = 1 << 20;

    private RestartCase() {}

    static void measure(CaseRun run, int keys, List<String> settings) throws Exception {
        List<String> options = new ArrayList<>(RecoveryScenario.jvmOptions(run.state()));
        // A full collection would otherwise leave garbage in regions that are nearly full.
        options.add("-XX:MarkSweepDeadRatio=0");
        ChildProcessGroup.run(children -> measure(run, Dataset.start(children, 1, keys, settings, options)));
    }

    private static void measure(CaseRun run, Dataset data) throws IOException, InterruptedException {
        ServerCluster cluster = data.cluster();
        String node = cluster.leader(0);
        long emptyHeapBytes = requireNonNull(cluster.liveHeapBytes().get(node));
        run.progress(String.format(Locale.ROOT, "writing %,d keys", data.keys()));
        data.fillInBulk();
        long heapBytes = requireNonNull(cluster.liveHeapBytes().get(node));
        run.report("live heap", heapBytes / MIB, "MiB");
        if (run.state().store() == StoreKind.MEMORY) {
            run.report(
                    "heap beyond key and value, with the log's cache",
                    (double) (heapBytes - emptyHeapBytes) / data.keys() - Dataset.KEY_BYTES - Dataset.VALUE_BYTES,
                    "bytes/key");
        }

        // The garbage of the filling would lengthen this JVM's own pauses, which count as stalls.
        System.gc();
        new RecoveryScenario(run, data).watchSnapshots(Duration.ofSeconds(run.quick() ? 10 : 60));

        run.progress("waiting for the longest log");
        try (BackgroundWrites writes = BackgroundWrites.full(data)) {
            data.awaitSnapshotting(node, false);
            data.awaitSnapshotting(node, true);
            cluster.kill(node);
        }
        run.report("snapshot or checkpoint", (double) data.savedBytes(node) / data.keys(), "bytes/key");
        run.report("restart after a kill, longest log", data.restartSeconds(), "s");
    }
}
