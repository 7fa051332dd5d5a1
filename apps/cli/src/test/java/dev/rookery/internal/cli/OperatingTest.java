package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rookery.Node;
import dev.rookery.internal.consensus.FreePorts;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator does to real processes: checks, scrapes, signals, watching, and hosts that move. */
class OperatingTest {
    @TempDir
    Path directory;

    @Test
    void aServerAnswersItsChecksAndScrapesAndHandsOverOnSigterm() throws Exception {
        try (Servers servers = new Servers(directory, 1, 2, "static", "--tls")) {
            // It also bounds each step of draining, which a busy machine must not cut short.
            servers.set("leader-timeout", "5s");
            int port = FreePorts.reserve();
            Process server = servers.rookery(
                    "p0r0", "server", "--config", "" + servers.file, "--node", "p0r0", "--metrics-port", "" + port);
            await().atMost(Servers.PATIENCE).until(() -> servers.log("p0r0").contains("listens on"));

            assertThat(ask(port, "GET", "/live")).startsWith("200");
            assertThat(ask(port, "GET", "/ready")).isEqualTo("503 not-ready\n");
            assertThat(ask(port, "HEAD", "/live")).isEqualTo("200 ");
            assertThat(ask(port, "GET", "/")).startsWith("404").contains("/metrics");
            assertThat(ask(port, "DELETE", "/metrics")).startsWith("405");

            servers.startHere("p0r1");
            rookery("member", "transfer", "--config", servers.file, "--to", "p0r0")
                    .lines();
            rookery("kv", "--config", servers.file, "put", "k", "v").lines();

            assertThat(ask(port, "GET", "/ready")).isEqualTo("200 ready\n");
            await().atMost(Servers.PATIENCE)
                    .untilAsserted(() -> assertThat(ask(port, "GET", "/metrics"))
                            .containsPattern("\nrookery_commands_total\\{.*node=\"p0r0\",part=\"only\".*} 1.0\n")
                            .containsPattern("\nrookery_leader\\{.*} 1.0\n")
                            .containsPattern("\nrookery_certificate_remaining_seconds\\{.*} 7\\.12\\d*E7\n")
                            .contains("rookery_stage_seconds_bucket{", "jvm_memory_used_bytes{"));

            // As half way through a renewal.
            Files.delete(directory.resolve("tls/p0r0.pem"));
            server.toHandle().destroy();

            assertThat(server.waitFor()).isEqualTo(143);
            assertThat(servers.log("p0r0"))
                    .containsSubsequence("p0r0 hands over to p0r1", "p0r0 follows p0r1")
                    .doesNotContain("\tat ");
        }
    }

    /** Its port is taken, so that nothing listens even if it tries. */
    @Test
    void metricsGoBeyondLoopbackOnlyIfPlainTextIsAllowed() throws IOException {
        try (Servers servers = new Servers(directory, 1, 1, "static", "--tls");
                ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String[] call = {
                "server",
                "--config",
                "" + servers.file,
                "--node",
                "p0r0",
                "--metrics-port",
                "" + taken.getLocalPort(),
                "--metrics-bind",
                "0.0.0.0"
            };

            assertThat(servers.rookery("p0r0", call).onExit().join().exitValue())
                    .isEqualTo(2);
            assertThat(servers.log("p0r0")).contains("0.0.0.0", "allow-plaintext");
        }
    }

    @Test
    void watchingShowsEachChangeAndEndsWithItsReader() throws Exception {
        try (Servers servers = new Servers(directory, 1, 1)) {
            Process watch = servers.rookery("watch", "status", "--config", "" + servers.file, "--watch");
            try (BufferedReader tables = watch.inputReader(UTF_8)) {
                assertThat(tables.readLine()).startsWith("NODE");
                assertThat(tables.readLine()).matches("p0r0 +down .*");
                assertThat(tables.readLine()).contains("cannot serve");

                servers.startHere("p0r0");
                rookery("kv", "--config", servers.file, "put", "k", "v").lines();

                assertThat(tables.lines().anyMatch(line -> line.matches("p0r0 +leader .*")))
                        .isTrue();
                assertThat(tables.lines().anyMatch(line -> line.matches("0 +1 +\\d+ +\\p{XDigit}{16}")))
                        .as("one key")
                        .isTrue();
            }
            assertThat(watch.waitFor()).isOne();
            assertThat(servers.log("watch")).contains("Cannot write to standard output");
        }
    }

