package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Admin;
import dev.rookery.NodeStatus;
import dev.rookery.internal.cli.CliCall;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * Takes server processes under load through releases as the manual says: each node in turn gets SIGTERM, starts with the
 * new classes, and is waited for until it is ready. The seed picks the settings, and the order of the nodes.
 */
final class ReleaseTrial {
    private final FaultyCluster cluster;
    private final BankTraffic traffic;
    private final Random random;

    /** The longest call, in milliseconds, at each event of that kind. */
    private final List<Long> changesOfLeader = new ArrayList<>();

    private final List<Long> switches = new ArrayList<>();
    private final List<Long> otherRestarts = new ArrayList<>();

    private ReleaseTrial(FaultyCluster cluster, BankTraffic traffic, Random random) {
        this.cluster = cluster;
        this.traffic = traffic;
        this.random = random;
    }

    /**
     * Tells standard output how long clients waited.
     *
     * @param releases the first starts the cluster, and the last must have {@link BankRelease#NEW_COMMAND}'s command
     */
    static void run(Path directory, int partitions, List<BankRelease> releases, Random random) throws IOException {
        Map<String, String> settings = new TreeMap<>(Map.of(
                "app", BankRelease.CLASS_NAME,
                "scheduler", FaultTrial.anyOf(List.of("auto", "early", "late", "hybrid"), random),
                "execution", FaultTrial.anyOf(List.of("exchange", "borrow"), random),
                "snapshot-after", FaultTrial.anyOf(List.of("256KiB", "64MiB"), random)));
        System.out.println("Releases in " + directory + " with " + settings);
        List<Path> classes = new ArrayList<>();
        for (BankRelease release : releases) {
            classes.add(release.compile(directory));
        }
        try (FaultyCluster cluster = new FaultyCluster(directory, partitions, settings)) {
            for (String node : cluster.names()) {
                cluster.start(node, "--classpath", classes.get(0).toString());
            }
            cluster.awaitReady();
            try (BankTraffic traffic = new BankTraffic(cluster.config())) {
                new ReleaseTrial(cluster, traffic, random).undergo(releases, classes);
                System.out.println("Passed: " + traffic.calls() + " calls");
            } catch (RuntimeException | AssertionError e) {
                cluster.status().forEach(System.out::println);
                throw e;
            }
            cluster.awaitAgreement();
        }
    }

    private void undergo(List<BankRelease> releases, List<Path> classes) throws IOException {
        Map<BankRelease, String> builds = new HashMap<>(Map.of(releases.get(0), onlyBuild()));
        List<Long> fees = new ArrayList<>(List.of(releases.get(0).fee));
        traffic.awaitProgress();
        for (int index = 1; index < releases.size(); index++) {
            BankRelease release = releases.get(index);
            changeLeaders();
            rollOut(classes.get(index));
            System.out.printf(
                    "The longest calls up to %s:%n  at a change of leader: %s%n  at a switch:           %s%n"
                            + "  at another restart:    %s%n",
                    release, describe(changesOfLeader), describe(switches), describe(otherRestarts));
            String build = onlyBuild();
            assertThat(builds.computeIfAbsent(release, first -> build)).isEqualTo(build);
            assertThat(builds.values()).doesNotHaveDuplicates();
            if (release.fee != fees.get(fees.size() - 1)) {
                fees.add(release.fee);
            }
        }
        traffic.audit(fees);
    }

    private static String describe(List<Long> millis) {
        if (millis.isEmpty()) {
            return "none";
        }
        List<Long> sorted = millis.stream().sorted().toList();
        long median = (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
        return "median %5d ms, of %s".formatted(median, millis);
    }

    private void changeLeaders() {
        for (int partition = 0; partition < cluster.config().partitionBound(); partition++) {
            String follower = FaultTrial.anyOf(cluster.followers(partition), random);
            takePauseMillis();
            Admin.of(cluster.config()).transferLeadership(cluster.config().node(follower));
            changesOfLeader.add(takePauseMillis());
        }
    }

    private void rollOut(Path classes) throws IOException {
        List<String> order = new ArrayList<>(cluster.names());
        Collections.shuffle(order, random);

        for (String node : order) {
            String before = cluster.status(node).activeBuild();
            cluster.terminate(List.of(node));
            long stopMillis = takePauseMillis();
            cluster.start(node, "--classpath", classes.toString());
            cluster.await(node + " to be ready", () -> cluster.status(node).ready());
            boolean switched = !before.equals(cluster.status(node).activeBuild());
            long startMillis = takePauseMillis();
            if (switched) {
                switches.add(startMillis);
            }
            otherRestarts.add(switched ? stopMillis : Math.max(stopMillis, startMillis));
            if (node.equals(order.get(0))) {
                assertShownAsStandby(node);
            }
        }
    }

    private void assertShownAsStandby(String node) {
        NodeStatus status = cluster.status(node);
        cluster.await(node + " to be shown as a standby", () -> {
            String table =
                    CliCall.rookery("status", "--config", cluster.servers.file).out();
            return table.lines().anyMatch(line -> line.matches(node + " +standby +\\d+ +" + status.build() + " .*"))
                    && table.lines().anyMatch(line -> line.matches(status.partition() + " .* " + status.activeBuild()));
        });
        takePauseMillis();
    }

    private long takePauseMillis() {
        traffic.awaitProgress();
        return traffic.takeLongestCall().toMillis();
    }

    /** The build that all nodes have, and that is active everywhere. */
    private String onlyBuild() {
        cluster.await(
                "one active build",
                () -> cluster.status().stream()
                        .allMatch(node -> node.ready() && node.build().equals(node.activeBuild())));
        List<NodeStatus> nodes = cluster.status();
        assertThat(nodes)
                .extracting(NodeStatus::build)
                .containsOnly(nodes.get(0).build());
        return nodes.get(0).build();
    }
}
