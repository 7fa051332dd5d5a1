package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code rookery recover}. */
class RecoverCommandTest {
    @TempDir
    Path directory;

    @Test
    void oneSurvivorOfThreeBringsTheDataToANewClusterAndTheOldOneNeverStartsAgain() throws IOException {
        Path backup = directory.resolve("kv.backup");
        Path data = directory.resolve("old/data");
        Path away = Files.createDirectory(directory.resolve("away"));
        try (Servers old = new Servers(directory.resolve("old"), 1, 3)) {
            old.start("p0r0");
            old.startHere("p0r1");
            old.startHere("p0r2");
            old.awaitAgreement();
            rookery("kv", "--config", old.file, "mput", "a", "1", "b", "2").lines();
            old.awaitAgreement();
            rookery("recover", "--config", old.file).assertFailed(2, "p0r0 is in use");
            old.kill("p0r0");
            rookery("kv", "--config", old.file, "put", "late", "3").lines();
            rookery("recover", "--config", old.file, "--from", data.resolve("p0r0"), backup, "--confirm")
                    .assertFailed(2, "still runs on p0r1, p0r2");
            CompletableFuture<Void> stopped =
                    CompletableFuture.runAsync(() -> old.kill("p0r1"), task -> new Thread(task).start());
            old.kill("p0r2");
            stopped.join();
            JsonNode whole = rookery("recover", "--config", old.file, "--json").json();
            assertThat(whole.at("/partitions/0/complete").asBoolean()).isTrue();
            assertThat(whole.get("objects").intValue()).isEqualTo(3);
            assertThat(Instant.parse(whole.at("/partitions/0/lastEntry").asText()))
                    .isInThePast();
            Files.move(data.resolve("p0r1"), away.resolve("p0r1"));
            Files.move(data.resolve("p0r2"), away.resolve("p0r2"));

            Map<Path, Integer> before = contents(data);
            assertThat(String.join(
                            "\n",
                            rookery("recover", "--config", old.file, backup).lines()))
                    .contains(
                            "Partition 0 is taken from " + data.resolve("p0r0"),
                            "No majority",
                            "not fenced: p0r1, p0r2",
                            "Nothing has been changed");
            assertThat(contents(data)).isEqualTo(before);
            assertThat(backup).doesNotExist();

            assertThat(rookery("recover", "--config", old.file, backup, "--confirm")
                            .lines())
                    .contains("Fenced the directories, and saved 2 objects in " + backup + ".");
            before.remove(data.resolve("p0r0/identity"));
            assertThat(contents(data)).containsAllEntriesOf(before);
            rookery("restore", "--config", old.file, backup).assertFailed(2, "another name");

            Files.move(away.resolve("p0r1"), data.resolve("p0r1"));
            for (String node : List.of("p0r0", "p0r1", "p0r2")) {
                assertThatThrownBy(() -> old.startHere(node)).hasMessageContaining("is fenced");
            }
            rookery("recover", "--config", old.file, "--from", away, "--fence-only")
                    .assertFailed(2, "--confirm");
            assertThat(rookery("recover", "--config", old.file, "--from", away, "--fence-only", "--confirm")
                            .lines())
                    .contains("Fenced " + away.resolve("p0r2") + ".");
            old.set("data", away.toString());
            assertThatThrownBy(() -> old.startHere("p0r2")).hasMessageContaining("is fenced");
        }

        try (Servers next = new Servers(directory.resolve("new"), 2, 1)) {
            next.startAllHere();
            rookery("restore", "--config", next.file, backup).lines();
            assertThat(rookery("kv", "--config", next.file, "mget", "a", "b").lines())
                    .containsExactly("1", "2");
        }
    }

    @Test
    void damageIsNamedAndWhatIsSoundIsUsed() throws IOException {
        try (Servers old = new Servers(directory, 1, 1)) {
            rookery("recover", "--config", old.file).assertFailed(2, "No directory with data");
            rookery("recover", "--config", old.file, "--from", directory.resolve("absent"))
                    .assertFailed(2, "absent is no node's data directory");
            rookery("recover", "--config", old.file, "--confirm").assertFailed(2, "name of the backup");
            old.startAllHere();
            rookery("kv", "--config", old.file, "put", "a", "first value").lines();
            rookery("kv", "--config", old.file, "put", "b", "second value").lines();
            old.kill("p0r0");

            damage("snapshot-", "second value");
            JsonNode fromLog =
                    rookery("recover", "--config", old.file, "--json").json();
            assertThat(fromLog.get("objects").intValue()).isEqualTo(2);
            assertThat(fromLog.at("/directories/0/problem").asText()).contains("snapshot-", "is damaged");

            damage("log_", "second value");
            JsonNode shortened =
                    rookery("recover", "--config", old.file, "--json").json();
            assertThat(shortened.get("objects").intValue()).isOne();
            assertThat(shortened.at("/directories/0/problem").asText()).contains("a record that cannot be read");
            assertThat(shortened.at("/partitions/0/complete").asBoolean()).isFalse();

            old.set("app", "coin");
            rookery("recover", "--config", old.file, directory.resolve("b"), "--confirm")
                    .assertFailed(2, "lacks the command \"Put\"");
            assertThat(directory.resolve("data/p0r0/identity")).content().doesNotContain("fenced");
            old.set("name", "another");
            rookery("recover", "--config", old.file).assertFailed(2, "was written with cluster");
            old.set("engine", "bft-smart");
            rookery("recover", "--config", old.file).assertFailed(2, "keeps nothing on disk");
        }
    }

    /** Changes one byte of that text, in the file whose name starts so. */
    private void damage(String prefix, String text) throws IOException {
        Path file = contents(directory.resolve("data")).keySet().stream()
                .filter(path -> path.getFileName().toString().startsWith(prefix))
                .findFirst()
                .orElseThrow();
        byte[] bytes = Files.readAllBytes(file);
        bytes[new String(bytes, ISO_8859_1).indexOf(text)] ^= 1;
        Files.write(file, bytes);
    }

    /** A hash of each file. */
    private static Map<Path, Integer> contents(Path root) throws IOException {
        Map<Path, Integer> contents = new TreeMap<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                contents.put(file, Arrays.hashCode(Files.readAllBytes(file)));
            }
        }
        return contents;
    }
}
