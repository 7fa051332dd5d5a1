package dev.rookery.internal.zkimport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.server.DataNode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The leader of a ZooKeeper 3.5.10 ensemble wrote these files. In each of two epochs, a client made two persistent
 * children of {@code /q} and then an ephemeral one, and ended its session.
 */
class ZooKeeperDataTest {
    @ParameterizedTest
    @ValueSource(strings = {"snapshot.0", "snapshot.100000008"})
    void anEnsemblesFilesWithoutDigestsAreReadAcrossEpochs(String snapshot, @TempDir Path directory) throws Exception {
        for (String name : List.of(snapshot, "log.100000001", "log.200000001")) {
            try (InputStream file = getClass().getResourceAsStream("/zookeeper-3.5.10/" + name)) {
                Files.copy(file, directory.resolve(name));
            }
        }

        ZooKeeperData data = ZooKeeperData.read(directory, directory);

        assertThat(data.zxid).isEqualTo(0x200000007L);
        assertThat(data.sessions).isEmpty();
        DataNode queue = data.tree.getNode("/q");
        assertThat(queue.getChildren())
                .containsExactlyInAnyOrder("item-0000000000", "item-0000000001", "item-0000000003", "item-0000000004");
        assertThat(queue.stat.getCversion()).isEqualTo(6);
    }
}
