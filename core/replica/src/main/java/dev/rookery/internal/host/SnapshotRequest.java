package dev.rookery.internal.host;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Text;
import dev.rookery.internal.wire.Upkeep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Has the replicas of a running cluster write snapshots. */
public final class SnapshotRequest {
    private final ClusterConfig config;
    private final Operator operator;

    public SnapshotRequest(ClusterConfig config, Operator operator) {
        this.config = config;
        this.operator = operator;
    }

    /** As {@link dev.rookery.Admin#snapshot}. */
    public SortedMap<String, Long> run(Duration timeout) {
        if (!Engines.isDurable(config.engine())) {
            throw new IllegalArgumentException(
                    "The engine " + config.engine() + " keeps nothing on disk; use a backup.");
        }
        SortedMap<String, Long> positions = new TreeMap<>();
        return operator.retry(timeout, () -> {
            Map<Node, CompletableFuture<Frame>> answers = new LinkedHashMap<>();
            IntStream.concat(
                            operator.layout().stream(),
                            IntStream.of(Node.ORACLE)
                                    .filter(oracle -> !config.nodes(oracle).isEmpty()))
                    .boxed()
                    .flatMap(partition -> operator.group(partition).standings().keySet().stream())
                    .filter(node -> !positions.containsKey(node.name()))
                    .toList()
                    .forEach(node -> answers.put(node, operator.ask(node, new Upkeep.SaveSnapshot())));
            List<String> failures = new ArrayList<>();
            answers.forEach((node, answer) -> {
                Frame frame = operator.await(answer);
                if (frame instanceof Upkeep.SnapshotSaved saved) {
                    positions.put(node.name(), saved.position());
                } else {
                    failures.add(node.name() + " wrote no snapshot"
                            + (frame instanceof Frame.Refused refused ? " (" + Text.line(refused.reason()) + ")" : ""));
                }
            });
            Operator.require(failures.isEmpty(), String.join(", and ", failures));
            return positions;
        });
    }
}
