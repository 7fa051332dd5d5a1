package dev.rookery.faults;

import dev.rookery.Client;
import dev.rookery.PlacementKind;
import dev.rookery.partitioning.History;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * One run on one cluster: a series of faults under load, and then the checks. The seed decides everything except the
 * timing.
 */
final class FaultTrial {
    private static final int PARTITIONS = 2;

    final FaultyCluster cluster;
    final ClientTraffic traffic;
    final Random random;
    private final long startNanos = System.nanoTime();
    private int partition;

    FaultTrial(FaultyCluster cluster, ClientTraffic traffic, Random random) {
        this.cluster = cluster;
        this.traffic = traffic;
        this.random = random;
    }

    /** It tells standard output what it does. The servers' logs and data are in the directory. */
    static void run(Path directory, String engine, boolean keysMove, List<Fault> faults, Random random)
            throws Exception {
        Map<String, String> settings = new TreeMap<>(Map.of(
                "engine", engine,
                "scheduler", anyOf(List.of("auto", "sequential", "early", "late", "hybrid", "balanced"), random),
                "ordering", anyOf(List.of("timestamps", "timestamps", "rounds"), random),
                "settling", anyOf(List.of("delayed-reply", "delayed-execution"), random),
                "caching", anyOf(List.of("off", "conservative", "speculative"), random)));
        if (random.nextInt(3) == 0) {
            settings.putAll(Map.of("execution", "borrow", "caching", "off"));
        }
        if (keysMove) {
            // Each plan of Registers sends its keys anywhere.
            settings.putAll(Map.of("placement", "dynamic", "plan-every", "500ms"));
        }
        System.out.println(faults.size() + " faults in " + directory + " with " + settings);
        try (FaultyCluster cluster = new FaultyCluster(directory, PARTITIONS, settings)) {
            if (faults.stream().anyMatch(Fault::needsInterposer)) {
                cluster.interpose();
            }
            cluster.start(cluster.names());
            cluster.awaitReady();
            History history;
            try (ClientTraffic traffic = new ClientTraffic(cluster, random)) {
                history = traffic.history;
                new FaultTrial(cluster, traffic, random).undergo(faults);
            }
            try (Client client = cluster.client().connect()) {
                history.readEverything(client);
            }
            history.assertLinearizable();
            cluster.awaitAgreement();
            System.out.println("Passed: " + faults.size() + " faults on " + engine + ", " + history.size() + " calls, "
                    + cluster.epoch() + " steps");
        }
    }

    /** The one that the present fault strikes. */
    int partition() {
        return partition;
    }

    String leader() {
        return noted(cluster.leader(partition));
    }

    String follower() {
        return noted(anyOf(cluster.followers(partition)));
    }

    String anyNode() {
        return noted(anyOf(cluster.names(partition)));
    }

    <T> T anyOf(List<T> choices) {
        return anyOf(choices, random);
    }

    /** Lets a fault last, for less or for more than the leader timeout. */
    void linger() throws InterruptedException {
        Thread.sleep(random.nextInt((int) cluster.config().leaderTimeout().toMillis() * 3 / 2));
    }

    void note(String text) {
        System.out.printf("%6.1f s  %s%n", (System.nanoTime() - startNanos) / 1e9, text);
    }

    static <T> T anyOf(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    void undergo(List<Fault> faults) throws Exception {
        try {
            traffic.awaitProgress();
            for (Fault fault : faults) {
                partition = random.nextInt(PARTITIONS);
                note(fault + " in partition " + partition);
                traffic.rush();
                fault.strike(this);
                cluster.awaitReady();
                traffic.awaitProgress();
                if (cluster.config().placement() == PlacementKind.DYNAMIC) {
                    long epoch = cluster.epoch();
                    cluster.await("keys to move again", () -> cluster.epoch() > epoch);
                }
            }
        } catch (Exception | AssertionError e) {
            cluster.status().forEach(node -> note(node.toString()));
            throw e;
        }
    }

    /** The fault strikes next. */
    private String noted(String node) {
        note("on " + node);
        traffic.rush();
        return node;
    }
}
