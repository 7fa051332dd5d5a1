package dev.rookery.partitioning;

import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rookery.Admin;
import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.DurableCluster;
import dev.rookery.LocalCluster;
import dev.rookery.Node;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.StoreKind;
import dev.rookery.scheduling.Footprint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Opens what earlier releases have stored. Never change those files, or what this service stores: for a new format, add a
 * directory beside them with {@link #main}.
 */
class StoredFormatsTest {
    private static final Path STORED = Path.of("src/test/resources/stored");

    static final class Note extends PRObject {
        String text = "";
    }

    record Append(List<String> keys, String name, String text) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(keys);
        }
    }

    record Remind(Instant due, Append append) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return append.footprint();
        }
    }

    record Show(String key, String name) implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /** The key {@code k1} is in slot 1. */
    static class Notes extends StateMachine {
        Notes() {
            stores(Note.class);
            onVoid(
                    Append.class,
                    append -> append.keys()
                            .forEach(key -> write(Note.class, key, append.name()).text += format(append.text())));
            onVoid(Remind.class, remind -> setTimer(remind.append().keys().get(0), "t", remind.due(), remind.append()));
            on(
                    Show.class,
                    show -> Optional.ofNullable(read(Note.class, show.key(), show.name()))
                            .map(note -> note.text)
                            .orElse(""));
        }

        @Override
        public PartitioningOracle oracle() {
            return key -> key.charAt(1) - '0';
        }

        String format(String text) {
            return text;
        }
    }

    static final class CapitalNotes extends Notes {
        @Override
        String format(String text) {
            return text.toUpperCase(Locale.ROOT);
        }
    }

    @TempDir
    Path copy;

    static Stream<Path> releases() throws IOException {
        try (Stream<Path> directories = Files.list(STORED)) {
            return directories.sorted().toList().stream();
        }
    }

    static Stream<Arguments> releasesAndStores() throws IOException {
        return releases().flatMap(release -> Stream.of(StoreKind.values()).map(store -> Arguments.of(release, store)));
    }

    @ParameterizedTest
    @MethodSource("releasesAndStores")
    void aDataDirectoryOpensFinishesTheCommandThatWasOnItsWayAndShrinks(Path release, StoreKind store)
            throws IOException {
        copyData(release, "p0r0");
        copyData(release, "p1r0");
        try (DurableCluster cluster = cluster(copy).use(store).startAll();
                Client client = cluster.client().connect()) {
            eventually(() -> client.call(new Show("k1", "")).equals("both, on its way"));
            cluster.admin().removePartition(0);
            cluster.stop("p0r0");
            assertThat(client.call(new Show("k0", ""))).isEqualTo("both, on its way");
            assertThat(client.call(new Show("k2", ""))).isEqualTo("in the log");
            assertHoldsTheEarlyState(client);
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aRestoreNamesAKeyThatTheOracleCannotPlaceBeforeItConnects(Path release) {
        Notes withoutPlaces = new Notes() {
            @Override
            public PartitioningOracle oracle() {
                return Integer::parseInt;
            }
        };
        assertThatIllegalArgumentException()
                .isThrownBy(() -> cluster(copy).admin().restore(release.resolve("backup"), withoutPlaces))
                .withMessageContaining("oracle cannot place the backup's key \"k");
    }

    @ParameterizedTest
    @MethodSource("releases")
    void anUpgradeSavesTheOldLogsResultsAndIsFollowedByAnOrdinaryRelease(Path release) throws IOException {
        copyData(release, "p0r0");
        copyData(release, "p1r0");
        Set<String> changed = ConcurrentHashMap.newKeySet();

        try (DurableCluster cluster = cluster(copy, node -> changed.contains(node) ? new CapitalNotes() : new Notes());
                Client client = cluster.client().connect()) {
            List<Path> oldSnapshots = cluster.files("p0r0", "snapshot-");
            cluster.startAll();
            eventually(() -> !cluster.files("p0r0", "snapshot-").equals(oldSnapshots));
            eventually(() -> client.call(new Show("k1", "")).equals("both, on its way"));
            assertHoldsTheEarlyState(client);

            for (String node : List.of("p1r0", "p0r0")) {
                cluster.stopCleanly(node);
                changed.add(node);
                cluster.start(node);
                cluster.awaitReady();
            }
            client.call(new Append(List.of("k1", "k2"), "", ", new"));

            assertThat(client.call(new Show("k1", ""))).isEqualTo("both, on its way, NEW");
            assertThat(client.call(new Show("k2", ""))).isEqualTo("in the log, NEW");
            assertHoldsTheEarlyState(client);
        }
    }

    @ParameterizedTest
    @MethodSource("releasesAndStores")
    void aBackupRestores(Path release, StoreKind store) {
        try (LocalCluster cluster = LocalCluster.of(Notes::new)
                        .replicas(1)
                        .configure(settings -> settings.store(store))
                        .start();
                Client client = cluster.client()) {
            Admin.of(cluster.config()).restore(release.resolve("backup"), new Notes());

            assertThat(client.call(new Show("k1", ""))).isEqualTo("both");
            assertHoldsTheEarlyState(client);
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aPartitionThatLacksItsDirectoryAtTheUpgradeServesNothingUntilThatIsBack(Path release) throws IOException {
        copyData(release, "p0r0");
        try (DurableCluster cluster = cluster(copy)) {
            cluster.start("p0r0");
            cluster.start("p1r0");
            eventually(() -> String.valueOf(cluster.status("p1r0").problem()).contains("started without its data"));
            cluster.stop("p1r0");
            cluster.wipe("p1r0");
            copyData(release, "p1r0");
            cluster.start("p1r0");
            try (Client client = cluster.client().connect()) {
                eventually(() -> client.call(new Show("k1", "")).equals("both, on its way"));
            }
        }
    }

    /** Writes the directory that it is given, in today's formats. */
    public static void main(String[] args) throws IOException {
        Path release = Files.createDirectories(Path.of(args[0]));
        try (DurableCluster cluster = cluster(release.resolve("data")).startAll();
                Client client = cluster.client().connect()) {
            client.call(new Append(List.of("k0", "k1"), "", "both"));
            client.call(new Append(List.of("k3"), "row", "naïve"));
            client.call(new Remind(Instant.now().plusSeconds(30), new Append(List.of("k5"), "", "rang")));
            cluster.admin().backup(release.resolve("backup"));
            cluster.stop("p1r0");
            CompletableFuture<Void> unanswered = client.submit(new Append(List.of("k0", "k1"), "", ", on its way"));
            client.call(new Append(List.of("k4"), "", ""));
            List<Path> before = cluster.files("p0r0", "snapshot-");
            eventually(() -> {
                client.call(new Append(List.of("k4"), "", ""));
                return !cluster.files("p0r0", "snapshot-").equals(before);
            });
            client.call(new Append(List.of("k2"), "", "in the log"));
            cluster.stop("p0r0");
            assertThat(unanswered).isNotDone();
            for (Node node : cluster.config().nodes()) {
                Files.delete(cluster.directory(node.name()).resolve("lock"));
            }
        }
    }

    private void copyData(Path release, String node) throws IOException {
        Path data = release.resolve("data");
        try (Stream<Path> files = Files.walk(data.resolve(node))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path target = copy.resolve(data.relativize(file));
                Files.createDirectories(target.getParent());
                Files.copy(file, target);
            }
        }
    }

    private static void assertHoldsTheEarlyState(Client client) {
        assertThat(client.call(new Show("k3", "row"))).isEqualTo("naïve");
        eventually(() -> client.call(new Show("k5", "")).equals("rang"));
    }

    private static DurableCluster cluster(Path data) {
        return cluster(data, node -> new Notes());
    }

    private static DurableCluster cluster(Path data, Function<String, StateMachine> services) {
        return new DurableCluster(
                DurableCluster.settings(data, 2, 1)
                        .name("stored")
                        .snapshotAfterBytes(1 << 10)
                        .build(),
                services);
    }
}
