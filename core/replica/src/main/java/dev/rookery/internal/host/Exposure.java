package dev.rookery.internal.host;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.config.Names;
import dev.rookery.internal.engine.EngineProvider;
import dev.rookery.internal.netty.Tls;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Text;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Keeps a server from listening in a way that its operator has not chosen. */
final class Exposure {
    private Exposure() {}

    /** The node's side of TLS, or null. An {@link IllegalArgumentException} says why it must not start. */
    static @Nullable Tls check(ClusterConfig config, Node self, EngineProvider engine) {
        Tls tls = Tls.of(config);
        if (tls != null && !tls.self().equals(new Peer(Peer.Role.REPLICA, self.name()))) {
            throw new IllegalArgumentException(
                    self.name() + " has the " + Names.of(tls.self().role()) + " certificate of "
                            + Text.quote(tls.self().name()) + "; give it a replica's, of its own name.");
        }
        boolean encrypted = tls != null && engine instanceof EngineProvider.Durable;
        if (!encrypted && !config.allowPlaintext() && isBeyondLoopback(self.host())) {
            throw new IllegalArgumentException(self.name() + " would let anyone who reaches " + self.host()
                    + " take over the cluster"
                    + (tls == null ? "; set up TLS" : ", since the engine " + engine.name() + " has no TLS; use raft")
                    + ", or on a private network set allow-plaintext.");
        }
        return tls;
    }

    /** A name that is not known now may be by the time that it is bound. */
    private static boolean isBeyondLoopback(String host) {
        InetSocketAddress address = new InetSocketAddress(host, 0);
        return address.isUnresolved() || !address.getAddress().isLoopbackAddress();
    }
}
