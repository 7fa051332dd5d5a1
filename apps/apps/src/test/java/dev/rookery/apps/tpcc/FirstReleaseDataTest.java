package dev.rookery.apps.tpcc;

import static dev.rookery.apps.tpcc.FirstReleaseData.SCALE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rookery.Admin;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.LocalCluster;
import dev.rookery.PRObject;
import dev.rookery.Server;
import dev.rookery.Table;
import dev.rookery.apps.tpcc.Tpcc.Line;
import dev.rookery.apps.tpcc.Tpcc.NewOrder;
import dev.rookery.apps.tpcc.Tpcc.OrderStatus;
import dev.rookery.apps.tpcc.Tpcc.Who;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens what the first release has stored of TPC-C; see {@link FirstReleaseData}. */
class FirstReleaseDataTest {
    private static final Path STORED = Path.of("src/test/resources/stored/format-1/tpcc");

    /** The first release's objects, by the first word of their names, which is now their table's name. */
    private static final String COUNTS =
            "{customer=8, district=4, history=11, item=10, latest=8, line=135, name=4, new=8, order=13, stock=20,"
                    + " warehouse=2}";

    /** Gives the number of rows in each table, and of named objects if there are any. */
    record Count() implements Command<String> {}

    static final class Counted extends Tpcc {
        Counted() {
            on(Count.class, count -> {
                Map<String, Long> counts = new TreeMap<>();
                for (String key : FirstReleaseData.KEYS) {
                    for (Table<?, ?> table : Tables.ALL) {
                        counts.merge(table.toString(), rows(table, key).stream().count(), Long::sum);
                    }
                    scan(PRObject.class, key, "", null, 1).keySet().forEach(name -> counts.put(key + " " + name, 1L));
                }
                return counts.toString();
            });
        }
    }

    @TempDir
    Path temporary;

    @Test
    void aBackupIsRestoredIntoTables() {
        try (LocalCluster cluster =
                        LocalCluster.of(Counted::new).partitions(2).replicas(1).start();
                Client client = cluster.client()) {
            Admin.of(cluster.config()).restore(STORED.resolve("backup"), new Tpcc());
            assertWholeAndUsable(client);
        }
    }

    @Test
    void aSnapshotIsLoadedIntoTables() throws IOException {
        ClusterConfig config = copy("snapshot");
        Server server = Server.start(config, "p0r0", new Counted());
        try (server;
                Client client = FirstReleaseData.connect(config)) {
            assertWholeAndUsable(client);
        }
    }

    @Test
    void aLogWithTransactionsIsRefusedWithTheCureAndLeftAsItWas() throws IOException {
        ClusterConfig config = copy("log");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> Server.start(config, "p0r0", new Tpcc()).close())
                .withMessageContaining("ran before the service moved its objects into tables")
                .withMessageContaining("Start the cluster with the earlier release, take a backup");

        assertThat(contents(temporary.resolve("log"))).isEqualTo(contents(STORED.resolve("log")));
    }

    private static void assertWholeAndUsable(Client client) {
        assertThat(client.call(new Count())).isEqualTo(COUNTS);
        assertThat(client.call(new Consistency.Check(SCALE))).isEmpty();
        assertThat(client.call(new OrderStatus(Who.byLastName(2, 2, "BARBARBAR")))
                        .lines())
                .isNotEmpty();

        assertThat(client.call(new NewOrder(1, 2, 2, List.of(new Line(10, 2, 1))))
                        .rolledBack())
                .isFalse();
        FirstReleaseData.transact(client, 2, 60);
        assertThat(client.call(new Consistency.Check(SCALE))).isEmpty();
    }

    private ClusterConfig copy(String directory) throws IOException {
        FirstReleaseData.copy(STORED.resolve(directory), temporary.resolve(directory));
        return FirstReleaseData.settings(temporary.resolve(directory)).build();
    }

    private static Map<Path, ByteBuffer> contents(Path root) throws IOException {
        Map<Path, ByteBuffer> contents = new TreeMap<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                contents.put(root.relativize(file), ByteBuffer.wrap(Files.readAllBytes(file)));
            }
        }
        return contents;
    }
}
