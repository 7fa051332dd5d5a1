package dev.rookery.internal.volery.gateway;

import dev.rookery.internal.tls.GatewayTls;
import dev.rookery.internal.volery.tree.AuthInfo;
import java.net.InetSocketAddress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** See {@link dev.rookery.volery.Gateway.Builder}. */
public record GatewaySettings(
        InetSocketAddress address,
        int minTimeoutMillis,
        int maxTimeoutMillis,
        int maxConnections,
        long maxHeldBytes,
        boolean listsClients,
        @Nullable GatewayTls tls,
        @Nullable SaslAcceptor sasl,
        Set<AuthInfo> superusers) {}
