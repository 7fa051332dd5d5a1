package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.DurableCluster;
import dev.rookery.NotRunException;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each partition's only node holds its own name, so the partitions' builds differ for good. */
class SettingsByPartitionTest {
    /** Appends so many bytes at both partitions, and gives the length at the first. */
    record Append(int bytes) implements Command<Integer> {
        @Override
        public Footprint footprint() {
            return Footprint.writes("0", "1");
        }
    }

    static final class Document extends PRObject {
        byte[] content = new byte[0];
    }

    static final class Named extends StateMachine {
        final String node;

        Named(String node) {
            this.node = node;
            stores(Document.class);
            on(Append.class, append -> {
                grow("1", append.bytes());
                return grow("0", append.bytes());
            });
        }

        private int grow(String key, int bytes) {
            Document document = write(Document.class, key);
            document.content = new byte[document.content.length + bytes];
            return document.content.length;
        }

        @Override
        public PartitioningOracle oracle() {
            return key -> key.charAt(0) - '0';
        }
    }

    @Test
    void aCommandThatIsTooLargeForOnePartitionToRunIsRefusedWithTheCure(@TempDir Path data) {
        try (DurableCluster cluster = DurableCluster.start(data, 2, 1, Named::new);
                Client client = cluster.client().connect()) {
            assertThatThrownBy(() -> client.call(new Append(5 << 20)))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContainingAll("settings differ", "writes too much", "transient");
            assertThat(client.call(new Append(1))).isEqualTo(1);
        }
    }
}
