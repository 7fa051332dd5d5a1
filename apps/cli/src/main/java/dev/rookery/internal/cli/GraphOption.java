package dev.rookery.internal.cli;

import dev.rookery.apps.App;
import dev.rookery.apps.chirper.ChirperWorkload;
import dev.rookery.apps.chirper.SocialGraph;
import dev.rookery.testkit.Workload;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Gives Chirper a real graph in place of the generated one. */
final class GraphOption {
    private static final int CONNECTIONS = 128;

    @Option(names = "--graph", paramLabel = "FILE", description = "For chirper: an edge list, two ids a line.")
    @Nullable
    Path file;

    @Option(
            names = "--directed",
            description = "An edge's first user follows the second. Default: each follows the other.")
    boolean directed;

    /** The workload on that graph, if one is given. */
    Optional<Workload> workload(String app, WorkloadOption other) {
        Path graph = file;
        if (graph == null) {
            if (directed) {
                throw new UsageException("--directed has no effect without --graph.");
            }
            return Optional.empty();
        }
        if (!app.equalsIgnoreCase(App.CHIRPER.id()) || other.className != null) {
            throw new UsageException("--graph is for the app chirper, without --workload.");
        }
        SocialGraph.Edges edges = directed ? SocialGraph.Edges.DIRECTED : SocialGraph.Edges.UNDIRECTED;
        try {
            return Optional.of(
                    ArgumentChecks.checked(() -> new ChirperWorkload(SocialGraph.load(graph, edges), CONNECTIONS)));
        } catch (UncheckedIOException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }
}
