package dev.rookery;

import static dev.rookery.Clusters.PATIENCE;
import static dev.rookery.Clusters.eventually;
import static dev.rookery.Clusters.failureOf;
import static dev.rookery.Clusters.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.rookery.Counters.Add;
import dev.rookery.Counters.AddAtGate;
import dev.rookery.Counters.Get;
import dev.rookery.internal.netty.LoopbackNodes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Starting and closing, also when either goes wrong. */
class LifecycleTest {
    @Test
    void clustersThatCloseUnderLoadLeaveNoThreadsDescriptorsPortsOrOpenCalls() throws IOException {
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        // The first round opens the jars, which stay open.
        startAndCloseUnderLoad();
        long descriptors = openDescriptors();

        for (int round = 0; round < 5; round++) {
            startAndCloseUnderLoad();
        }

        patiently()
                .pollInSameThread()
                .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                        .filteredOn(thread -> !thread.getName().startsWith("junit"))
                        .isSubsetOf(threads));
        assertThat(openDescriptors()).isLessThanOrEqualTo(descriptors);
    }

    @Test
    void closingStopsAHandlerThatBlocksAndItsCallMayHaveRun() {
        Gate gate = new Gate().shut();
        CompletableFuture<Long> call;
        try (LocalCluster cluster = Clusters.of(() -> new Counters(gate)).start();
                Client client = Clusters.patientClient(cluster)) {
            call = client.submit(new AddAtGate("a"));
            eventually(() -> gate.arrivals() == 3);
            cluster.close();
        }
        assertThat(failureOf(call)).isInstanceOf(OutcomeUnknownException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPortInUseIsNamedAndTheOtherIsGivenBack(boolean enginePort) throws IOException {
        ClusterConfig config = configOf(1);
        Node node = config.node("p0r0");
        int taken = enginePort ? node.enginePort() : node.port();

        try (ServerSocket squatter = bind(taken)) {
            assertThatThrownBy(() -> Server.start(config, "p0r0", new Counters()))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContainingAll("p0r0", ":" + taken, "free the port");
        }

        Server server = Server.start(config, "p0r0", new Counters());
        try (server;
                Client client = Client.builder(config).timeout(PATIENCE).connect()) {
            assertThat(client.call(new Add("a", 1))).isEqualTo(1);
        }
        assertThat(server.stopped()).isCompleted();
    }

    @Test
    void anUnknownNodeOrEngineIsRefusedWithTheChoices() {
        ClusterConfig config = configOf(3);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Server.start(config, "p0r3", new Counters()))
                .withMessageContainingAll("\"p0r3\"", "p0r0, p0r1, p0r2");
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> Server.start(config.toBuilder().engine("steam").build(), "p0r0", new Counters()))
                .withMessageContainingAll("\"steam\"", "bft-smart");
    }

    @Test
    void aServerThatIsGivenNeitherAnEngineNorADirectoryNamesBothWaysOut() {
        ClusterConfig neither =
                ClusterConfig.builder().nodes(LoopbackNodes.nodes(1, 1)).build();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Server.start(neither, "p0r0", new Counters()))
                .withMessageContainingAll("dataDirectory", "bft-smart", "memory only");
    }

    @Test
    void aClientNeedsNeitherAnEngineNorADirectory() {
        try (LocalCluster cluster = Clusters.of(Counters::new).replicas(1).start();
                Client client = Client.builder(ClusterConfig.builder()
                                .name(cluster.config().name())
                                .nodes(cluster.config().nodes())
                                .build())
                        .timeout(PATIENCE)
                        .connect()) {
            assertThat(cluster.config().engine()).isEqualTo("bft-smart");
            assertThat(client.call(new Add("a", 1))).isEqualTo(1);
        }
    }

    @Test
    void aReplicaWithOtherSettingsIsKeptOutUntilTheyMatch() {
        try (LocalCluster cluster = Clusters.of(Counters::new).start();
                Client client = Clusters.patientClient(cluster)) {
            ClusterConfig odd = cluster.config().toBuilder()
                    .sessionLifetime(Duration.ofHours(1))
                    .build();
            cluster.crash("p0r2");

            try (Server stranger = Server.start(odd, "p0r2", new Counters())) {
                assertThat(client.call(new Add("a", 1))).isEqualTo(1);
                // A replica names the reason only once it has tried to join for a while.
                NodeStatus status = patiently()
                        .until(
                                () -> cluster.status().nodes().get(2),
                                it -> it.ready() || String.valueOf(it.problem()).contains("has other settings"));
                assertThat(status).matches(it -> it.up() && !it.ready() && it.position() == 0);
            }

            cluster.restart("p0r2");
            Clusters.awaitAgreement(cluster);
        }
    }

    private static void startAndCloseUnderLoad() throws IOException {
        List<CompletableFuture<Long>> calls = new ArrayList<>();
        ClusterConfig config;
        try (LocalCluster cluster = Clusters.of(Counters::new).start();
                Client client = Clusters.patientClient(cluster)) {
            config = cluster.config();
            client.call(new Get("a"));
            cluster.restart(Clusters.followers(cluster, 0).get(0));
            Stream.generate(() -> client.submit(new Add("a", 1))).limit(2000).forEach(calls::add);
            cluster.close();
            calls.add(client.submit(new Get("a")));
        }
        assertThat(CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new)))
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(RookeryException.class);
        for (Node node : config.nodes()) {
            bind(node.port()).close();
            bind(node.enginePort()).close();
        }
    }

    private static ClusterConfig configOf(int replicas) {
        return ClusterConfig.builder()
                .engine("bft-smart")
                .nodes(LoopbackNodes.nodes(1, replicas))
                .build();
    }

    private static ServerSocket bind(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }

    /** Zero where the system does not tell. */
    private static long openDescriptors() {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getOpenFileDescriptorCount()
                : 0;
    }
}
