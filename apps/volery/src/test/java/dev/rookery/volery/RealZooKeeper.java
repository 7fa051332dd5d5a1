package dev.rookery.volery;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** One server of Apache ZooKeeper, in this JVM. */
final class RealZooKeeper implements AutoCloseable {
    static {
        System.setProperty("zookeeper.extendedTypesEnabled", "true");
        System.setProperty("zookeeper.forceSync", "no");
        System.setProperty("zookeeper.digest.enabled", "false");
        System.setProperty("zookeeper.preAllocSize", "1024");
    }

    private final ServerCnxnFactory sockets;
    private final ZooKeeperServer server;

    RealZooKeeper(Path directory) throws IOException, InterruptedException {
        server = new ZooKeeperServer(directory.toFile(), directory.toFile(), 2000);
        sockets = ServerCnxnFactory.createFactory(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        sockets.startup(server);
    }

    String connectString() {
        return "127.0.0.1:" + sockets.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        sockets.shutdown();
        server.getTxnLogFactory().close();
    }
}
