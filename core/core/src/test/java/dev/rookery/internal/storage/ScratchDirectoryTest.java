package dev.rookery.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScratchDirectoryTest {
    /** No process has this id. */
    private static final String DEAD = "rookery-store-2000000000-";

    @TempDir
    Path parent;

    @Test
    void itStartsEmptyHasOneUserAndIsRemovedAtTheEnd() throws IOException {
        Path store = parent.resolve("store");
        Path left = Files.createDirectories(store.resolve("1"));

        try (ScratchDirectory scratch = ScratchDirectory.at(store)) {
            assertThat(left).doesNotExist();
            Path own = Files.createFile(scratch.path.resolve("own"));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> ScratchDirectory.at(store))
                    .withMessageContaining("is in use");
            assertThat(own).exists();
        }

        assertThat(parent).isEmptyDirectory();
    }

    @Test
    void aTemporaryOneDeletesOnlyThoseOfKilledProcesses() throws IOException {
        Path killed = Files.createDirectories(parent.resolve(DEAD + "killed/1")).getParent();
        Path target = Files.createDirectories(parent.resolve("other/kept"));
        Files.createSymbolicLink(parent.resolve(DEAD + "link"), target.getParent());

        try (ScratchDirectory locked = ScratchDirectory.at(parent.resolve(DEAD + "locked"));
                ScratchDirectory first = ScratchDirectory.under(parent);
                ScratchDirectory second = ScratchDirectory.under(parent)) {
            assertThat(killed).doesNotExist();
            assertThat(target).exists();
            assertThat(locked.path).exists();
            assertThat(first.path).exists().isNotEqualTo(second.path);
        }
    }
}
