package dev.rookery.benchmarks.crosspartition;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Execution;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.cluster.Testbed;
import dev.rookery.benchmarks.crosspartition.RowService.Access;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/** What a command that reaches 1,000 rows costs when its keys are on two partitions, and not on one. */
final class RemoteRows {
    private static final int ROWS = 1000;

    /** @param keys how many keys share the rows. The first, third and so on are on the second partition, if any. */
    private record Pattern(String label, Access access, int keys) {}

    private static final List<Pattern> PATTERNS = List.of(
            new Pattern("scattered reads", Access.READ, 1),
            new Pattern("alternating reads", Access.READ, 2),
            new Pattern("creations", Access.CREATE, 2),
            new Pattern("first then delete", Access.DEQUEUE, 2),
            new Pattern("1,000 keys", Access.CREATE, ROWS));

    private final CrossPartitionSizes sizes;
    private final Testbed testbed;
    private final LongAdder runs = new LongAdder();
    private final Client client;
    private long nextId;

    private RemoteRows(CrossPartitionSizes sizes, Testbed testbed, Execution execution) throws InterruptedException {
        this.sizes = sizes;
        this.testbed = testbed;
        ClusterConfig.Builder settings = ClusterConfig.builder().workers(1).execution(execution);
        client = testbed.start(() -> new RowService(runs), 2, settings, null).client();
        for (String key : List.of(Testbed.key(0, 1), Testbed.key(0, 2), Testbed.key(1, 1))) {
            client.call(new RowService.Fill(List.of(key), true, 0, ROWS));
            for (int first = 0; first < tableRows(); first += ROWS) {
                client.call(new RowService.Fill(List.of(key), false, first, ROWS));
            }
        }
    }

    static void measure(CaseRun run, CrossPartitionSizes sizes, Testbed testbed) throws Exception {
        for (Execution execution : Execution.values()) {
            RemoteRows rows = new RemoteRows(sizes, testbed, execution);
            for (Pattern pattern : PATTERNS) {
                rows.compare(
                        run, pattern, pattern.label() + ", " + execution.name().toLowerCase(Locale.ROOT));
            }
        }
    }

    private void compare(CaseRun run, Pattern pattern, String label) throws Exception {
        Comparison latency = new Comparison(run, "us");
        latency.add(label + ", local", () -> medianMicros(pattern, 1));
        latency.add(label + ", remote", () -> medianMicros(pattern, 2));
        run.report(
                label + ", remote / local", sizes.measure(latency).ratio(label + ", remote", label + ", local"), "x");

        // The digests wait for the followers' runs.
        testbed.requireEqualDigests();
        runs.reset();
        call(pattern, 2);
        testbed.requireEqualDigests();
        run.report(label + ", runs", (double) runs.sum() / sizes.replicas(), "runs");
    }

    private double medianMicros(Pattern pattern, int partitions) {
        List<Long> nanos = new ArrayList<>();
        long endNanos = System.nanoTime() + sizes.turn().toNanos() / 8;
        do {
            long startNanos = System.nanoTime();
            call(pattern, partitions);
            nanos.add(System.nanoTime() - startNanos);
        } while (System.nanoTime() < endNanos);
        nanos.sort(null);
        return nanos.get(nanos.size() / 2) / 1e3;
    }

    private void call(Pattern pattern, int partitions) {
        List<String> keys = IntStream.rangeClosed(1, pattern.keys())
                .mapToObj(number -> Testbed.key(number % partitions, number))
                .toList();
        int count = ROWS / keys.size();
        long reached = client.call(new RowService.Reach(pattern.access(), keys, tableRows(), nextId, count));
        nextId += count;
        if (reached != ROWS) {
            throw new BenchmarkFailedException("A command has reached " + reached + " rows, not " + ROWS + ".");
        }
    }

    private int tableRows() {
        return Math.max(ROWS, sizes.keys());
    }
}
