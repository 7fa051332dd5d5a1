package dev.rookery.volery;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.Health;
import dev.rookery.internal.tls.GatewayTls;
import dev.rookery.internal.volery.gateway.GatewayServer;
import dev.rookery.internal.volery.gateway.GatewaySettings;
import dev.rookery.internal.volery.gateway.SaslAcceptor;
import dev.rookery.internal.volery.tree.AuthInfo;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/**
 * Speaks ZooKeeper's protocol in front of a cluster that runs {@link Volery}. A gateway keeps no durable state, so you
 * can run any number of them and list several in a client's connect string.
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
            throw new IllegalArgumentException(
                    "Byzantine mode does not protect Volery's gateways, so it cannot run them.");
        }
        return new Builder(config);
    }

    public InetSocketAddress address() {
        return server.address();
    }

    /** The gateway's address in the form that ZooKeeper's clients take, such as {@code 127.0.0.1:2181}. */
    public String connectString() {
        return NetUtil.toSocketAddressString(
                address().getAddress().getHostAddress(), address().getPort());
    }

    /**
     * For liveness and readiness checks. It reads from every partition, and so can block for three seconds. The gateway
     * is {@link Health#READY} if they all answer and it accepts connections, and {@link Health#DOWN} if it is closed or
     * its thread has not responded for ten seconds.
     */
    public Health health() {
        return server.health();
    }

    /**
     * Publishes meters named {@code rookery.volery.*} in the registry, until the gateway is closed.
     *
     * @throws IllegalStateException if the gateway is closed, or already publishes to a registry
     */
    public void publishMetrics(MeterRegistry registry) {
        server.publishMetrics(requireNonNull(registry));
    }

    /** Closes all connections. Their sessions stay alive until they time out. */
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

        private boolean listsClients;
        private @Nullable Path certificate;
        private @Nullable Path clientAuthority;
        private @Nullable Path jaasFile;
        private boolean removesHost;
        private boolean removesRealm;
        private final Set<AuthInfo> superusers = new HashSet<>();

        private Builder(ClusterConfig config) {
            this.config = config;
        }

        /** The address to listen on. Default: loopback, on a port that the system picks. */
        public Builder address(InetSocketAddress address) {
            if (address.isUnresolved()) {
                throw new IllegalArgumentException("The gateway's host is unknown; give an address of this machine.");
            }
            this.address = address;
            return this;
        }

        /** Enables TLS, with the certificate and the key in this PEM file. Default: plain text. */
        public Builder tls(Path certificateAndKey) {
            this.certificate = requireNonNull(certificateAndKey);
            return this;
        }

        /**
         * With {@link #tls}, accepts only clients with a certificate issued by an authority in this PEM file. The
         * certificate's subject is the client's identity in the scheme {@code x509}.
         */
        public Builder requireClientsOf(Path authority) {
            this.clientAuthority = requireNonNull(authority);
            return this;
        }

        /**
         * Lets clients log in by SASL, with DIGEST-MD5 or Kerberos, as the section {@code Server} of this JAAS file
         * says. The file has the form that ZooKeeper takes. Default: SASL fails.
         */
        public Builder sasl(Path jaasFile) {
            this.jaasFile = requireNonNull(jaasFile);
            return this;
        }

        /**
         * Which parts of a Kerberos principal such as {@code kafka/host@REALM} are left out of a client's identity. It
         * applies only to the gateway's own realm. Default: none.
         */
        public Builder shortenPrincipals(boolean removeHost, boolean removeRealm) {
            this.removesHost = removeHost;
            this.removesRealm = removeRealm;
            return this;
        }

        /**
         * Adds an identity that passes every ACL at this gateway. Default: none.
         *
         * @param identity as in an ACL: {@code digest:NAME:HASH}, {@code sasl:NAME} or {@code x509:SUBJECT}
         */
        public Builder superuser(String identity) {
            String[] parts = identity.split(":", 2);
            AuthInfo named = new AuthInfo(parts[0], parts.length == 2 ? parts[1] : "");
            if (named.id().isBlank()
                    || !named.isAuthenticated()
                    || !named.isValid()
                    || (named.scheme().equals(AuthInfo.DIGEST) && !named.id().matches(".*:[A-Za-z0-9+/]{27}="))) {
                throw new IllegalArgumentException("A superuser is sasl:NAME, x509:SUBJECT, or digest:NAME:HASH with"
                        + " the SHA-1 of NAME:PASSWORD in Base64.");
            }
            superusers.add(
                    named.scheme().equals(AuthInfo.X509)
                            ? new AuthInfo(AuthInfo.X509, new X500Principal(named.id()).getName())
                            : named);
            return this;
        }

        /**
         * The range to which the session timeouts that clients request are clamped. Default: 4 to 40 seconds, as in
         * ZooKeeper.
         */
        public Builder sessionTimeouts(Duration min, Duration max) {
            if (min.compareTo(Duration.ofMillis(100)) < 0
                    || min.compareTo(max) > 0
                    || max.compareTo(Duration.ofDays(1)) > 0) {
                throw new IllegalArgumentException(
                        "Session timeouts must be between 100 ms and a day, with the minimum first.");
            }
            this.minTimeout = min;
            this.maxTimeout = max;
            return this;
        }

        /** The most open connections. Further connections are closed at once. Default: 4,096. */
        public Builder maxConnections(int maxConnections) {
            if (maxConnections < 1 || maxConnections > 65_536) {
                throw new IllegalArgumentException(
                        "A gateway can have 1 to 65536 connections, not " + maxConnections + ".");
            }
            this.maxConnections = maxConnections;
            return this;
        }

        /**
         * The memory that all connections together may use for calls, unread replies, watches and events. Above this
         * limit, the connections that use the most are closed. Default: 256 MiB, or a quarter of the heap if that is
         * less.
         */
        public Builder maxHeldBytes(long maxHeldBytes) {
            if (maxHeldBytes < 4 << 20) {
                throw new IllegalArgumentException("A gateway needs at least 4 MiB for its connections.");
            }
            this.maxHeldBytes = maxHeldBytes;
            return this;
        }

        /**
         * Whether the four-letter words {@code stat} and {@code cons}, which show the clients' addresses and sessions,
         * are answered to other hosts too. Default: only to loopback.
         */
        public Builder listClients(boolean toAnyHost) {
            this.listsClients = toAnyHost;
            return this;
        }

        /**
         * Starts listening, and returns the gateway. The cluster need not be up yet.
         *
         * @throws IllegalArgumentException if a certificate or the JAAS file cannot be used, or the gateway would listen
         *     beyond loopback in plain text and the cluster's settings do not allow that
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
                            listsClients,
                            security(),
                            jaasFile == null ? null : new SaslAcceptor(jaasFile, removesHost, removesRealm),
                            Set.copyOf(superusers))));
        }

        private @Nullable GatewayTls security() {
            if (certificate == null) {
                if (clientAuthority != null) {
                    throw new IllegalArgumentException(
                            "A gateway can check its clients' certificates only over TLS; give the gateway a certificate too.");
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
