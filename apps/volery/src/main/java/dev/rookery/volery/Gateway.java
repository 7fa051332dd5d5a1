package dev.rookery.volery;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.internal.tls.GatewayTls;
import dev.rookery.internal.volery.gateway.GatewayServer;
import dev.rookery.internal.volery.gateway.GatewaySettings;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Speaks ZooKeeper's protocol in front of a cluster that runs {@link Volery}. It keeps nothing that a client would miss, so run any
 * number, and give clients several in their connect string.
 */
public final class Gateway implements AutoCloseable {
    public static final Duration DEFAULT_MIN_TIMEOUT = Duration.ofSeconds(4);
    public static final Duration DEFAULT_MAX_TIMEOUT = Duration.ofSeconds(40);
    public static final int DEFAULT_MAX_CONNECTIONS = 4096;

    private final GatewayServer server;

    private Gateway(GatewayServer server) {
        this.server = server;
    }

    public static Builder of(ClusterConfig config) {
        if (config.faults() == Faults.BYZANTINE) {
            throw new IllegalArgumentException("Byzantine mode does not protect Volery's gateways, and so has none.");
        }
        return new Builder(config);
    }

    public InetSocketAddress address() {
        return server.address();
    }

    /** Its address as ZooKeeper's clients take it, such as {@code 127.0.0.1:2181}. */
    public String connectString() {
        return NetUtil.toSocketAddressString(
                address().getAddress().getHostAddress(), address().getPort());
    }

    /** Drops its connections. Their sessions live on, for their timeouts. */
    @Override
    public void close() {
        server.close();
    }

    /** A gateway's settings. */
    public static final class Builder {
        private final ClusterConfig config;
        private InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        private Duration minTimeout = DEFAULT_MIN_TIMEOUT;
        private Duration maxTimeout = DEFAULT_MAX_TIMEOUT;
        private int maxConnections = DEFAULT_MAX_CONNECTIONS;
        private long maxHeldBytes = Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 4);

        private @Nullable Path certificate;
        private @Nullable Path clientAuthority;

        private Builder(ClusterConfig config) {
            this.config = config;
        }

        /** Where it listens. Default: loopback, on a port that the system picks. */
        public Builder address(InetSocketAddress address) {
            if (address.isUnresolved()) {
                throw new IllegalArgumentException("The gateway's host is unknown; give an address of this machine.");
            }
            this.address = address;
            return this;
        }

        /** Has its port speak TLS, with the certificate and the key in this PEM file. Default: plain text. */
        public Builder tls(Path certificateAndKey) {
            this.certificate = requireNonNull(certificateAndKey);
            return this;
        }

        /** With {@link #tls}, takes only clients whose certificates an authority in this PEM file has issued. */
        public Builder requireClientsOf(Path authority) {
            this.clientAuthority = requireNonNull(authority);
            return this;
        }

        /** The range into which the timeouts that clients ask for are brought. Default: 4 to 40 seconds, as in ZooKeeper. */
        public Builder sessionTimeouts(Duration min, Duration max) {
            if (min.compareTo(Duration.ofMillis(100)) < 0
                    || min.compareTo(max) > 0
                    || max.compareTo(Duration.ofDays(1)) > 0) {
                throw new IllegalArgumentException(
                        "Session timeouts must be between 100 ms and a day, and the least comes first.");
            }
            this.minTimeout = min;
            this.maxTimeout = max;
            return this;
        }

        /** Further ones are closed at once. Default: 4,096. */
        public Builder maxConnections(int maxConnections) {
            if (maxConnections < 1 || maxConnections > 65_536) {
                throw new IllegalArgumentException(
                        "A gateway can have 1 to 65536 connections, not " + maxConnections + ".");
            }
            this.maxConnections = maxConnections;
            return this;
        }

        /**
         * What all connections may hold in calls, unread replies, watches and events. Beyond it, those that hold the most are closed.
         * Default: 256 MiB, or a quarter of the heap if that is less.
         */
        public Builder maxHeldBytes(long maxHeldBytes) {
            if (maxHeldBytes < 4 << 20) {
                throw new IllegalArgumentException("A gateway needs at least 4 MiB for its connections.");
            }
            this.maxHeldBytes = maxHeldBytes;
            return this;
        }

        /**
         * Listens, and returns. The cluster need not be up yet.
         * @throws IllegalArgumentException if a certificate cannot be used, or it would listen beyond loopback in plain
         *     text and the cluster's settings do not allow that
         * @throws java.io.UncheckedIOException if the address cannot be bound
         */
        public Gateway start() {
            return new Gateway(new GatewayServer(
                    config,
                    new GatewaySettings(
                            address,
                            (int) minTimeout.toMillis(),
                            (int) maxTimeout.toMillis(),
                            maxConnections,
                            maxHeldBytes,
                            security())));
        }

        private @Nullable GatewayTls security() {
            if (certificate == null) {
                if (clientAuthority != null) {
                    throw new IllegalArgumentException(
                            "A gateway can check its clients' certificates only over TLS; give it one of its own.");
                }
                if (!address.getAddress().isLoopbackAddress() && !config.allowPlaintext()) {
                    throw new IllegalArgumentException("The gateway would listen on "
                            + address.getAddress().getHostAddress()
                            + " in plain text; give it a certificate, or on a private network set allow-plaintext.");
                }
                return null;
            }
            return new GatewayTls(certificate, clientAuthority);
        }
    }
}
