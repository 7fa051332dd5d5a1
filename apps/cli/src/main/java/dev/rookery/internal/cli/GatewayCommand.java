package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.StateMachine;
import dev.rookery.internal.gateway.HttpGateway;
import dev.rookery.internal.gateway.HttpGatewaySettings;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "gateway",
        description = "Serves the service's commands over HTTP, as JSON, until it gets a signal.",
        sortOptions = false)
final class GatewayCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The cluster's cluster.yaml.")
    Path file;

    @Option(names = "--port", paramLabel = "N", description = "With 0, any free port. Default: ${DEFAULT-VALUE}.")
    int port = 8080;

    @Mixin
    final ListenOptions listen = new ListenOptions();

    @Option(names = "--timeout", paramLabel = "DURATION", description = "How long a command is retried. Default: 30s.")
    Duration timeout = HttpGatewaySettings.DEFAULT_TIMEOUT;

    @Mixin
    final ServiceFinder services = new ServiceFinder();

    @Override
    public Integer call() throws InterruptedException {
        ClusterConfig config = ArgumentChecks.config(file);
        try (HttpGateway gateway = start(
                config,
                services.serviceOf(config, file),
                () -> listen.forHttp(port, timeout),
                spec.commandLine().getErr())) {
            Runtime.getRuntime().addShutdownHook(new Thread(gateway::close, "rookery-shutdown"));
            new CountDownLatch(1).await();
            return 0;
        }
    }

    /** Starts a gateway, and prints its address. */
    static HttpGateway start(
            ClusterConfig config, StateMachine service, Supplier<HttpGatewaySettings> settings, PrintWriter err) {
        try {
            HttpGateway gateway = ArgumentChecks.checked(() -> new HttpGateway(config, service, settings.get()));
            err.println("The gateway listens on " + gateway.uri() + ".");
            return gateway;
        } catch (UncheckedIOException e) {
            throw CliException.of(e);
        }
    }
}
