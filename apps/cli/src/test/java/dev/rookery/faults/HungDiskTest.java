package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.partitioning.Registers;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class HungDiskTest {
    private static final String PROBLEM = "Its disk has not answered";
    private static final Registers.Raise RAISE = new Registers.Raise(List.of("0a"));

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path directory;

    private final HttpClient http = HttpClient.newHttpClient();
    private final Map<String, Integer> metricsPorts = new HashMap<>();

    @Test
    void theOthersServeWhileADiskHangsAndItsNodeSaysSoAndRejoinsOrStops() throws Exception {
        try (FaultyCluster cluster = new FaultyCluster(directory, 1, Map.of("leader-timeout", "1s"));
                Client client = cluster.client().connect()) {
            cluster.interpose();
            for (String node : cluster.names()) {
                metricsPorts.put(node, LoopbackNodes.nodes(1, 1).get(0).port());
                cluster.start(node, "--metrics-port", metricsPorts.get(node).toString());
            }
            cluster.awaitReady();
            assertThat(client.call(RAISE)).containsExactly(0L);

            String leader = cluster.leader(0);
            cluster.interposer().setDiskHangs(leader, true);
            assertThat(client.call(RAISE)).containsExactly(1L);
            cluster.awaitProblem(leader, PROBLEM);
            assertThat(cluster.leader(0)).isNotEqualTo(leader);
            assertThat(get(leader, "/ready")).startsWith("503").contains(PROBLEM);
            assertThat(get(leader, "/live")).contains(PROBLEM);

            cluster.interposer().setDiskHangs(leader, false);
            cluster.awaitReady();
            assertThat(get(leader, "/ready")).startsWith("200").doesNotContain(PROBLEM);

            // From here on the majority needs the former leader.
            String follower = cluster.followers(0).stream()
                    .filter(node -> !node.equals(leader))
                    .findFirst()
                    .orElseThrow();
            cluster.interposer().setDiskHangs(follower, true);
            assertThat(client.call(RAISE)).containsExactly(2L);
            cluster.awaitProblem(follower, PROBLEM);
            assertThat(askForSnapshot(cluster, follower)).isEqualTo(new Frame.Refused("its disk does not answer"));
            cluster.terminate(List.of(follower));
            assertThat(cluster.servers.log(follower)).contains("stops without a snapshot");
            assertThat(client.call(RAISE)).containsExactly(3L);
        }
    }

    private static Frame askForSnapshot(FaultyCluster cluster, String node) {
        CompletableFuture<Frame> answer = new CompletableFuture<>();
        ClusterConfig config = cluster.config();
        try (NettyLoop loop = new NettyLoop("peer", true, null, answer::completeExceptionally)) {
            loop.execute(() ->
                    OneShotRpc.ask(loop, config, config.node(node), new AdminFrame.AskSnapshot(0), answer::complete));
            return answer.join();
        }
    }

    private String get(String node, String path) throws IOException, InterruptedException {
        HttpResponse<String> response = http.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + metricsPorts.get(node) + path))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.body();
    }
}
