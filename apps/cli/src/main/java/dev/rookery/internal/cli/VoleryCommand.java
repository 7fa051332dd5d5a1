package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.volery.Gateway;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "volery",
        description = "Runs a gateway that speaks ZooKeeper's protocol, until it gets a signal.",
        subcommands = {VoleryStartCommand.class, VoleryImportCommand.class},
        sortOptions = false)
final class VoleryCommand implements Callable<Integer> {
    static final int DEFAULT_PORT = 2181;

    /** Not required for picocli, which would then demand it before a subcommand too. */
    @Option(names = "--config", paramLabel = "FILE", description = "The cluster's cluster.yaml. Required.")
    @Nullable
    Path file;

    @Option(names = "--port", paramLabel = "N", description = "For ZooKeeper's clients. Default: ${DEFAULT-VALUE}.")
    int port = DEFAULT_PORT;

    @Mixin
    final GatewayOptions options = new GatewayOptions();

    @Mixin
    final MetricsOptions metrics = new MetricsOptions();

    @Spec
    CommandSpec spec;

    /** A gateway has nothing to save, so a signal may simply end the process. */
    @Override
    public Integer call() throws InterruptedException {
        if (file == null) {
            throw new CommandLine.ParameterException(spec.commandLine(), "Missing required option: '--config=FILE'");
        }
        ClusterConfig config = ArgumentChecks.config(file);
        try (MetricsHttpServer metricsServer = metrics.start(config, "the gateway's load");
                Gateway gateway =
                        options.start(config, file, port, spec.commandLine().getErr())) {
            if (metricsServer != null) {
                metricsServer.watch(gateway, "");
            }
            new CountDownLatch(1).await();
            return 0;
        }
    }
}
