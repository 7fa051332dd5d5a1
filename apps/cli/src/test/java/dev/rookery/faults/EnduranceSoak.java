package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.BackgroundLoad;
import dev.rookery.Client;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.partitioning.History;
import dev.rookery.partitioning.Registers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * An hour, or {@code -Dminutes=N}, of faults and moves on {@code raft} with TLS, in which no server may grow. It runs only when
 * it is named, and needs Linux. Only the last replica of each group is killed, so that the others have the time to leak.
 */
@Timeout(value = 7, unit = TimeUnit.DAYS)
class EnduranceSoak {
    private static final List<Fault> SURVIVABLE = List.of(
            Fault.PAUSE_LEADER,
            Fault.PAUSE_FOLLOWER,
            Fault.PAUSE_ORACLE_LEADER,
            Fault.ISOLATE_LEADER,
            Fault.ISOLATE_FOLLOWER,
            Fault.SEPARATE_PARTITIONS,
            Fault.BREAK_HALF_THE_LINKS,
            Fault.TRANSFER_LEADERSHIP);
    private static final String MORTAL = "r2";
    private static final Duration ROUND = Duration.ofMinutes(1);
    private static final int CALLS_OF_A_VISIT = 100;

    /** Flat means that the last quarter's median is within a tenth, and the slack, of the second quarter's. */
    private enum Resource {
        HEAP_KIB(2048),
        THREADS(4),
        DESCRIPTORS(8),
        DISK_KIB(4096);

        final long slack;

        Resource(long slack) {
            this.slack = slack;
        }

        long of(FaultyCluster cluster, String node) throws IOException {
            String pid = Long.toString(cluster.pid(node));
            return switch (this) {
                case HEAP_KIB -> {
                    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd")
                            .toString();
                    String histogram = FaultyCluster.execute(jcmd, pid, "GC.class_histogram")
                            .strip();
                    yield Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) / 1024;
                }
                case THREADS -> Path.of("/proc", pid, "task").toFile().list().length;
                case DESCRIPTORS -> Path.of("/proc", pid, "fd").toFile().list().length;
                case DISK_KIB -> bytesIn(cluster.files(node).root().toFile()) / 1024;
            };
        }

        /** A file that goes meanwhile counts as empty. */
        private static long bytesIn(File file) {
            File[] children = file.listFiles();
            return children == null
                    ? file.length()
                    : Stream.of(children).mapToLong(Resource::bytesIn).sum();
        }
    }

    private record Series(String node, Resource resource, List<Long> samples) {
        long medianOfQuarter(int quarter) {
            List<Long> part = samples.subList((quarter - 1) * samples.size() / 4, quarter * samples.size() / 4);
            return part.stream().sorted().toList().get(part.size() / 2);
        }
    }

    @Test
    void heapThreadsDescriptorsAndDiskStayFlat(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory)
            throws Exception {
        Map<String, String> settings =
                Map.of("scheduler", "auto", "placement", "dynamic", "plan-every", "5s", "snapshot-after", "256KiB");
        long seed = Seeds.fresh(1).findFirst().orElseThrow();
        System.out.println("Seed " + seed + " in " + directory);
        try (FaultyCluster cluster = new FaultyCluster(directory, 2, settings, "--tls")) {
            cluster.start(cluster.names());
            cluster.awaitReady();
            List<Series> all = cluster.names().stream()
                    .filter(node -> !node.endsWith(MORTAL))
                    .flatMap(node ->
                            Stream.of(Resource.values()).map(resource -> new Series(node, resource, new ArrayList<>())))
                    .toList();
            History history = endure(cluster, new Random(seed), all);
            try (Client client = cluster.client().connect()) {
                history.readEverything(client);
            }
            cluster.awaitAgreement();
            System.out.println(history.size() + " calls checked, " + cluster.epoch() + " steps");
            assertFlat(all);
            history.assertLinearizable();
        }
    }

    /** Each round has two faults and a kill, and ends with a sample of each series. */
    private static History endure(FaultyCluster cluster, Random random, List<Series> all) throws Exception {
        List<String> mortals =
                cluster.names().stream().filter(node -> node.endsWith(MORTAL)).toList();
        Random visitors = new Random(random.nextLong());
        long endNanos = System.nanoTime() + TimeUnit.MINUTES.toNanos(Long.getLong("minutes", 60));
        try (ClientTraffic traffic = new ClientTraffic(cluster, random);
                BackgroundLoad visits = new BackgroundLoad(1, thread -> () -> visit(cluster, visitors))) {
            FaultTrial trial = new FaultTrial(cluster, traffic, random);
            for (int round = 1; System.nanoTime() < endNanos; round++) {
                long dueNanos = System.nanoTime() + ROUND.toNanos();
                trial.undergo(List.of(trial.anyOf(SURVIVABLE), trial.anyOf(SURVIVABLE)));
                String node = trial.anyOf(mortals);
                cluster.kill(node);
                traffic.awaitProgress();
                cluster.start(node);
                cluster.awaitReady();
                visits.awaitSteps(1);
                TimeUnit.NANOSECONDS.sleep(dueNanos - System.nanoTime());
                for (Series series : all) {
                    series.samples().add(series.resource().of(cluster, series.node()));
                }
                trial.note("round " + round + ": "
                        + all.stream()
                                .map(series ->
                                        series.samples().get(series.samples().size() - 1))
                                .toList());
            }
            return traffic.history;
        }
    }

    /** A client that comes, writes to pairs among 200 keys that the history leaves alone, and goes. */
    private static void visit(FaultyCluster cluster, Random random) {
        try (Client client = cluster.client().connect()) {
            client.load(Stream.generate(() -> new Registers.Raise(List.of(
                            "0v" + random.nextInt(100) + Registers.UNCOUNTED,
                            random.nextInt(2) + "w" + random.nextInt(50) + Registers.UNCOUNTED)))
                    .limit(CALLS_OF_A_VISIT));
        }
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(3));
    }

    private static void assertFlat(List<Series> all) {
        assertThat(all.get(0).samples()).as("the rounds").hasSizeGreaterThanOrEqualTo(4);
        SoftAssertions.assertSoftly(softly -> all.forEach(series -> {
            long early = series.medianOfQuarter(2);
            long late = series.medianOfQuarter(4);
            System.out.printf("%-5s %-12s %8d %8d%n", series.node(), series.resource(), early, late);
            softly.assertThat(late).as("%s", series).isLessThanOrEqualTo(early + early / 10 + series.resource().slack);
        }));
    }
}
