package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rookery.Node;
import dev.rookery.internal.netty.LoopbackNodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code repartition}, {@code partitions} and {@code status} on a cluster with dynamic placement. */
class PlacementTest {
    private Servers servers;

    @BeforeEach
    void writeFile(@TempDir Path directory) throws IOException {
        servers = new Servers(directory, 2, 1, "dynamic");
        servers.set("engine", "bft-smart");
    }

    @AfterEach
    void stop() {
        servers.close();
    }

    @Test
    void keysComeTogetherOnRequestAndFollowAPartitionThatComesAndOneThatGoes() throws IOException {
        servers.startAllHere();
        String before = Files.readString(servers.file);
        setPairs();
        assertThat(servers.status().json().get("multiPartitionShare").asDouble())
                .isGreaterThan(0.2);

        JsonNode moved = call("repartition", "--json").json();

        assertThat(moved.get("movedKeys").asInt()).isBetween(5, 40);
        assertThat(servers.status().json().get("epoch")).isEqualTo(moved.get("epoch"));
        assertThat(call("repartition").lines())
                .containsExactly("Nothing was worth moving. The epoch is " + moved.get("epoch") + ".");

        Node place = LoopbackNodes.nodes(2, 3, 1).get(0);
        Files.writeString(servers.file, "  " + ClusterFileEditor.line(place) + "\n", StandardOpenOption.APPEND);
        servers.startHere("p2r0");
        assertThat(call("partitions", "add", 2).lines()).containsExactly("Partition 2 has its share of the keys.");
        assertThat(call("partitions", "remove", 0).lines())
                .containsExactly("Partition 0 is out of the cluster. Stop p0r0 now.");
        servers.kill("p0r0");

        assertThat(servers.file)
                .hasContent(before.replaceFirst("  p0r0: .*\n", "") + "  " + ClusterFileEditor.line(place) + "\n");
        assertThat(call("status").lines())
                .anyMatch(line -> line.matches("2 +[1-9][0-9]* +[0-9]+ +[0-9a-f]{16}"))
                .last()
                .asString()
                .startsWith("Epoch ");
        assertThat(call("kv", "mget", "left7", "7right").lines()).containsExactly("7", "7");
        assertThat(call("kv", "keys").lines()).hasSize(80);

        String shrunk = Files.readString(servers.file);
        CliCall again = call("partitions", "add", 0, "--base-port", 20);
        assertThat(again.status()).isEqualTo(2);
        assertThat(again.err()).contains("p0r0", "has been retired");
        assertThat(servers.file).hasContent(shrunk);
    }

    @Test
    void aStaticClustersFileKeepsItsInitialPartitionsWhenOneIsRemoved(@TempDir Path other) throws IOException {
        servers = new Servers(other, 2, 1);
        servers.set("engine", "bft-smart");
        servers.startAllHere();
        call("kv", "put", "a", "1").lines();

        assertThat(call("partitions", "remove", 1).lines())
                .containsExactly("Partition 1 is out of the cluster. Stop p1r0 now.");

        assertThat(servers.config().nodes()).extracting(Node::name).containsExactly("p0r0");
        assertThat(servers.config().initialPartitions()).isEqualTo(2);
        assertThat(call("kv", "get", "a").lines()).containsExactly("1");
    }

    @Test
    void aFileOrACallThatCannotWorkIsRefusedWithItsCure() throws IOException {
        String dynamic = Files.readString(servers.file);
        call("partitions", "add", 2).assertFailed(2, "p2r0", "--base-port");
        call("partitions", "remove", 5).assertFailed(2, "no node of partition 5");
        call("repartition", "--timeout", "100ms").assertFailed(1, "location oracle");

        Map<String, String> cures = Map.of(
                dynamic.replaceFirst("  o0: .*\n", ""), "list its nodes o0",
                dynamic.replace("initial-partitions: 2\n", ""), "needs \"initial-partitions\"",
                dynamic.replace("20%", "0.2"), "write a percentage",
                dynamic.replace("placement: dynamic", "placement: static"), "no effect with static placement");
        for (Map.Entry<String, String> cure : cures.entrySet()) {
            Files.writeString(servers.file, cure.getKey());
            call("status").assertFailed(2, "cluster.yaml:", cure.getValue());
        }
    }

    private void setPairs() {
        String requests = IntStream.range(0, 400)
                .mapToObj(
                        i -> "{\"id\":%d,\"op\":\"mput\",\"entries\":{\"left%2$d\":\"%2$d\",\"%2$dright\":\"%2$d\"}}\n"
                                .formatted(i, i % 40))
                .collect(Collectors.joining());
        // The partitions sample their commands only while the oracle listens, which an answer of its shows.
        call("repartition").lines();
        assertThat(CliCall.withInput(requests, "kv", "--config", servers.file, "pipe")
                        .lines())
                .hasSize(400);
    }

    private CliCall call(Object... args) {
        return rookery(Stream.concat(Stream.of(args), Stream.of("--config", servers.file))
                .toArray());
    }
}
