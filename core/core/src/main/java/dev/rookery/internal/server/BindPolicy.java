package dev.rookery.internal.server;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.util.MessageText;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** Keeps a server from listening in a way that its operator has not chosen. */
public final class BindPolicy {
    private BindPolicy() {}

    /**
     * Returns the node's TLS setup, or null. Throws {@link IllegalArgumentException} if the settings or certificates
     * forbid a start, and {@link UncheckedIOException} if the node's host name does not resolve.
     */
    static @Nullable Tls check(ClusterConfig config, Node self) {
        Tls tls = Tls.of(config);
        if (tls != null && !tls.self().equals(new PeerIdentity(PeerIdentity.Role.REPLICA, self.name()))) {
            throw new IllegalArgumentException(
                    self.name() + " has the " + EnumNames.of(tls.self().role()) + " certificate of "
                            + MessageText.quote(tls.self().name()) + "; give it a replica's, of its own name.");
        }
        if (tls != null) {
            tls.requireHandshakeWithItself();
        }
        if (new InetSocketAddress(self.host(), 0).isUnresolved()) {
            throw new UncheckedIOException(
                    self.name() + " cannot listen on " + MessageText.quote(self.host())
                            + ", since that name does not resolve here; correct its host, or the name service.",
                    new UnknownHostException(self.host()));
        }
        if (tls == null && !allowsPlaintext(config, self.host())) {
            throw new IllegalArgumentException(self.name() + " would let anyone who reaches " + self.host()
                    + " take over the cluster; set up TLS, or on a private network set allow-plaintext.");
        }
        return tls;
    }

    /**
     * Whether a port without TLS may listen on that host. A name that does not resolve now is not taken for loopback,
     * since it may resolve by the time that the port is bound.
     */
    public static boolean allowsPlaintext(ClusterConfig config, String host) {
        return config.allowPlaintext() || isLoopback(host);
    }

    /**
     * Whether the node would listen on loopback while another node is elsewhere, as when its host name resolves to
     * 127.0.1.1.
     */
    static boolean isOutOfReach(ClusterConfig config, Node self) {
        return isLoopback(self.host())
                && !config.nodes().stream().map(Node::host).distinct().allMatch(BindPolicy::isLoopback);
    }

    private static boolean isLoopback(String host) {
        InetSocketAddress address = new InetSocketAddress(host, 0);
        return !address.isUnresolved() && address.getAddress().isLoopbackAddress();
    }
}
