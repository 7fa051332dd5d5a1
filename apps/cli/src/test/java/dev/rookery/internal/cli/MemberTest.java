package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.Clusters;
import dev.rookery.Node;
import dev.rookery.internal.netty.LoopbackNodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** {@code rookery member}: what it prints, how it ends, and what it does to the file. */
class MemberTest {
    private Servers servers;

    @BeforeEach
    void writeFile(@TempDir Path directory) throws IOException {
        servers = new Servers(directory, 1, 3);
    }

    @AfterEach
    void stop() {
        servers.close();
    }

    @Test
    @Execution(CONCURRENT)
    void addAndRemoveChangeTheClusterAndOneLineOfTheFile() throws IOException {
        servers.startAllHere();
        String before = Files.readString(servers.file);
        Node place = LoopbackNodes.nodes(1, 1).get(0);

        CliCall add = joining("p0r3", place, "add", "p0r3");
        String line = "p0r3: {host: 127.0.0.1, port: " + place.port() + ", engine-port: " + place.enginePort() + "}";
        assertThat(add.lines()).hasSize(4).endsWith(line);
        assertThat(add.err()).contains("server --config " + servers.file + " --node p0r3");
        assertThat(servers.file).hasContent(before + "  " + line + "\n");
        assertThat(member("add", "p0r3").lines()).as("run again").isEqualTo(add.lines());
        assertThat(member("list").lines()).isEqualTo(add.lines());
        member("add", "p0r3", "--port", place.enginePort(), "--engine-port", place.port())
                .assertFailed(2, "another address", "member replace");

        assertThat(member("remove", "p0r3", "--json").json().findValuesAsText("name"))
                .containsExactly("p0r0", "p0r1", "p0r2");
        assertThat(servers.file).hasContent(before);
    }

    @Test
    @Execution(CONCURRENT)
    void replaceTakesADeadMembersPlaceUnderAnotherName() {
        servers.startAllHere();
        rookery("kv", "--config", servers.file, "put", "k", "v").lines();
        servers.kill("p0r1");
        member("remove", "p0r0", "--timeout", "300ms").assertFailed(1, "Gave up");

        CliCall replace =
                joining("p0r7", LoopbackNodes.nodes(1, 1).get(0), "replace", "p0r1", "--with", "p0r7", "--json");
        assertThat(replace.json().findValuesAsText("name")).containsExactly("p0r0", "p0r2", "p0r7");
        assertThat(servers.awaitAgreement().findValuesAsText("name")).containsExactly("p0r0", "p0r2", "p0r7");
        assertThat(rookery("kv", "--config", servers.file, "get", "k").lines()).containsExactly("v");
    }

    @Test
    @Execution(CONCURRENT)
    void transferMovesTheLeadToANodeOrAwayFromIt() {
        servers.startAllHere();
        assertThat(member("transfer", "--to", "p0r2").lines()).containsExactly("p0r2 leads partition 0.");
        assertThat(member("transfer", "--from", "p0r2", "--json")
                        .json()
                        .get("leader")
                        .textValue())
                .isIn("p0r0", "p0r1");
        member("transfer", "--to", "p0r9").assertFailed(2, "p0r9", "p0r0, p0r1, p0r2");
        CliCall replace = member("replace", "p0r0", "--with", "p0r1");
        assertThat(replace.status()).isEqualTo(2);
        assertThat(replace.err()).contains("p0r1 is a member already");
    }

    @Test
    @Execution(CONCURRENT)
    void aWrongCallOrAClusterThatIsDownLeavesTheFileAlone() throws IOException {
        String before = Files.readString(servers.file);
        member("add", "p0r3").assertFailed(2, "p0r3", "--port");
        member("add", "p1r0").assertFailed(2, "no partition 1");
        member("add", "third").assertFailed(2, "third");
        member("add", "p0r3", "--port", 70_000).assertFailed(2, "70000");
        member("transfer").assertFailed(2, "--from", "--to");
        member("list", "--timeout", "100ms").assertFailed(1, "partition 0 has no leader");
        member("remove", "p0r0", "--timeout", "100ms").assertFailed(1, "partition 0 has no leader");
        assertThat(servers.file).hasContent(before);

        servers.set("engine", "bft-smart");
        member("remove", "p0r0").assertFailed(2, "fixed members", "raft");
    }

    /** Runs a command that waits for a new node, and starts that node once the file lists it. */
    private CliCall joining(String node, Node place, Object... args) {
        Object[] all = Stream.concat(
                        Stream.of(args), Stream.of("--port", place.port(), "--engine-port", place.enginePort()))
                .toArray();
        CompletableFuture<CliCall> call =
                CompletableFuture.supplyAsync(() -> member(all), task -> new Thread(task).start());
        Clusters.eventually(
                () -> call.isDone() || Files.readString(servers.file).contains(node + ":"));
        assertThat(call).isNotDone();
        servers.startHere(node);
        return call.join();
    }

    private CliCall member(Object... args) {
        return rookery(Stream.of(Stream.of("member"), Stream.of(args), Stream.of("--config", servers.file))
                .flatMap(words -> words)
                .toArray());
    }
}
