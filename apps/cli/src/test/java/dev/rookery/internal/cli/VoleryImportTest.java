package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.ZooDefs.Ids.CREATOR_ALL_ACL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rookery.Client;
import dev.rookery.ListKeys;
import dev.rookery.volery.Gateway;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.Adler32;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.atomic.DistributedAtomicLong;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.queue.SimpleDistributedQueue;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.persistence.SnapStream.StreamMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VoleryImportTest {
    private static final byte[] EMPTY = {};
    private static final int LOG_HEADER_BYTES = 16;
    private static final int TXN_HEADER_BYTES = 12;

    /** Its children go when their time is up, so it is left out of comparisons. */
    private static final String EXPIRING = "/expiring";

    @TempDir
    Path directory;

    @Test
    void aZooKeeperThatCuratorFilledComparesEqualAndCuratorGoesOn() throws Exception {
        Map<String, String> expected;
        Path copy;
        long lastZxid;
        try (SourceZooKeeper source = new SourceZooKeeper(directory.resolve("source"))) {
            try (CuratorFramework curator = curator(source.connectString())) {
                lastZxid = fill(curator, source);
                copy = source.copyTo(directory.resolve("copy"));
            }
            // The end of the only session has removed its ephemerals, as the import does.
            try (CuratorFramework curator = curator(source.connectString())) {
                expected = nodes(curator);
            }
        }
        Path logs = Files.createDirectory(directory.resolve("logs"));
        for (Path log : files(copy, "log")) {
            Files.move(log, logs.resolve(log.getFileName()));
        }

        try (Servers servers = volery(2)) {
            importing(servers, copy.getParent()).assertFailed(2, "has no transaction log", "--log-dir");
            JsonNode report = importing(servers, copy.getParent(), "--log-dir", logs, "--json")
                    .json();
            assertThat(report.get("zxid").asText()).isEqualTo("0x" + Long.toHexString(lastZxid));
            assertThat(Stream.of("droppedSessions", "droppedEphemerals", "droppedQuotas")
                            .map(name -> report.get(name).asInt()))
                    .containsExactly(1, 2, 1);
            importing(servers, copy, "--log-dir", logs).assertFailed(2, "not empty");

            try (Gateway gateway = Gateway.of(servers.config()).start();
                    CuratorFramework curator = curator(gateway.connectString())) {
                assertThat(nodes(curator)).containsExactlyEntriesOf(expected);
                goOn(curator, lastZxid);
            }
        }
    }

    @Test
    void aDamagedOrPartialDirectoryIsRefusedAndLoadsNothing() throws Exception {
        Path whole;
        try (SourceZooKeeper source = new SourceZooKeeper(directory.resolve("source"));
                CuratorFramework curator = curator(source.connectString())) {
            for (StreamMode mode : List.of(StreamMode.GZIP, StreamMode.CHECKED)) {
                curator.create().forPath("/before-" + mode, "some data".getBytes(UTF_8));
                source.snapshot(mode);
            }
            curator.create().forPath("/last", "last data".getBytes(UTF_8));
            whole = source.copyTo(directory.resolve("whole"));
            curator.create().forPath("/" + "x".repeat(5000));
            source.copyTo(directory.resolve("long"));
        }
        try (Servers servers = volery(1);
                Client client = Client.connect(servers.config())) {
            importing(servers, directory.resolve("absent")).assertFailed(2, "Cannot read");
            importing(servers, directory).assertFailed(2, "has no snapshot");
            importing(servers, directory.resolve("long")).assertFailed(2, "cannot hold the node", "4096");
            importing(servers, changed(whole, "snapshot", bytes -> flip(bytes, "some data")))
                    .assertFailed(2, "is damaged (CRC");
            importing(servers, changed(whole, "snapshot", bytes -> Arrays.copyOf(bytes, bytes.length / 2)))
                    .assertFailed(2, "cut off");
            importing(servers, changed(whole, "snapshot", bytes -> Arrays.copyOf(bytes, bytes.length - 1)))
                    .assertFailed(2, "cut off");
            importing(servers, changed(whole, "log", bytes -> flip(bytes, "last data")))
                    .assertFailed(2, "fails its checksum");
            importing(servers, changed(whole, "log", bytes -> Arrays.copyOf(bytes, 40)))
                    .assertFailed(2, "cut off or torn");
            importing(servers, changed(whole, "log", bytes -> Arrays.copyOf(Arrays.copyOf(bytes, 40), 999)))
                    .assertFailed(2, "cut off or torn");
            importing(servers, changed(whole, "log", bytes -> {
                        Arrays.fill(bytes, LOG_HEADER_BYTES, LOG_HEADER_BYTES + TXN_HEADER_BYTES, (byte) 0);
                        return bytes;
                    }))
                    .assertFailed(2, "cut off or torn");

            importing(servers, changed(whole, "log", bytes -> withChecksum(flip(bytes, "last data"))))
                    .assertFailed(2, "does not match the digest");

            // A snapshot can show transactions after the zxid in its name, and then the logs must reach them.
            Path early = SourceZooKeeper.copy(whole, directory.resolve("early"));
            Files.move(early.resolve("snapshot.3"), early.resolve("snapshot.2"));
            for (String name : List.of("snapshot.2.gz", "log.3", "log.4")) {
                Files.delete(early.resolve(name));
            }
            importing(servers, early).assertFailed(2, "shows the zxid 0x3, but the transaction logs end at 0x2");

            // Without the newest snapshot, the compressed one needs both logs after it.
            Files.delete(whole.resolve("snapshot.3"));
            Path gap = SourceZooKeeper.copy(whole, directory.resolve("gap"));
            Files.delete(gap.resolve("log.3"));
            importing(servers, gap).assertFailed(2, "between 0x2 and 0x4 are missing");

            assertThat(client.call(new ListKeys("", 1))).isEmpty();
            assertThat(importing(servers, whole).lines())
                    .singleElement()
                    .asString()
                    .startsWith("Imported 5 nodes, up to the zxid 0x4.");
        }
    }

    /** Returns the last zxid. The session still leads a latch and holds a lock. */
    private static long fill(CuratorFramework curator, SourceZooKeeper source) throws Exception {
        ZooKeeper zk = curator.getZookeeperClient().getZooKeeper();
        for (String path : List.of(
                "/lock",
                "/latch",
                EXPIRING,
                "/zookeeper/own",
                "/zookeeper/quota/lock",
                "/zookeeper/quota/lock/zookeeper_stats",
                "/zookeeper/quota/lock/zookeeper_limits")) {
            zk.create(path, "count=99,bytes=-1".getBytes(UTF_8), OPEN_ACL_UNSAFE, PERSISTENT);
        }
        SimpleDistributedQueue queue = new SimpleDistributedQueue(curator, "/queue");
        for (byte i = 0; i < 10; i++) {
            queue.offer(new byte[] {i});
        }
        zk.create("/guarded", new byte[900_000], CREATOR_ALL_ACL, PERSISTENT);
        zk.create("/null", null, OPEN_ACL_UNSAFE, PERSISTENT);
        zk.create("/unused", EMPTY, OPEN_ACL_UNSAFE, CreateMode.CONTAINER);
        zk.create("/lasting", EMPTY, OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_WITH_TTL, null, 3_600_000);
        zk.create(EXPIRING + "/brief", EMPTY, OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_WITH_TTL, null, 1);
        curator.create().creatingParentContainersIfNeeded().forPath(EXPIRING + "/box/item");
        LeaderLatch latch = new LeaderLatch(curator, "/latch");
        latch.start();
        assertThat(latch.await(1, TimeUnit.MINUTES)).isTrue();

        source.snapshot(StreamMode.SNAPPY);
        for (int i = 0; i < 7; i++) {
            queue.take();
            counter(curator).increment();
        }
        zk.delete(EXPIRING + "/box/item", -1);
        zk.setACL("/null", CREATOR_ALL_ACL, -1);
        zk.multi(List.of(
                Op.create("/été", new byte[3000], OPEN_ACL_UNSAFE, PERSISTENT), Op.setData("/été", new byte[5], 0)));
        new InterProcessMutex(curator, "/lock").acquire();
        return zk.setData("/", new byte[1], -1).getMzxid();
    }

    private static void goOn(CuratorFramework curator, long lastZxid) throws Exception {
        SimpleDistributedQueue queue = new SimpleDistributedQueue(curator, "/queue");
        queue.offer(new byte[] {10});
        assertThat(curator.checkExists().forPath("/queue/qn-0000000010").getCzxid())
                .isGreaterThan(lastZxid);
        for (byte i = 7; i <= 10; i++) {
            assertThat(queue.take()).containsExactly(i);
        }
        assertThat(counter(curator).increment().postValue()).isEqualTo(8);
        assertThat(new InterProcessMutex(curator, "/lock").acquire(1, TimeUnit.MINUTES))
                .isTrue();
        await().atMost(Servers.PATIENCE)
                .until(() -> curator.getChildren().forPath(EXPIRING).isEmpty());
        assertThat(curator.getChildren().forPath("/")).contains("unused", "lasting");
    }

    /** Every node's data, ACL, children and stat. Volery has its own nodes for the configuration and for quotas. */
    private static Map<String, String> nodes(CuratorFramework curator) throws Exception {
        Map<String, String> nodes = new TreeMap<>();
        List<String> paths = new ArrayList<>(List.of("/"));
        for (int i = 0; i < paths.size(); i++) {
            String path = paths.get(i);
            if (!List.of(EXPIRING, "/zookeeper/quota", "/zookeeper/config").contains(path)) {
                Stat stat = new Stat();
                byte[] data = curator.getData().storingStatIn(stat).forPath(path);
                List<String> children =
                        curator.getChildren().forPath(path).stream().sorted().toList();
                nodes.put(path, Arrays.hashCode(data) + " " + curator.getACL().forPath(path) + children + stat);
                children.forEach(child -> paths.add((path.equals("/") ? "/" : path + "/") + child));
            }
        }
        return nodes;
    }

    private Servers volery(int partitions) throws IOException {
        Servers servers = new Servers(directory.resolve("volery"), partitions, 1);
        servers.set("app", "volery");
        servers.startAllHere();
        return servers;
    }

    private static CliCall importing(Servers servers, Object... arguments) {
        return CliCall.rookery(
                Stream.concat(Stream.of("volery", "import", "--config", servers.file), Stream.of(arguments))
                        .toArray());
    }

    /** A copy of the directory, in which the newest file of that kind is changed. */
    private Path changed(Path whole, String kind, UnaryOperator<byte[]> change) throws IOException {
        Path copy = SourceZooKeeper.copy(whole, Files.createTempDirectory(directory, "changed"));
        List<Path> files = files(copy, kind);
        Path newest = files.get(files.size() - 1);
        Files.write(newest, change.apply(Files.readAllBytes(newest)));
        return copy;
    }

    private static byte[] flip(byte[] bytes, String text) {
        bytes[new String(bytes, ISO_8859_1).indexOf(text)] ^= 1;
        return bytes;
    }

    /** Makes the checksum of a log's first transaction fit its bytes again. */
    private static byte[] withChecksum(byte[] log) {
        ByteBuffer buffer = ByteBuffer.wrap(log);
        Adler32 checksum = new Adler32();
        checksum.update(log, LOG_HEADER_BYTES + TXN_HEADER_BYTES, buffer.getInt(LOG_HEADER_BYTES + Long.BYTES));
        return buffer.putLong(LOG_HEADER_BYTES, checksum.getValue()).array();
    }

    /** In the order of their zxids, if those have one digit. */
    private static List<Path> files(Path directory, String kind) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.getFileName().toString().startsWith(kind))
                    .sorted()
                    .toList();
        }
    }

    private static DistributedAtomicLong counter(CuratorFramework curator) {
        return new DistributedAtomicLong(curator, "/counter", new RetryOneTime(1));
    }

    private static CuratorFramework curator(String connectString) {
        CuratorFramework curator = CuratorFrameworkFactory.builder()
                .connectString(connectString)
                .retryPolicy(new RetryOneTime(1))
                .authorization("digest", "ann:secret".getBytes(UTF_8))
                .defaultData(EMPTY)
                .build();
        curator.start();
        return curator;
    }
}
