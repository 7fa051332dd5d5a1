package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.volery.Volery;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VoleryTest {
    private static final Pattern LISTENS = Pattern.compile("Volery listens on 127.0.0.1:(\\d+)\\.");

    @TempDir
    Path directory;

    @Test
    void aGatewayRunsAloneAndInsideAServer() throws Exception {
        try (Servers servers = new Servers(directory, 1, 1, "static", "--tls")) {
            servers.set("app", "volery");
            // The one inside must do with its node's certificate.
            Files.move(directory.resolve("tls/client.pem"), directory.resolve("tls/east.pem"));
            Path east = Files.writeString(
                    directory.resolve("east.yaml"), Files.readString(servers.file) + "identity: east\n");
            Node free = LoopbackNodes.nodes(0, 1, 1).get(0);
            servers.rookery(
                    "alone", "volery", "--config", east.toString(), "--port", "0", "--metrics-port", "" + free.port());
            servers.rookery(
                    "inside",
                    "server",
                    "--config",
                    servers.file.toString(),
                    "--node",
                    "p0r0",
                    "--volery-port",
                    "0",
                    "--metrics-port",
                    "" + free.enginePort());

            int alone = portOf(servers, "alone");
            int inside = portOf(servers, "inside");
            await().atMost(Servers.PATIENCE).ignoreExceptions().untilAsserted(() -> {
                assertThat(word(alone, "srvr") + word(inside, "srvr"))
                        .contains("Mode: leader\nNode count: 4", "Mode: follower\nNode count: 4");
                assertThat(get(free.port(), "/ready") + get(free.enginePort(), "/volery/ready"))
                        .isEqualTo("ready\nready\n");
                assertThat(List.of(get(free.port(), "/metrics"), get(free.enginePort(), "/metrics")))
                        .allMatch(text -> text.contains("rookery_volery_calls_seconds_count{"));
            });
        }
    }

    @Test
    void oneCommandStartsAVoleryThatOutlivesAKill() throws Exception {
        Path home = directory.resolve("zk");
        try (Servers servers = new Servers(directory, 1, 2)) {
            servers.set("app", "volery");
            CliCall.rookery("volery", "start", directory).assertFailed(2, "has 2 nodes");
            CliCall.rookery("volery").assertFailed(2, "--config");

            // The first start writes the settings. It gets no further here, so that they can be given free ports.
            try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                assertThat(CliCall.rookery("volery", "start", home, "--port", taken.getLocalPort())
                                .err())
                        .contains("Wrote", "choose another port");
            }
            Path file = home.resolve("cluster.yaml");
            Files.writeString(
                    file,
                    Servers.withAddress(
                            Files.readString(file), LoopbackNodes.nodes(1, 1).get(0)));

            for (String expected : List.of("/item0000000000", "/item0000000001")) {
                // Starting a process of the same name kills the last one.
                servers.rookery("zk", "volery", "start", home.toString(), "--port", "0");
                try (ZooKeeper zk = new ZooKeeper("127.0.0.1:" + portOf(servers, "zk"), 40_000, event -> {})) {
                    assertThat(zk.create("/item", null, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_SEQUENTIAL))
                            .isEqualTo(expected);
                }
            }
        }
    }

    @Test
    void initLeavesRoomForTheLargestRequest() {
        assertThat(CliCall.rookery("init", directory, "--app", "volery").out()).contains("rookery volery --config");
        assertThat(ClusterConfig.load(directory.resolve("cluster.yaml")).maxCommandBytes())
                .isEqualTo(Volery.MAX_COMMAND_BYTES);
    }

    @Test
    void aGatewaySaysWhyItCannotStart() throws Exception {
        try (Servers servers = new Servers(directory, 1, 1);
                ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Object[] call = {"volery", "--config", servers.file, "--port", taken.getLocalPort()};
            assertThat(CliCall.rookery(call))
                    .returns(2, CliCall::status)
                    .extracting(CliCall::err)
                    .asString()
                    .contains("runs kv");

            servers.set("app", "volery");
            assertThat(CliCall.rookery(call))
                    .returns(1, CliCall::status)
                    .extracting(CliCall::err)
                    .asString()
                    .contains("choose another port");
        }
    }

    private static int portOf(Servers servers, String name) {
        Matcher listens =
                await().atMost(Servers.PATIENCE).until(() -> LISTENS.matcher(servers.log(name)), Matcher::find);
        return Integer.parseInt(listens.group(1));
    }

    private static String word(int port, String word) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.getOutputStream().write(word.getBytes(US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), US_ASCII);
        }
    }

    private static String get(int port, String path) throws IOException {
        try (InputStream body =
                URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
            return new String(body.readAllBytes(), US_ASCII);
        }
    }
}
