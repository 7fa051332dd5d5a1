package dev.rookery.internal.cli;

import dev.rookery.internal.gateway.HttpGatewaySettings;
import dev.rookery.volery.Gateway;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a gateway for HTTP or for Volery listens, and whom it accepts. */
final class ListenOptions {
    @Option(names = "--bind", paramLabel = "HOST", description = "The gateway's address. Default: ${DEFAULT-VALUE}.")
    String host = "127.0.0.1";

    @Option(
            names = "--max-connections",
            paramLabel = "N",
            description = "The most connections to the gateway. Default: ${DEFAULT-VALUE}.")
    int maxConnections = Gateway.DEFAULT_MAX_CONNECTIONS;

    @Option(
            names = "--tls-certificate",
            paramLabel = "FILE",
            description = "Enables TLS on the gateway, with the certificate and key in this PEM file.")
    @Nullable
    Path certificate;

    @Option(
            names = "--tls-clients",
            paramLabel = "FILE",
            description = "Accepts only clients with a certificate issued by an authority in this PEM file.")
    @Nullable
    Path clientAuthority;

    HttpGatewaySettings forHttp(int port, Duration timeout) {
        return new HttpGatewaySettings(host, port, certificate, clientAuthority, maxConnections, timeout);
    }
}
