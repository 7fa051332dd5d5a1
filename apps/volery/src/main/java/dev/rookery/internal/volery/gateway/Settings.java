package dev.rookery.internal.volery.gateway;

import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** See {@link dev.rookery.volery.Gateway.Builder}. */
public record Settings(
        InetSocketAddress address,
        int minTimeoutMillis,
        int maxTimeoutMillis,
        int maxConnections,
        long maxHeldBytes,
        @Nullable SslContext tls) {}
