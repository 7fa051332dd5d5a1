package dev.rookery.internal.cli;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.SnapStream;

/** One server of Apache ZooKeeper in this JVM, whose files a test imports. */
final class SourceZooKeeper implements AutoCloseable {
    static {
        System.setProperty("zookeeper.extendedTypesEnabled", "true");
        System.setProperty("zookeeper.forceSync", "no");
        System.setProperty("zookeeper.preAllocSize", "16");
    }

    private final Path directory;
    private final ZooKeeperServer server;
    private final ServerCnxnFactory sockets;

    SourceZooKeeper(Path directory) throws IOException, InterruptedException {
        this.directory = Files.createDirectories(directory);
        server = new ZooKeeperServer(directory.toFile(), directory.toFile(), 2000);
        sockets = ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        sockets.startup(server);
    }

    String connectString() {
        return "127.0.0.1:" + sockets.getLocalPort();
    }

    /** Starts a new log and writes a snapshot, as ZooKeeper does after many transactions. */
    void snapshot(SnapStream.StreamMode compression) throws IOException {
        server.getZKDatabase().rollLog();
        SnapStream.setStreamMode(compression);
        server.takeSnapshot();
    }

    /** Copies the files as a crash would leave them now, and returns the copy's {@code version-2}. */
    Path copyTo(Path target) throws IOException {
        return copy(directory.resolve("version-2"), target.resolve("version-2"));
    }

    static Path copy(Path from, Path to) throws IOException {
        Files.createDirectories(to);
        try (Stream<Path> files = Files.list(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(file.getFileName()));
            }
        }
        return to;
    }

    @Override
    public void close() throws IOException {
        sockets.shutdown();
        server.getTxnLogFactory().close();
    }
}
