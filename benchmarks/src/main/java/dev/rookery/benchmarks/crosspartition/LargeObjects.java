package dev.rookery.benchmarks.crosspartition;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.cluster.Testbed;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** What caching saves when commands read large objects of two partitions. */
final class LargeObjects {
    private static final int DOCUMENTS = 8;
    /** Every so many commands, one is an edit. */
    private static final int CYCLE = 5;
    /** Bytes do not vary with the machine, so the cycles of all rounds are counted in one go. */
    private static final int CYCLES_PER_ROUND = 10;

    private record Subject(Caching.Mode mode, boolean diffs) {
        String label() {
            return mode.name().toLowerCase(Locale.ROOT) + (diffs ? " with diffs" : "");
        }
    }

    private static final Subject OFF = new Subject(Caching.Mode.OFF, false);
    private static final List<Subject> SUBJECTS = List.of(
            OFF,
            new Subject(Caching.Mode.CONSERVATIVE, false),
            new Subject(Caching.Mode.CONSERVATIVE, true),
            new Subject(Caching.Mode.SPECULATIVE, false),
            new Subject(Caching.Mode.SPECULATIVE, true));

    private final Testbed.Cluster cluster;
    private final SplittableRandom random = new SplittableRandom(1);
    private long commands;

    private LargeObjects(Testbed testbed, Subject subject, Duration delay) throws InterruptedException {
        ClusterConfig.Builder settings = ClusterConfig.builder().workers(1).caching(Caching.of(subject.mode()));
        cluster = testbed.start(() -> new DocumentService(subject.diffs()), 2, settings, delay);
        for (int number = 0; number < DOCUMENTS; number++) {
            String first = Testbed.key(0, number);
            String second = Testbed.key(1, number);
            cluster.client().call(new DocumentService.Edit(first, 0));
            cluster.client().call(new DocumentService.Edit(second, 0));
            cluster.client().call(new DocumentService.Checksum(first, second));
        }
    }

    static void compare(CaseRun run, CrossPartitionSizes sizes, Testbed testbed, Duration delay) throws Exception {
        Comparison latency = new Comparison(run, "us");
        Comparison traffic = new Comparison(run, "bytes/read");
        for (Subject subject : SUBJECTS) {
            LargeObjects objects = new LargeObjects(testbed, subject, delay);
            latency.add(
                    "latency, " + subject.label(),
                    () -> objects.readMicros(sizes.turn().dividedBy(2)));
            traffic.add("bytes, " + subject.label(), () -> objects.bytesPerRead(sizes.rounds() * CYCLES_PER_ROUND));
        }
        // Bytes first: all subjects are then at the same point in the same sequence of commands.
        reportSavings(run, "bytes", traffic.measure(0, 1));
        reportSavings(run, "latency", sizes.measure(latency));
    }

    private static void reportSavings(CaseRun run, String what, Comparison.Medians medians) {
        for (Subject subject : SUBJECTS.subList(1, SUBJECTS.size())) {
            double ratio = medians.ratio(what + ", " + subject.label(), what + ", " + OFF.label());
            run.report(what + " saved, " + subject.label(), 100 * (1 - ratio), "%");
        }
    }

    private double readMicros(Duration turn) throws InterruptedException {
        return cluster.load().idleLatencyMicros(this::next, DocumentService.Checksum.class::isInstance, turn);
    }

    private double bytesPerRead(int cycles) {
        long before = cluster.bytesBetweenPartitions();
        for (int i = 0; i < cycles * CYCLE; i++) {
            cluster.client().call(next());
        }
        return (cluster.bytesBetweenPartitions() - before) / (cycles * (CYCLE - 1.0));
    }

    private Command<?> next() {
        return commands++ % CYCLE == 0
                ? new DocumentService.Edit(key(random.nextInt(2)), random.nextInt(DocumentService.BYTES))
                : new DocumentService.Checksum(key(0), key(1));
    }

    private String key(int partition) {
        return Testbed.key(partition, random.nextInt(DOCUMENTS));
    }
}
