package dev.rookery.internal.admin;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.plugins.Engines;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.util.MessageText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Asks the replicas of a running cluster to write snapshots. */
public final class SnapshotAdminClient {
    private final ClusterConfig config;
    private final AdminClient adminClient;

    public SnapshotAdminClient(ClusterConfig config, AdminClient adminClient) {
        this.config = config;
        this.adminClient = adminClient;
    }

    /** As {@link dev.rookery.Admin#snapshot}. */
    public SortedMap<String, Long> run(Duration timeout) {
        if (!Engines.isDurable(config.engine())) {
            throw new IllegalArgumentException(
                    "The engine " + config.engine() + " keeps nothing on disk; use a backup.");
        }
        SortedMap<String, Long> positions = new TreeMap<>();
        return adminClient.retry(timeout, () -> {
            Map<Node, CompletableFuture<Frame>> answers = new LinkedHashMap<>();
            IntStream.concat(
                            adminClient.layout().stream(),
                            IntStream.of(Node.ORACLE)
                                    .filter(oracle -> !config.nodes(oracle).isEmpty()))
                    .boxed()
                    .flatMap(partition -> adminClient.group(partition).statuses().keySet().stream())
                    .filter(node -> !positions.containsKey(node.name()))
                    .toList()
                    .forEach(node -> answers.put(node, adminClient.ask(node, new AdminFrame.SaveSnapshot())));
            List<String> failures = new ArrayList<>();
            answers.forEach((node, answer) -> {
                Frame frame = adminClient.await(answer);
                if (frame instanceof AdminFrame.SnapshotSaved saved) {
                    positions.put(node.name(), saved.position());
                } else {
                    failures.add(node.name() + " wrote no snapshot"
                            + (frame instanceof Frame.Refused refused
                                    ? " (" + MessageText.line(refused.reason()) + ")"
                                    : ""));
                }
            });
            AdminClient.require(failures.isEmpty(), String.join(", and ", failures));
            return positions;
        });
    }
}
