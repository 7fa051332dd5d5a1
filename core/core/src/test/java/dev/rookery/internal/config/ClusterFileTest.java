package dev.rookery.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.Ordering;
import dev.rookery.PlacementKind;
import dev.rookery.Repartitioning;
import dev.rookery.Settling;
import dev.rookery.StoreKind;
import dev.rookery.scheduling.SchedulerKind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterFileTest {
    private static final String FULL = """
            version: 1
            name: shop
            app: kv
            engine: bft-smart
            scheduler: hybrid
            workers: 7
            max-command-size: 2MiB
            session-lifetime: 5m
            leader-timeout: 750ms
            nodes:
              p1r0: {host: "::1", port: 7002, engine-port: 7003}
              p0r0:
                port: 7000
                engine-port: 7001
            rounds-ahead: 3
            ordering: rounds
            round-length: 10ms
            settling: delayed-execution
            caching: speculative
            cached-objects: 500
            max-cached-size: 1MiB
            data: disks/one
            snapshot-after: 3MiB
            """;

    @TempDir
    Path directory;

    @Test
    void everySettingIsReadAndAHostIsLoopbackUnlessGiven() throws IOException {
        assertIsFull(load(FULL));
    }

    @Test
    void aStoreLimitMayBeInGigabytes() throws IOException {
        assertThat(load(FULL + "store-limit: 5GiB\n").toBuilder().build().storeLimitBytes())
                .hasValue(5L << 30);
    }

    @Test
    void whatIsLeftOutHasTheBuildersDefault() throws IOException {
        ClusterConfig config = load("{version: 1, name: shop, nodes: {p0r0: {port: 1, engine-port: 2}}}");
        assertThat(config)
                .usingRecursiveComparison()
                .isEqualTo(ClusterConfig.builder()
                        .name("shop")
                        .dataDirectory(directory.resolve("data"))
                        .nodes(List.of(new Node(0, 0, "127.0.0.1", 1, 2)))
                        .build());
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileAsWindowsSavesItReadsTheSame(String encoding) throws IOException {
        assertIsFull(load(("\uFEFF" + FULL.replace("\n", "\r\n")).getBytes(encoding)));
    }

    @Test
    void aFilePastedWithNoBreakSpacesReadsTheSame() throws IOException {
        assertIsFull(load(FULL.replace(' ', '\u00A0')));
    }

    @Test
    void letterCaseMattersOnlyInNamesAndPaths() throws IOException {
        assertIsFull(load(FULL.toUpperCase(Locale.ROOT)
                .replace("SHOP", "shop")
                .replace("KV", "kv")
                .replace("DISKS/ONE", "disks/one")));
        assertIsFull(load(FULL.toLowerCase(Locale.ROOT)));
        assertThatThrownBy(() -> load(FULL + "Workers: 8")).hasMessageContaining(":24: \"Workers\" is given twice");
    }

    @Test
    void aVariableOverridesOrAddsItsSettingAndIsNamedIfItIsWrong() throws IOException {
        Path file = Files.writeString(directory.resolve("cluster.yaml"), FULL);

        ClusterConfig config = ClusterConfig.load(
                file,
                Map.of(
                        "ROOKERY_LEADER_TIMEOUT",
                        "3s",
                        "ROOKERY_NODES_P0R0_HOST",
                        "localhost",
                        "ROOKERY_WORKERS",
                        " ",
                        "ROOKERY_VERSION",
                        "0.3.1",
                        "ROOKERY_PORT",
                        "tcp://10.0.0.1:7400"));

        assertThat(config.leaderTimeout()).hasSeconds(3);
        assertThat(config.node("p0r0").host()).isEqualTo("localhost");
        assertThat(config.workers()).isEqualTo(7);
        assertThatThrownBy(() -> ClusterConfig.load(file, Map.of("ROOKERY_WORKERS", "many")))
                .hasMessageStartingWith("The variable ROOKERY_WORKERS: \"many\" is not a count");
    }

    @Test
    void valuesStayTextWhateverYamlTakesThemFor() throws IOException {
        assertThat(load(FULL.replace("shop", "no")).name()).isEqualTo("no");
        assertThat(load(FULL.replace("shop", "1.10")).name()).isEqualTo("1.10");
        assertThat(load(FULL.replace("workers: 7", "workers: '010'")).workers()).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            version: 1        | version: 2             |  1 | version "2", and this release reads version 1
            version: 1        | # none                 |  2 | "version" is missing
            name: shop        | name: my shop          |  2 | not "my shop"
            app: kv           | app:                   |  3 | "app" needs one value
            app: kv           | app: [kv, coin]        |  3 | "app" needs one value
            app: kv           | name: other            |  3 | "name" is given twice
            app: kv           | app: kv: x             |  3 | not valid YAML
            scheduler: hybrid | schedular: hybrid      |  5 | no setting "schedular" here; the nearest is "scheduler"
            scheduler: hybrid | scheduler: quickest    |  5 | no scheduler "quickest"; use auto, sequential, early, late, hybrid or balanced
            workers: 7        | workers: 0             |  6 | 1 to 1024 workers
            workers: 7        | workers: 7.5           |  6 | "7.5" is not a count
            workers: 7        | workers: 4294967303    |  6 | is not a count
            max-command-size  | maxCommandBytes        |  7 | the nearest is "max-command-size"
            2MiB              | 2                      |  7 | "2" is not a size
            2MiB              | 65MiB                  |  7 | between 1 KiB and 64 MiB
            2MiB              | 4097MiB                |  7 | too large
            5m                | 300                    |  8 | "300" is not a duration
            5m                | 999999999d             |  8 | between a second and a day
            leader-timeout    | timeout                |  9 | the nearest is "leader-timeout"
            p1r0              | first                  | 11 | "first" is not a node's name
            p1r0              | p2r0                   | 10 | Partition 1 has no nodes
            p1r0              | p0r0                   | 12 | "p0r0" is given twice
            "::1"             | "127.0.0.1:7002"       | 11 | is not a host
            port: 7000        | port: 70000            | 12 | between 1 and 65535
            port: 7000        | host: localhost        | 12 | "port" is missing
            port: 7001        | port: 7000             | 10 | Port 7000 is given twice
            engine-port: 7001 | engine_port: 7001      | 14 | the nearest is "engine-port"
            ordering: rounds  | ordering: skeen        | 16 | no ordering "skeen"; use timestamps or rounds
            ordering: rounds  | ordering: timestamps   | 17 | set the ordering to rounds
            ahead: 3          | ahead: 0               | 15 | 1 to 1000 rounds ahead
            10ms              | 2s                     | 17 | between a millisecond and a second
            delayed-execution | late                   | 18 | use delayed-reply or delayed-execution
            speculative       | on                     | 19 | use off, conservative or speculative
            speculative       | off                    | 20 | no effect while caching is off
            objects: 500      | objects: 0             | 20 | 1 to 1048576 objects
            1MiB              | 5MiB                   | 21 | between a byte and 4 MiB
            app: kv | tls: On | 3 | name the directory
            app: kv | allow-plaintext: maybe | 3 | neither true nor false
            app: kv | identity: ../admin | 3 | not "../admin"
            disks/one | ~/rookery              | 22 | without ~ or variables
            disks/one         | /srv/${USER}           | 22 | without ~ or variables
            disks/one         | $HOME/rookery          | 22 | without ~ or variables
            disks/one         | “disks/one”            | 22 | curly quotes
            disks/one         | "D:\\temp"             | 22 | backslashes in single quotes
            """)
    void aMistakeIsRefusedWithItsFileAndLine(String right, String wrong, int line, String words) {
        assertThatThrownBy(() -> load(FULL.replace(right, wrong)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith(directory.resolve("cluster.yaml") + ":" + line + ": ")
                .hasMessageContaining(words)
                .hasMessageNotContaining("\n");
    }

    @Test
    void aDataPathMayHaveSpacesAndSignsThatNoShellExpands() throws IOException {
        assertThat(load(FULL.replace("disks/one", "'my disks/ROOKER~1/d$'")).dataDirectory())
                .contains(directory.resolve("my disks/ROOKER~1/d$"));
    }

    @Test
    void dynamicPlacementIsReadWithItsDetails() throws IOException {
        ClusterConfig config = load("""
                version: 1
                name: shop
                placement: Dynamic
                initial-partitions: 1
                imbalance: 12.5 %
                move-rate: 8 MiB/s
                nodes:
                  p0r0: {port: 1, engine-port: 2}
                  o0: {port: 3, engine-port: 4}
                """);

        assertThat(config.placement()).isEqualTo(PlacementKind.DYNAMIC);
        assertThat(config.repartitioning())
                .isEqualTo(Repartitioning.defaults().withImbalance(0.125).withMoveBytesPerSecond(8 << 20));
    }

    @Test
    void aLaterVersionIsNamedBeforeItsUnknownSettings() {
        assertThatThrownBy(() -> load("quorum: all\nversion: 2"))
                .hasMessageContaining(":2: The file has version \"2\"");
    }

    @Test
    void aFileThatHoldsNoSettingsIsRefusedOnOneLine() {
        assertThatThrownBy(() -> load("# nothing\n")).hasMessageContaining("has no settings");
        assertThatThrownBy(() -> load("- a\n- b\n")).hasMessageContaining("\"key: value\"");
        assertThatThrownBy(() -> load(FULL + "---\n" + FULL)).hasMessageContaining(":24: This is not valid YAML");
        assertThatThrownBy(() -> load("\"a\\nb\": 1"))
                .hasMessageContaining("no setting")
                .hasMessageNotContaining("\n");
        assertThatThrownBy(() -> load("name: \0")).hasMessageContaining("not valid YAML");
        assertThatThrownBy(() -> load(new byte[] {'#', (byte) 0xE9, '\n'})).hasMessageContaining("not in UTF-8");
    }

    @Test
    void sizeAndDepthAreBounded() {
        assertThatThrownBy(() -> load(FULL + "#".repeat(ClusterFile.MAX_BYTES))).hasMessageContaining("over 1 MiB");
        assertThatThrownBy(() -> load("nodes: " + "[".repeat(100_000)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("Depth");
        assertThatThrownBy(() -> load("version: 1\nname: a\nnodes: &loop {p0r0: *loop}"))
                .hasMessageContaining("no setting \"p0r0\"");
    }

    @Test
    void aPathThatIsNoFileIsNamed() {
        Path missing = directory.resolve("missing.yaml");
        assertThatThrownBy(() -> ClusterConfig.load(missing))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageStartingWith(missing + ": There is no such file");
        assertThatThrownBy(() -> ClusterConfig.load(directory)).hasMessageContaining("This is a directory");
    }

    @Test
    void memoryMustBeAskedForByName() throws IOException {
        String neither = """
                version: 1
                name: shop
                tls: tls
                nodes:
                  p0r0: {port: 1, engine-port: 2}
                  p0r1: {port: 3, engine-port: 4}
                  p0r2: {port: 5, engine-port: 6}
                  p0r3: {port: 7, engine-port: 8}
                """;
        assertThat(load(neither).engine()).isEqualTo("raft");
        assertThat(load(neither).dataDirectory()).contains(directory.resolve("data"));
        assertThat(load(neither + "engine: bft-smart").engine()).isEqualTo("bft-smart");
        assertThat(load(neither + "faults: byzantine").engine()).isEqualTo("bft-smart");
        assertThatThrownBy(() -> load(neither + "faults: byzantine\ndata: disk"))
                .hasMessageContaining("needs the engine bft-smart");
    }

    @Test
    void theStoreIsMemoryUnlessTheFileSaysDiskAndItsCacheMayHaveGigabytes() throws IOException {
        String plain = "version: 1\nname: shop\nnodes:\n  p0r0: {port: 1, engine-port: 2}\n";
        ClusterConfig disk =
                load(plain + "store: disk\nstore-cache: 3GiB").toBuilder().build();

        assertThat(load(plain).store()).isEqualTo(StoreKind.MEMORY);
        assertThat(disk.store()).isEqualTo(StoreKind.DISK);
        assertThat(disk.storeCacheBytes()).isEqualTo(3L << 30);
        assertThatThrownBy(() -> load(plain + "store: rocksdb")).hasMessageContainingAll(":5:", "memory", "disk");
        assertThatThrownBy(() -> load(plain + "store-cache: 1KiB")).hasMessageContaining("between 64 KiB and 1 TiB");
    }

    private void assertIsFull(ClusterConfig config) {
        assertThat(config)
                .usingRecursiveComparison()
                .isEqualTo(ClusterConfig.builder()
                        .name("shop")
                        .app("kv")
                        .engine("bft-smart")
                        .dataDirectory(directory.resolve("disks/one"))
                        .snapshotAfterBytes(3 << 20)
                        .scheduler(SchedulerKind.HYBRID)
                        .workers(7)
                        .maxCommandBytes(2 << 20)
                        .sessionLifetime(Duration.ofMinutes(5))
                        .leaderTimeout(Duration.ofMillis(750))
                        .ordering(Ordering.rounds(Duration.ofMillis(10), 3))
                        .settling(Settling.DELAYED_EXECUTION)
                        .caching(new Caching(Caching.Mode.SPECULATIVE, 500, 1 << 20))
                        .nodes(List.of(new Node(0, 0, "127.0.0.1", 7000, 7001), new Node(1, 0, "::1", 7002, 7003)))
                        .build());
    }

    private ClusterConfig load(String text) throws IOException {
        return load(text.getBytes(UTF_8));
    }

    private ClusterConfig load(byte[] content) throws IOException {
        return ClusterConfig.load(Files.write(directory.resolve("cluster.yaml"), content));
    }
}
