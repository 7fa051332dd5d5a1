package dev.rookery.volery;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -Drookery.seed=N} picks other calls, and {@code -Dvolery.steps=N} more. */
@Execution(ExecutionMode.CONCURRENT)
class DifferentialTest {
    private static final String SUPERUSER = "digest:" + RealZooKeeper.SUPER_DIGEST;
    private static final ZKClientConfig ANONYMOUS = new ZKClientConfig();

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void voleryAnswersAsZooKeeperDoes(int partitions, @TempDir Path directory) throws Exception {
        try (VoleryCluster volery = new VoleryCluster(partitions, 1)) {
            compare(
                    volery,
                    directory,
                    Long.getLong("rookery.seed", partitions),
                    Integer.getInteger("volery.steps", 100));
        }
    }

    /** Every client has a certificate, and two of three log in by SASL. */
    @Test
    void voleryAnswersAuthenticatedClientsAsZooKeeperDoes(@TempDir Path directory) throws Exception {
        try (VoleryCluster volery = new VoleryCluster(2, 1)) {
            compareAuthenticated(
                    volery, directory, Long.getLong("rookery.seed", 2), Integer.getInteger("volery.steps", 100));
        }
    }

    static void compare(VoleryCluster volery, Path directory, long seed, int steps) throws Exception {
        List<String> expected;
        try (RealZooKeeper real = new RealZooKeeper(directory)) {
            expected = RandomCalls.transcript(session -> connect(real.connectString(), ANONYMOUS), seed, steps);
        }
        String gateway = volery.gateway(builder -> builder.superuser(SUPERUSER)).connectString();
        assertAlike(RandomCalls.transcript(session -> connect(gateway, ANONYMOUS), seed, steps), expected, seed);
    }

    static void compareAuthenticated(VoleryCluster volery, Path directory, long seed, int steps) throws Exception {
        List<ZKClientConfig> logins = List.of(Logins.digest("ann", "ann's"), Logins.digest("bob", "bob's"), ANONYMOUS);
        List<String> expected;
        try (RealZooKeeper real = new RealZooKeeper(directory)) {
            RandomCalls.Clients clients = session -> {
                ZooKeeper client = connect(real.connectString(), logins.get(session % logins.size()));
                real.certify(client.getSessionId(), CertifiedClient.SUBJECT);
                return client;
            };
            expected = RandomCalls.transcript(clients, seed, steps);
        }
        assertThat(expected)
                .anyMatch(line -> line.contains("whoAmI") && line.contains("'sasl,") && line.contains("'x509,"));

        Path jaas = Logins.serverFile(directory);
        try (CertifiedClient certified = new CertifiedClient(directory)) {
            String gateway = certified.forwardTo(volery.gateway(builder ->
                    builder.superuser(SUPERUSER).sasl(jaas).tls(certified.pem).requireClientsOf(certified.pem)));
            assertAlike(
                    RandomCalls.transcript(
                            session -> connect(gateway, logins.get(session % logins.size())), seed, steps),
                    expected,
                    seed);
        }
    }

    /** Returns when the client has its session. */
    private static ZooKeeper connect(String connectString, ZKClientConfig login) throws Exception {
        ZooKeeper client = new ZooKeeper(connectString, 30_000, event -> {}, login);
        client.exists("/", false);
        return client;
    }

    private static void assertAlike(List<String> actual, List<String> expected, long seed) {
        assertThat(expected)
                .anyMatch(line -> line.contains("event NodeDeleted"))
                .anyMatch(line -> line.contains("multi null OK"));
        // A difference shifts the ranks of all zxids, so it is looked for without them first.
        assertSame(withoutZxids(actual), withoutZxids(expected), seed);
        assertSame(actual, expected, seed);
    }

    private static List<String> withoutZxids(List<String> lines) {
        return lines.stream().map(line -> line.replaceAll("#\\d+", "#")).toList();
    }

    private static void assertSame(List<String> actual, List<String> expected, long seed) {
        int first = Arrays.mismatch(actual.toArray(), expected.toArray());
        if (first >= 0) {
            assertThat(around(actual, first)).as("seed %d", seed).isEqualTo(around(expected, first));
        }
    }

    private static String around(List<String> lines, int index) {
        return String.join("\n", lines.subList(Math.max(0, index - 1), Math.min(lines.size(), index + 2)));
    }
}
