package dev.rookery.apps.tpcc;

import dev.rookery.Admin;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.Server;
import dev.rookery.testkit.Workload;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The files in {@code stored/format-1/tpcc}. {@link #main} wrote them with the first release's jars, and so uses the
 * public API alone. {@code backup} and the directory {@code snapshot} hold one database. The directory {@code log} also
 * has transactions after its snapshot.
 */
final class FirstReleaseData {
    static final Scale SCALE = new Scale(2, 2, 2, 10);
    static final List<String> KEYS = List.of("items", "w1", "w1/d1", "w1/d2", "w2", "w2/d1", "w2/d2");

    private static final Workload WORKLOAD = new TpccWorkload(SCALE, 2);

    private FirstReleaseData() {}

    /** Writes into the directory that is the argument. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Path root = Path.of(args[0]);
        Path node = root.resolve("log/p0r0");
        ClusterConfig config =
                settings(root.resolve("log")).snapshotAfterBytes(4 << 10).build();
        Server first = Server.start(config, "p0r0", new Tpcc());
        try (first;
                Client client = connect(config)) {
            WORKLOAD.setUp().forEach(client::call);
            transact(client, 0, 8);
            client.call(new Tpcc.Delivery(1, 1, 1));
            Admin.of(config).backup(root.resolve("backup"));
            // That release takes a snapshot only when its log has grown, here by reads.
            while (!hasSnapshot(node)) {
                client.call(new Tpcc.StockLevel(1, 1, 10));
                Thread.sleep(100);
            }
        }
        copy(root.resolve("log"), root.resolve("snapshot"));
        Server second = Server.start(config, "p0r0", new Tpcc());
        try (second;
                Client client = connect(config)) {
            transact(client, 1, 3);
        }
        try (Stream<Path> files = Files.walk(root)) {
            for (Path lock :
                    files.filter(file -> file.toString().endsWith("lock")).toList()) {
                Files.deleteIfExists(lock);
            }
        }
    }

    static ClusterConfig.Builder settings(Path data) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket one = new ServerSocket(0, 1, loopback);
                ServerSocket other = new ServerSocket(0, 1, loopback)) {
            return ClusterConfig.builder()
                    .name("tpcc")
                    .engine("raft")
                    .leaderTimeout(Duration.ofSeconds(1))
                    .workers(2)
                    .dataDirectory(data)
                    .nodes(List.of(new Node(0, 0, "127.0.0.1", one.getLocalPort(), other.getLocalPort())));
        }
    }

    static Client connect(ClusterConfig config) {
        return Client.builder(config).oracle(Layout.BY_WAREHOUSE).ordered(true).connect();
    }

    static void transact(Client client, long seed, int count) {
        List<Workload.User> terminals = List.of(WORKLOAD.user(0, seed), WORKLOAD.user(1, seed));
        for (int i = 0; i < count; i++) {
            Workload.User terminal = terminals.get(i % 2);
            terminal.receive(client.call(terminal.next()));
        }
    }

    static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }

    private static boolean hasSnapshot(Path node) throws IOException {
        try (Stream<Path> files = Files.list(node)) {
            return files.anyMatch(file -> file.getFileName().toString().matches("snapshot-[0-9]+"));
        }
    }
}
