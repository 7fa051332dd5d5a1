package dev.rookery.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.ClusterConfig;
import dev.rookery.DurableCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A start deletes what an earlier process has left, and nothing else. */
class LeftoverFilesTest {
    @TempDir
    Path root;

    @Test
    void theScratchDirectoryOfAnEarlierProcessWithTheSameIdIsDeleted() throws IOException {
        Path leftover = Files.createDirectory(
                root.resolve("rookery-store-" + ProcessHandle.current().pid() + "-1-2"));

        try (ScratchDirectory first = ScratchDirectory.under(root);
                ScratchDirectory second = ScratchDirectory.under(root)) {
            assertThat(leftover).doesNotExist();
            assertThat(first.path).exists();
            assertThat(second.path).exists();
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aLinkInPlaceOfTheStoresDirectoryIsRefusedAndLeftAlone() throws IOException {
        Path volume = Files.createDirectory(root.resolve("volume"));
        Path file = Files.createFile(volume.resolve("file"));
        Path link = Files.createSymbolicLink(
                Files.createDirectory(root.resolve("p0r0")).resolve("store"), volume);
        ClusterConfig config = DurableCluster.settings(root, 1, 1).build();

        assertThatThrownBy(() -> ScratchDirectory.at(link)).hasMessageContaining(link + " is a symbolic link");
        assertThatThrownBy(() -> DataDirectory.open(config, config.node("p0r0")))
                .hasMessageContaining(link + " is a symbolic link");
        assertThat(link).isSymbolicLink();
        assertThat(file).exists();
    }

    @Test
    void anOperatorsCopyOfASnapshotIsNoGeneration() throws IOException {
        Path first = Files.createFile(root.resolve("snapshot-500"));
        Path copy = Files.createFile(root.resolve("snapshot-500-20261231"));
        Path second = Files.createFile(root.resolve(new SnapshotName(false, 500, 1).fileName()));

        Path latest = new SnapshotCatalog(root, true).openLatest(SnapshotCatalog.Latest::path);

        assertThat(latest).isEqualTo(second);
        assertThat(copy).exists();
        assertThat(first).doesNotExist();
    }
}
