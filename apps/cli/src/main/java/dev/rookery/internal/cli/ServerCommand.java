package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.Server;
import dev.rookery.StateMachine;
import dev.rookery.internal.environment.DivergedException;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.gateway.HttpGateway;
import dev.rookery.internal.gateway.HttpGatewaySettings;
import dev.rookery.internal.util.MessageText;
import dev.rookery.volery.Gateway;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "server",
        description = "Runs one replica. On SIGTERM it drains, hands over leadership and stops.",
        sortOptions = false)
final class ServerCommand implements Callable<Integer> {

    private static final String LOG_LEVEL = "org.slf4j.simpleLogger.log.dev.rookery";

    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The cluster's cluster.yaml.")
    Path file;

    @Option(names = "--node", required = true, paramLabel = "NAME", description = "Such as p0r1.")
    String nodeName;

    @Mixin
    final ServiceFinder services = new ServiceFinder();

    @Mixin
    final MetricsOptions metrics = new MetricsOptions();

    @Option(
            names = "--volery-port",
            paramLabel = "N",
            description = "Also runs a gateway for ZooKeeper's clients, on this port.")
    @Nullable
    Integer voleryPort;

    @Option(names = "--gateway-port", paramLabel = "N", description = "Also runs an HTTP gateway, on this port.")
    @Nullable
    Integer gatewayPort;

    @Mixin
    final GatewayOptions gatewayOptions = new GatewayOptions();

    @Spec
    CommandSpec spec;

    @Override
    public Integer call() {
        if (voleryPort != null && gatewayPort != null) {
            throw new UsageException("--volery-port and --gateway-port would admit the same clients, and an HTTP client"
                    + " bypasses Volery's ACLs; run a separate \"" + Main.launcher()
                    + " gateway\", with another authority in its --tls-clients.");
        }
        logInfo();
        Thread.setDefaultUncaughtExceptionHandler(ServerCommand::threadDied);
        ClusterConfig config = ArgumentChecks.config(file);
        Node node = ArgumentChecks.checked(() -> config.node(nodeName));
        StateMachine service = services.serviceOf(config, file);

        // A node's host has no certificate but the node's.
        ClusterConfig asGateway = config.toBuilder()
                .identity(config.identity().orElse(node.name()))
                .build();
        try (MetricsHttpServer metricsServer = metrics.start(config, "the hottest keys");
                Gateway gateway = voleryPort == null
                        ? null
                        : gatewayOptions.start(
                                asGateway, file, voleryPort, spec.commandLine().getErr());
                HttpGateway http = gatewayPort == null ? null : startHttpGateway(asGateway, service, gatewayPort);
                Server server = ArgumentChecks.checked(() -> Server.start(config, node.name(), service))) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server, http), "rookery-shutdown"));
            if (metricsServer != null) {
                metricsServer.watch(server);
                if (gateway != null) {
                    metricsServer.watch(gateway, "/volery");
                }
            }
            server.stopped().join();
            return 0;
        } catch (UncheckedIOException e) {
            throw CliException.of(e);
        } catch (CompletionException e) {
            if (e.getCause() instanceof UncheckedIOException explained) {
                throw CliException.of(explained);
            }
            if (e.getCause() instanceof DivergedException diverged) {
                throw new CliException(
                        diverged.getMessage() + "; find the cause, and start it again to have it rebuilt.");
            }
            if (e.getCause() instanceof IOException || e.getCause() instanceof ReplicaFatalError) {
                throw new CliException(node.name() + " stopped. "
                        + MessageText.line(String.valueOf(e.getCause().getMessage())));
            }
            throw new CliException(node.name() + " stopped on a fault (" + e.getCause()
                    + "); remove its cause, and start the node again.");
        }
    }

    /** Must be called before any logger exists. Other commands log only warnings. */
    static void logInfo() {
        System.getProperties().putIfAbsent(LOG_LEVEL, "info");
    }

    /**
     * Halts the JVM if a thread dies of an {@link OutOfMemoryError}, which would leave the server half working. The
     * JVM's own option to exit on that error is too broad: it would also exit when one handler's allocation fails,
     * which should only fail that command.
     */
    private static void threadDied(Thread thread, Throwable cause) {
        try {
            LoggerFactory.getLogger(ServerCommand.class).error("The thread {} has died", thread.getName(), cause);
        } finally {
            if (cause instanceof OutOfMemoryError) {
                Runtime.getRuntime().halt(1);
            }
        }
    }

    private HttpGateway startHttpGateway(ClusterConfig config, StateMachine service, int port) {
        return GatewayCommand.start(
                config,
                service,
                () -> gatewayOptions.listen.forHttp(port, HttpGatewaySettings.DEFAULT_TIMEOUT),
                spec.commandLine().getErr());
    }

    /** The gateway's open calls may need this replica, so they end first. */
    private static void stop(Server server, @Nullable HttpGateway http) {
        try (server) {
            if (http != null) {
                http.close();
            }
            server.drain();
        }
    }
}
