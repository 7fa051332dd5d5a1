package dev.rookery;

import static dev.rookery.Clusters.eventually;
import static dev.rookery.Clusters.patiently;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.internal.admin.StatusProbe;
import dev.rookery.internal.consensus.FreePorts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node that cannot join says why in its status, for as long as the cause lasts. */
@Execution(CONCURRENT)
class JoinProblemsTest {
    @TempDir
    Path data;

    @ParameterizedTest
    @ValueSource(strings = {"raft", "bft-smart"})
    void aFounderNamesTheNodeThatIsDownAndALoneMemberItsMissingMajority(String engine) {
        try (DurableCluster cluster = cluster(engine)) {
            ClusterConfig config = cluster.config();
            cluster.start("p0r0");
            cluster.start("p0r1");
            String down =
                    "cannot reach p0r2 at 127.0.0.1:" + config.node("p0r2").port() + " (Connection refused)";

            awaitProblem(config, "p0r0", "first start needs all", down);
            cluster.start("p0r2");
            cluster.awaitReady();
            assertThat(cluster.status("p0r0").problem()).isNull();

            cluster.stop("p0r1", "p0r2");
            awaitProblem(config, "p0r0", "no majority, which takes 2 of the 3", "cannot reach p0r1", down);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"raft", "bft-smart"})
    void bothEndsReportAnEnginePortThatBelongsToSomethingElse(String engine) throws IOException {
        try (DurableCluster cluster = cluster(engine).startAll()) {
            ClusterConfig config = cluster.config();
            Node usual = config.node("p0r0");
            Node moved = new Node(0, 0, usual.host(), usual.port(), FreePorts.reserve());
            cluster.stop("p0r0");
            // With a current log it could win an election, and followers do not call their leader's engine port.
            try (Client client = cluster.client().connect()) {
                client.call(new Counters.Add("a", 1));
            }
            cluster.list(moved);
            try (ServerSocket web = new ServerSocket(usual.enginePort(), 50, InetAddress.getLoopbackAddress())) {
                new Thread(() -> answerAsAWebServer(web)).start();
                cluster.start("p0r0");

                awaitProblem(config, "p0r0", "engine", "127.0.0.1:" + moved.enginePort());
                patiently()
                        .untilAsserted(() -> assertThat(problems(config, "p0r1", "p0r2"))
                                .contains("p0r0 is up", "127.0.0.1:" + usual.enginePort())
                                .containsPattern("is not that replica's engine|not Rookery's protocol"));
            }

            cluster.stop("p0r0");
            cluster.list(usual);
            cluster.start("p0r0");
            cluster.awaitReady();
            eventually(() -> problems(config, "p0r0", "p0r1", "p0r2").isEmpty());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"raft", "bft-smart"})
    void aNodeWithOtherSettingsOrAnotherEngineStaysUpAndSaysSo(String engine) throws IOException {
        try (DurableCluster cluster = cluster(engine).startAll()) {
            ClusterConfig config = cluster.config();
            cluster.stop("p0r1", "p0r2");
            ClusterConfig.Builder empty = config.toBuilder().dataDirectory(data.resolve("empty"));
            ClusterConfig longer = empty.sessionLifetime(Duration.ofHours(1)).build();
            ClusterConfig other = empty.sessionLifetime(config.sessionLifetime())
                    .engine(engine.equals("raft") ? "bft-smart" : "raft")
                    .build();

            try (Server first = Server.start(longer, "p0r1", new Counters());
                    Server second = Server.start(other, "p0r2", new Counters())) {
                awaitProblem(config, "p0r1", "p0r0 has other settings", "60000 ms", "3600000 ms");
                awaitProblem(config, "p0r2", "p0r0 has another engine than " + other.engine());
            }
        }
    }

    @Test
    void aNewNodeAsksForMemberAddUntilItIsAdded() {
        try (DurableCluster cluster = cluster("raft").startAll()) {
            Node added = new Node(0, 3, "127.0.0.1", FreePorts.reserve(), FreePorts.reserve());
            cluster.list(added);
            cluster.start("p0r3");

            awaitProblem(cluster.config(), "p0r3", "rookery member add p0r3", ":" + added.enginePort());
            cluster.admin().add(added);

            assertThat(cluster.status("p0r3").problem()).isNull();
        }
    }

    private DurableCluster cluster(String engine) {
        return new DurableCluster(
                DurableCluster.settings(data, 1, 3).engine(engine).build(), node -> new Counters());
    }

    private static void awaitProblem(ClusterConfig config, String node, String... words) {
        patiently()
                .pollInterval(Duration.ofMillis(200))
                .untilAsserted(() -> assertThat(problems(config, node)).contains(words));
    }

    private static String problems(ClusterConfig config, String... nodes) {
        return StatusProbe.ask(config, false).stream()
                .filter(node -> node.up() && List.of(nodes).contains(node.name()))
                .map(node -> Objects.requireNonNullElse(node.problem(), ""))
                .collect(Collectors.joining());
    }

    /** It reads until the caller hangs up, since closing earlier would reset the connection and lose the answer. */
    private static void answerAsAWebServer(ServerSocket server) {
        byte[] answer = "HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: 0\r\n\r\n".getBytes(US_ASCII);
        while (!server.isClosed()) {
            try (Socket caller = server.accept()) {
                caller.getOutputStream().write(answer);
                caller.getInputStream().readAllBytes();
            } catch (IOException hungUp) {
                // The next caller gets the same.
            }
        }
    }
}