    /** Only the process knows p0r0 by name. Both replicas are needed, and it leads or dials. */
    @ParameterizedTest
    @ValueSource(strings = {"raft", "bft-smart"})
    @EnabledOnOs(value = OS.LINUX, disabledReason = "It takes a second loopback address")
    void aServerFollowsANameToItsNewAddress(String engine) throws Exception {
        try (Servers servers = new Servers(directory, 1, 2, "static", "--tls", "--engine", engine)) {
            Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.0.1 wanderer.test\n");
            Path byName = Files.writeString(directory.resolve("by-name.yaml"), withP0r0At(servers, "wanderer.test"));
            servers.rookery(
                    "p0r1",
                    List.of("-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.ttl=0"),
                    "server",
                    "--config",
                    "" + byName,
                    "--node",
                    "p0r1");
            servers.startHere("p0r0");
            servers.awaitAgreement();
            putThroughP0r1(servers, "before");

            servers.kill("p0r0");
            Files.writeString(servers.file, withP0r0At(servers, "127.0.0.2"));
            Files.writeString(hosts, "127.0.0.2 wanderer.test\n");
            servers.startHere("p0r0");

            assertThat(putThroughP0r1(servers, "after")).containsExactly("before");
        }
    }

    /** A name as Compose gives them, which is no host in a URI. Only the process knows p0r0 by it. */
    @ParameterizedTest
    @ValueSource(strings = {"raft", "bft-smart"})
    void aNameWithAnUnderscoreIsReportedUntilItResolvesAndThenServes(String engine) throws Exception {
        try (Servers servers = new Servers(directory, 1, 2, "static", "--tls", "--engine", engine)) {
            Path hosts = Files.writeString(directory.resolve("hosts"), "");
            Path byName = Files.writeString(directory.resolve("by-name.yaml"), withP0r0At(servers, "Shop_node_1"));
            List<String> options = List.of("-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.negative.ttl=0");
            servers.rookery("p0r1", options, "server", "--config", "" + byName, "--node", "p0r1");
            servers.startHere("p0r0");
            String[] words = {"cannot reach p0r0 at Shop_node_1:", "does not resolve"};

            await().atMost(Servers.PATIENCE)
                    .untilAsserted(() -> assertThat(servers.log("p0r1")).contains(words));
            await().atMost(Servers.PATIENCE)
                    .untilAsserted(() -> assertThat(servers.status().out()).contains(words));
            Files.writeString(hosts, "127.0.0.1 Shop_node_1\n");
            servers.awaitAgreement();

            assertThat(putThroughP0r1(servers, "first")).containsExactly("null");
        }
    }

    /** Its standard input stands in for a name server that never answers. */
    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "It takes /dev/stdin")
    void aLookupThatHangsHoldsUpNoOtherLink() throws Exception {
        try (Servers servers = new Servers(directory, 1, 2)) {
            Path byName = Files.writeString(directory.resolve("by-name.yaml"), withP0r0At(servers, "slow.test"));
            servers.startHere("p0r1");
            Process status = servers.rookery(
                    "status", List.of("-Djdk.net.hosts.file=/dev/stdin"), "status", "--config", "" + byName, "--json");

            assertThat(status.waitFor(Servers.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                    .isTrue();
            JsonNode nodes = CliCall.parse(status.inputReader(UTF_8).readLine()).get("nodes");
            assertThat(nodes.findValuesAsText("up")).containsExactly("false", "true");
        }
    }

    private static List<String> putThroughP0r1(Servers servers, String value) {
        if (servers.config().engine().equals("raft")) {
            rookery("member", "transfer", "--config", servers.file, "--to", "p0r1", "--timeout", "25s")
                    .lines();
        }
        return rookery("kv", "--config", servers.file, "put", "k", value).lines();
    }

    private static String withP0r0At(Servers servers, String host) throws IOException {
        Node node = servers.config().node("p0r0");
        return Servers.withAddress(
                Files.readString(servers.file), new Node(0, 0, host, node.port(), node.enginePort()));
    }

    /** The status, a space and the body. */
    private static String ask(int port, String method, String path) throws IOException {
        HttpURLConnection http = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + port + path).toURL().openConnection(Proxy.NO_PROXY);
        http.setRequestMethod(method);
        int status = http.getResponseCode();
        try (InputStream body = status == HttpURLConnection.HTTP_OK ? http.getInputStream() : http.getErrorStream()) {
            return status + " " + new String(body.readAllBytes(), UTF_8);
        }
    }
}
