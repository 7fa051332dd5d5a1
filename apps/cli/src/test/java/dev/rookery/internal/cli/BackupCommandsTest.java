package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code rookery backup} and {@code rookery restore}. */
class BackupCommandsTest {
    @TempDir
    Path directory;

    @Test
    void aBackupOfTwoPartitionsOnRaftIsRestoredIntoOneOnBftSmart() throws IOException {
        Path backup = directory.resolve("kv.backup");
        try (Servers source = new Servers(directory.resolve("source"), 2, 1)) {
            source.startAllHere();
            rookery("kv", "--config", source.file, "mput", "a", "1", "b", "2", "c", "3", "d", "4")
                    .lines();
            assertThat(rookery("backup", "--config", source.file, backup).lines())
                    .containsExactly("Saved 4 objects in " + backup + ".");
            rookery("backup", "--config", source.file, backup).assertFailed(2, backup + " already exists");
            rookery("backup", "--config", source.file, directory.resolve("absent/b"))
                    .assertFailed(1, "absent");
            rookery("restore", "--config", source.file, backup).assertFailed(2, "not empty");
        }
        byte[] bytes = Files.readAllBytes(backup);
        Path cut = Files.write(directory.resolve("cut"), Arrays.copyOf(bytes, bytes.length - 1));

        try (Servers target = new Servers(directory.resolve("target"), 1, 1)) {
            target.set("engine", "bft-smart");
            target.startAllHere();
            rookery("restore", "--config", target.file, cut).assertFailed(2, cut + " is damaged");
            rookery("restore", "--config", target.file, target.file).assertFailed(2, "is not a backup");
            rookery("restore", "--config", target.file, directory.resolve("absent"))
                    .assertFailed(2, "absent");
            assertThat(rookery("restore", "--config", target.file, backup, "--json")
                            .json()
                            .get("objects")
                            .intValue())
                    .isEqualTo(4);
            assertThat(rookery("kv", "--config", target.file, "mget", "a", "b", "c", "d")
                            .lines())
                    .containsExactly("1", "2", "3", "4");
        }
    }

    @Test
    void aBackupOfAClusterThatIsDownFailsAndLeavesNoFile() throws IOException {
        Path file = new Servers(directory, 1, 1).file;
        rookery("backup", "--config", file, directory.resolve("kv.backup"), "--timeout", "100ms")
                .assertFailed(1, "no node answers");
        assertThat(directory.toFile().list()).containsExactly("cluster.yaml");
    }
}
