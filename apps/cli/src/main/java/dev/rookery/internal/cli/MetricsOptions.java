package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.config.ClusterFile;
import dev.rookery.internal.server.BindPolicy;
import dev.rookery.internal.util.MessageText;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The address of a server's or a gateway's {@link MetricsHttpServer}. */
final class MetricsOptions {
    @Option(
            names = "--metrics-port",
            paramLabel = "N",
            description = "Serves /metrics, /live and /ready over HTTP, on this port.")
    @Nullable
    Integer port;

    @Option(
            names = "--metrics-bind",
            paramLabel = "HOST",
            description =
                    "The address for --metrics-port. Beyond loopback it needs allow-plaintext. Default: ${DEFAULT-VALUE}.")
    String host = ClusterFile.DEFAULT_HOST;

    /**
     * Returns null if no port was given.
     *
     * @param secret what the meters show, for the refusal of an address beyond loopback
     */
    @Nullable
    MetricsHttpServer start(ClusterConfig config, String secret) {
        if (port == null) {
            return null;
        }
        if (!BindPolicy.allowsPlaintext(config, host)) {
            throw new UsageException("The metrics would show " + secret + " to anyone who reaches "
                    + MessageText.line(host) + "; on a private network, set allow-plaintext.");
        }
        return new MetricsHttpServer(host, ArgumentChecks.inRange("--metrics-port", port, 1, 65_535));
    }
}
