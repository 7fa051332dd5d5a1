package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.apps.App;
import dev.rookery.internal.plugins.Engines;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OneServerTest {
    private static final Path DEPLOY = Path.of("../../deploy");

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPortInUseEndsTheServerWithASentenceThatNamesIt(boolean enginesPort) throws Exception {
        try (Servers servers = new Servers(directory, 1, 3)) {
            Node node = servers.config().node("p0r0");
            int port = enginesPort ? node.enginePort() : node.port();
            try (ServerSocket taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                assertThat(servers.start("p0r0").waitFor()).isEqualTo(1);
            }
            assertThat(servers.log("p0r0")).doesNotContain("\tat ");
            assertThat(servers.log("p0r0").lines()).last().asString().contains(":" + port, "in use");
        }
    }

    @Test
    void aClusterThatIsDownFailsStatusAndKv() throws IOException {
        Servers servers = new Servers(directory, 1, 3);
        CliCall status = servers.status();
        status.assertFailed(1, "start p0r0, p0r1, p0r2");
        assertThat(status.json().findValuesAsText("up")).containsExactly("false", "false", "false");

        CliCall put = rookery("kv", "--config", servers.file, "--timeout", "200ms", "--json", "put", "k", "v");
        put.assertFailed(1, "artition 0");
        assertThat(put.out()).contains("\"ok\":false", "\"mayHaveRun\":false");
    }

    @Test
    void theSystemdUnitsCommandServesAndEndsAsTheUnitExpects() throws Exception {
        List<String> unit = Files.readAllLines(DEPLOY.resolve("rookery@.service"));
        try (Servers servers = new Servers(directory, 1, 1)) {
            Map<String, String> here = Map.of("/etc/rookery/cluster.yaml", servers.file.toString(), "%i", "p0r0");
            String[] arguments = Arrays.stream(setting(unit, "ExecStart").split(" "))
                    .skip(1)
                    .filter(word -> !word.equals("$OPTIONS"))
                    .map(word -> here.getOrDefault(word, word))
                    .toArray(String[]::new);
            assertThat(arguments).containsAll(here.values());

            Process server = servers.rookery("unit", arguments);
            servers.awaitAgreement();
            await().atMost(Servers.PATIENCE)
                    .untilAsserted(() -> assertThat(servers.log("unit").lines().limit(2))
                            .as("its first log lines")
                            .anyMatch(
                                    line -> line.contains(Engines.named("raft").guarantees())));
            server.destroy();
            assertThat(server.waitFor()).asString().isEqualTo(setting(unit, "SuccessExitStatus"));

            Files.writeString(servers.file, "version: 0");
            assertThat(servers.rookery("unit", arguments).waitFor())
                    .asString()
                    .isEqualTo(setting(unit, "RestartPreventExitStatus"));
        }
    }

    @Test
    void theSettingsForComposeLoadAndNameThreeHosts() {
        ClusterConfig config = ClusterConfig.load(DEPLOY.resolve("compose/cluster.yaml"));
        assertThat(config.nodes(0)).extracting(Node::host).hasSize(3).doesNotHaveDuplicates();
        assertThat(config.app().flatMap(App::named)).isPresent();
    }

    private static String setting(List<String> unit, String key) {
        return unit.stream()
                .filter(line -> line.startsWith(key + "="))
                .findFirst()
                .orElseThrow()
                .substring(key.length() + 1);
    }
}
