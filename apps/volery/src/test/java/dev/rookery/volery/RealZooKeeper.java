package dev.rookery.volery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.volery.tree.AuthInfo;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.auth.SASLAuthenticationProvider;
import org.apache.zookeeper.server.auth.X509AuthenticationProvider;

/** One server of Apache ZooKeeper, in this JVM. */
final class RealZooKeeper implements AutoCloseable {
    /** The credential of the superuser, and its identity in the scheme {@code digest}. */
    static final String SUPER_LOGIN = "root:master";

    static final String SUPER_DIGEST =
            AuthInfo.ofDigest(SUPER_LOGIN.getBytes(UTF_8)).id();

    static {
        Logins.install();
        System.setProperty("zookeeper.authProvider.sasl", SASLAuthenticationProvider.class.getName());
        System.setProperty("zookeeper.authProvider.x509", X509AuthenticationProvider.class.getName());
        System.setProperty("zookeeper.DigestAuthenticationProvider.superDigest", SUPER_DIGEST);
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

    /** Gives the session's connection the identity that a certificate would, since this server has no TLS. */
    void certify(long session, String subject) {
        sockets.getConnections().forEach(connection -> {
            if (connection.getSessionId() == session) {
                connection.addAuthInfo(new Id("x509", subject));
            }
        });
    }

    @Override
    public void close() throws IOException {
        sockets.shutdown();
        server.getTxnLogFactory().close();
    }
}
