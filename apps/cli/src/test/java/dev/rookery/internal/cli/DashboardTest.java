package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rookery.BackgroundLoad;
import dev.rookery.Client;
import dev.rookery.Node;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.internal.netty.LoopbackNodes;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real Prometheus scrapes real servers, and answers each query of the dashboard with numbers. */
class DashboardTest {
    private static final Path DASHBOARD = Path.of("../../deploy/dashboard.json");

    @Test
    void everyQueryHasAnAnswer(@TempDir Path directory) throws IOException {
        assumeTrue(
                Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                        .anyMatch(place -> Files.isExecutable(Path.of(place, "prometheus"))),
                "prometheus is not on the PATH");
        List<String> queries = CliCall.parse(Files.readString(DASHBOARD)).findValuesAsText("expr");
        assertThat(queries).isNotEmpty();
        List<Integer> ports = LoopbackNodes.nodes(3, 1).stream().map(Node::port).toList();
        Path settings = Files.writeString(directory.resolve("prometheus.yaml"), """
                global: {scrape_interval: 1s}
                rule_files: ["%s"]
                scrape_configs:
                  - {job_name: rookery, static_configs: [{targets: ["127.0.0.1:%d", "127.0.0.1:%d"]}]}
                """.formatted(
                        DASHBOARD.resolveSibling("alerts.yaml").toRealPath(), ports.get(0), ports.get(1)));
        String address = "127.0.0.1:" + ports.get(2);

        try (Servers servers = new Servers(directory, 2, 1)) {
            servers.run(
                    "prometheus",
                    List.of(
                            "prometheus",
                            "--config.file=" + settings,
                            "--storage.tsdb.path=" + directory.resolve("tsdb"),
                            "--web.listen-address=" + address));
            for (Node node : servers.config().nodes()) {
                servers.rookery(
                        node.name(),
                        "server",
                        "--config",
                        servers.file.toString(),
                        "--node",
                        node.name(),
                        "--metrics-port",
                        ports.get(node.partition()).toString());
            }
            servers.awaitAgreement();
            Random random = new Random(1);
            try (Client client = Client.connect(servers.config());
                    BackgroundLoad load = new BackgroundLoad(
                            1, thread -> () -> client.call(new KeyValueStore.Swap("hot", "key" + random.nextInt(8))))) {
                load.awaitSteps(1);
                for (String query : queries) {
                    await().atMost(Servers.PATIENCE)
                            .pollDelay(Duration.ZERO)
                            .pollInterval(Duration.ofMillis(500))
                            .ignoreExceptionsInstanceOf(IOException.class)
                            .untilAsserted(() -> assertThat(answers(address, query))
                                    .as(query)
                                    .anyMatch(Double::isFinite));
                }
            }
        }
    }

    /** Fills in the variables as Grafana would. */
    private static List<Double> answers(String address, String query) throws IOException {
        String filled = query.replace("$cluster", ".*").replace("$__rate_interval", "1m");
        URI uri = URI.create("http://" + address + "/api/v1/query?query=" + URLEncoder.encode(filled, UTF_8));
        try (InputStream body = uri.toURL().openStream()) {
            JsonNode result =
                    CliCall.parse(new String(body.readAllBytes(), UTF_8)).at("/data/result");
            return result.valueStream()
                    .map(series -> series.at("/value/1").asDouble(Double.NaN))
                    .toList();
        }
    }
}
