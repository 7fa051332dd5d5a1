package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.ClusterConfig;
import dev.rookery.volery.Volery;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
            servers.rookery("alone", "volery", "--config", east.toString(), "--port", "0");
            servers.rookery(
                    "inside", "server", "--config", servers.file.toString(), "--node", "p0r0", "--volery-port", "0");

            for (String name : List.of("alone", "inside")) {
                Matcher listens =
                        await().atMost(Servers.PATIENCE).until(() -> LISTENS.matcher(servers.log(name)), Matcher::find);
                try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(listens.group(1)))) {
                    socket.getOutputStream().write("srvr".getBytes(US_ASCII));
                    assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII))
                            .contains("Node count: 4");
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
}
