package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.Server;
import dev.rookery.StateMachine;
import dev.rookery.cli.BadCall;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(name = "server", description = "Runs one replica, until it gets a signal.", sortOptions = false)
final class ServerCommand implements Callable<Integer> {
    private static final String LOG_LEVEL = "org.slf4j.simpleLogger.log.dev.rookery";

    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The cluster's cluster.yaml.")
    Path file;

    @Option(names = "--node", required = true, paramLabel = "NAME", description = "Such as p0r1.")
    String nodeName;

    @Mixin
    final Apps apps = new Apps();

    @Override
    public Integer call() {
        // Before any logger exists. Other commands log only warnings.
        System.getProperties().putIfAbsent(LOG_LEVEL, "info");
        ClusterConfig config = Input.config(file);
        Node node = Input.checked(() -> config.node(nodeName));
        String app = config.app()
                .orElseThrow(() -> new BadCall(file + " names no service; add a line such as \"app: kv\"."));
        StateMachine service = apps.service(app).get();

        try (Server server = Input.checked(() -> Server.start(config, node.name(), service))) {
            Runtime.getRuntime().addShutdownHook(new Thread(server::close, "rookery-shutdown"));
            server.stopped().join();
            return 0;
        } catch (UncheckedIOException e) {
            throw Failure.of(e);
        } catch (CompletionException e) {
            throw new Failure(node.name() + " stopped on a fault (" + e.getCause()
                    + "); remove its cause, and start the node again.");
        }
    }
}
