package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rookery.internal.gateway.HttpGateway;
import dev.rookery.internal.gateway.HttpGatewaySettings;
import dev.rookery.internal.json.Shop;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code call}, {@code inspect} and the gateway, on two partitions that run a user's service. */
class JsonCommandsTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @TempDir
    static Path directory;

    private static Servers servers;

    @BeforeAll
    static void start() throws IOException {
        servers = new Servers(directory, 2, 1);
        servers.set("app", Shop.class.getName());
        servers.startAllHere();
    }

    @AfterAll
    static void stop() {
        servers.close();
    }

    @Test
    void callPrintsTheResultOrSaysWhyThereIsNone() {
        assertThat(run("call", "Pay", "{\"account\":\"c\",\"cents\":\"9007199254740993\"}")
                        .lines())
                .containsExactly("\"9007199254740993\"");
        assertThat(CliCall.withInput("{\"accounts\":[\"c\"]}", "call", "--config", servers.file, "Sum", "-", "--json")
                        .lines())
                .containsExactly("{\"result\":\"90071992547409.93\"}");

        CliCall failed = run("call", "Pay", "{\"account\":\"poor\",\"cents\":-5}", "--json");
        failed.assertFailed(1, "Overdrawn: too little");
        assertThat(failed.json().at("/declared/Overdrawn/missing").textValue()).isEqualTo("5");
        run("call", "Pey").assertFailed(2, "it has Get, Pay, PayLater, Sum");
        run("call", "Pay", "{\"cent\":1}").assertFailed(2, "is no field");
    }

    @Test
    void kvRefusesTheClusterWhateverItsSettingsSay() throws IOException {
        run("kv", "get", "k").assertFailed(2, "runs " + Shop.class.getName());
        for (String app : List.of("app: kv", "")) {
            Path other = Files.writeString(
                    directory.resolve("other.yaml"),
                    Files.readString(servers.file).replaceFirst("(?m)^app: .*", app));
            rookery("kv", "--config", other, "get", "k").assertFailed(2, "runs another service");
            CliCall.withInput("{\"op\":\"get\",\"key\":\"k\"}", "kv", "--config", other, "pipe")
                    .assertFailed(2, "another service");
        }
    }

    @Test
    void aClusterItsBackupAndItsDirectoriesShowTheSame() {
        run("call", "Pay", "{\"account\":\"i/a\",\"cents\":150}").lines();
        run("call", "PayLater", "{\"pay\":{\"account\":\"i/a\",\"cents\":1},\"at\":\"2999-01-01T00:00:00Z\"}")
                .lines();
        Path backup = directory.resolve("backup");
        Path data = directory.resolve("data");
        run("backup", backup).lines();

        assertShows("--config", servers.file);
        assertShows("--backup", backup);
        assertThat(rookery("inspect", "timers", "--backup", backup, "--key", "i/", "--json")
                        .lines())
                .containsExactly("{\"timers\":[]}");
        run("inspect", "objects", "--data", data).assertFailed(2, "is in use");
        servers.close();
        try {
            assertShows("--config", servers.file, "--data", data);
            assertThat(run("inspect", "objects", "--data", data.resolve("p0r0")).err())
                    .contains("partition 1", "missing");
            run("inspect", "schema", "--timeout", "1ms").assertFailed(1, "no node tells");
        } finally {
            servers.startAllHere();
        }
    }

    @Test
    void inspectNeedsOneSource() {
        rookery("inspect", "objects").assertFailed(2, "one source");
        run("inspect", "objects", "--backup", servers.file).assertFailed(2, "one source");
        run("inspect", "keys").assertFailed(2, "objects, timers or schema");
        rookery("inspect", "objects", "--backup", servers.file).assertFailed(2, "not a backup");
    }

    @Test
    void theGatewayServesCommandsAndTheirDescription() throws Exception {
        try (HttpGateway gateway = gateway(10)) {
            assertThat(post(gateway, "Pay", "{\"account\":\"g\",\"cents\":7}")).isEqualTo("200 {\"result\":\"7\"}");
            assertThat(post(gateway, "Pay", "{\"account\":\"g\",\"cents\":-9}"))
                    .startsWith("422 {\"outcome\":\"failed\",\"mayHaveRun\":false,\"message\":\"too little\"")
                    .endsWith("\"declared\":{\"Overdrawn\":{\"missing\":\"2\"}}}");
            assertThat(post(gateway, "Sum", "{\"accounts\":[\"g\",\"absent\"]}"))
                    .startsWith("500 {\"outcome\":\"partial\",\"mayHaveRun\":true")
                    .contains("\"steps\":{\"absent\":");

            JsonNode api = CliCall.parse(HTTP.send(
                            HttpRequest.newBuilder(gateway.uri().resolve("/openapi.json"))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString())
                    .body());
            assertThat(api.findValuesAsText("operationId")).containsExactly("Get", "Pay", "PayLater", "Sum");
            assertThat(api.findValuesAsText("$ref"))
                    .noneMatch(name -> api.at(name.substring(1)).isMissingNode());
            assertThat(api.at("/components/schemas/SumResponse/properties/result/format")
                            .asText())
                    .isEqualTo("decimal");
            assertThat(api.at("/components/schemas/Overdrawn/properties").has("missing"))
                    .isTrue();
        }
    }

    @Test
    void theGatewayKeepsToItsLimitOnConnections() throws Exception {
        try (HttpGateway gateway = gateway(1)) {
            URI address = gateway.uri();
            assertThat(post(gateway, "Get", "")).startsWith("200");
            try (Socket second = new Socket(address.getHost(), address.getPort())) {
                assertThat(second.getInputStream().read()).isEqualTo(-1);
            }
            run("gateway", "--port", address.getPort()).assertFailed(1, "Cannot listen");
        }
    }

    @Test
    void theGatewayDoesNotStartOpenToTheNetwork() {
        run("gateway", "--port", 0, "--bind", "0.0.0.0").assertFailed(2, "allow-plaintext");
        run("gateway", "--port", 0, "--tls-clients", servers.file).assertFailed(2, "only with TLS");
        run("server", "--node", "p0r0", "--gateway-port", 70_000).assertFailed(2, "between 0 and 65535");
    }

    @Test
    void aServerDoesNotOpenAnHttpPortToZooKeepersClients() {
        run("server", "--node", "p0r0", "--volery-port", 0, "--gateway-port", 0)
                .assertFailed(2, "bypasses Volery's ACLs; run a separate");
    }

    private static void assertShows(Object... source) {
        assertThat(inspect(source, "objects", "--prefix", "i/").lines())
                .containsExactlyInAnyOrder(
                        "{\"key\":\"i/a\",\"name\":\"\",\"class\":\"Account\",\"value\":{\"cents\":\"150\"}}",
                        "{\"key\":\"i/a\",\"table\":\"entries\",\"name\":{\"year\":2030,\"serial\":\"150\"},"
                                + "\"class\":\"Entry\",\"value\":{\"amount\":\"1.50\"}}");
        assertThat(inspect(source, "timers", "--key", "i/a", "--json").lines())
                .containsExactly("{\"timers\":[{\"key\":\"i/a\",\"name\":\"due\",\"due\":\"2999-01-01T00:00:00Z\","
                        + "\"command\":\"Pay\",\"value\":{\"account\":\"i/a\",\"cents\":\"1\"}}]}");
        JsonNode schema = inspect(source, "schema").json();
        assertThat(schema.get("text").textValue())
                .isEqualTo(rookery("schema", Shop.class.getName()).out());
        assertThat(schema.at("/types/Account/properties/cents/format").textValue())
                .isEqualTo("int64");
    }

    private static CliCall inspect(Object[] source, Object... args) {
        return rookery(Stream.of(new Object[] {"inspect"}, args, source)
                .flatMap(Stream::of)
                .toArray());
    }

    private static CliCall run(String command, Object... args) {
        return rookery(Stream.concat(Stream.of(command, "--config", servers.file), Stream.of(args))
                .toArray());
    }

    private static HttpGateway gateway(int maxConnections) {
        return new HttpGateway(
                servers.config(),
                new Shop(),
                new HttpGatewaySettings("127.0.0.1", 0, null, null, maxConnections, Duration.ofMinutes(1)));
    }

    private static String post(HttpGateway gateway, String command, String json) throws Exception {
        return post(HTTP, gateway, command, json);
    }

    /** The status and the body. */
    static String post(HttpClient client, HttpGateway gateway, String command, String json) throws Exception {
        HttpResponse<String> response = client.send(
                HttpRequest.newBuilder(gateway.uri().resolve("/v1/commands/" + command))
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(json))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.body().strip();
    }
}
