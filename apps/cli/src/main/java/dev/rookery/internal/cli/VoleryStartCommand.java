package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.apps.App;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "start",
        description = "Runs a durable Volery of one node with its gateway, for development, until it gets a signal.",
        sortOptions = false)
final class VoleryStartCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "DIR",
            description = "Holds cluster.yaml and the data. Both are created at the first start.")
    Path directory;

    @Option(names = "--port", paramLabel = "N", description = "For ZooKeeper's clients. Default: ${DEFAULT-VALUE}.")
    int port = VoleryCommand.DEFAULT_PORT;

    @Option(
            names = "--base-port",
            paramLabel = "N",
            description = "At the first start: the first of the node's own two ports. Default: ${DEFAULT-VALUE}.")
    int basePort = 7400;

    private final ServerCommand server = new ServerCommand();

    @Mixin
    final GatewayOptions gatewayOptions = server.gatewayOptions;

    @Mixin
    final MetricsOptions metrics = server.metrics;

    @Spec
    CommandSpec spec;

    @Override
    public Integer call() {
        ServerCommand.logInfo();
        Path file = directory.resolve("cluster.yaml");
        if (!Files.exists(file)) {
            initialize();
            spec.commandLine().getErr().println("Wrote " + file + ".");
        }
        ClusterConfig config = ArgumentChecks.config(file);
        GatewayOptions.requireVolery(config, file);
        if (config.nodes().size() > 1) {
            throw new UsageException(file + " has " + config.nodes().size() + " nodes; start each with \""
                    + Main.launcher() + " server --volery-port N\".");
        }
        server.file = file;
        server.nodeName = config.nodes().get(0).name();
        server.voleryPort = port;
        server.spec = spec;
        return server.call();
    }

    /** As {@code rookery init}, without its advice on how to start the nodes. */
    private void initialize() {
        InitCommand init = new InitCommand();
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        new CommandLine(init)
                .setExpandAtFiles(false)
                .setOut(nowhere)
                .setErr(nowhere)
                .parseArgs(
                        "--app",
                        App.VOLERY.id(),
                        "--replicas=1",
                        "--base-port=" + basePort,
                        "--",
                        directory.toString());
        init.call();
    }
}
