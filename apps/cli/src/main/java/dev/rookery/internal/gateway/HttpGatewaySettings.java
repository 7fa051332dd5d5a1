package dev.rookery.internal.gateway;

import dev.rookery.internal.client.runtime.ClientRuntime;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How an {@link HttpGateway} listens and calls.
 *
 * @param port 0 for any free port
 * @param certificate the PEM file with the port's certificate and key; null for plain text
 * @param clientAuthority the PEM file with the authorities of the clients' certificates; null if they need none
 * @param timeout of a call to the cluster
 */
public record HttpGatewaySettings(
        String host,
        int port,
        @Nullable Path certificate,
        @Nullable Path clientAuthority,
        int maxConnections,
        Duration timeout) {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

    public HttpGatewaySettings {
        if (port < 0 || port > 65_535) {
            throw new IllegalArgumentException("The gateway's port must be between 0 and 65535, not " + port + ".");
        } else if (maxConnections < 1) {
            throw new IllegalArgumentException("The gateway's limit on connections must be at least 1.");
        } else if (clientAuthority != null && certificate == null) {
            throw new IllegalArgumentException(
                    "Clients can show certificates only with TLS; give the gateway a certificate too.");
        }
        ClientRuntime.checkedTimeout(timeout);
    }
}
