package dev.rookery;

import dev.rookery.internal.host.StatusProbe;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** What every node of a cluster said of itself. */
public record ClusterStatus(List<NodeStatus> nodes) {
    public ClusterStatus {
        nodes = List.copyOf(nodes);
    }

    /** Asks all nodes at once. Each reads its whole state for the digest, while commands go on. */
    public static ClusterStatus of(ClusterConfig config) {
        return new ClusterStatus(StatusProbe.ask(config, true));
    }

    /** Whether each partition has a leader and a majority of its replicas ready. */
    public boolean canServe() {
        return partitions().stream()
                .allMatch(group -> group.stream().anyMatch(NodeStatus::leader)
                        && group.stream().filter(NodeStatus::ready).count() > group.size() / 2);
    }

    /**
     * Whether, in each partition, all replicas are up, at one position, and have one digest. Under load they are at
     * different positions, so ask again once the cluster is quiet.
     */
    public boolean replicasAgree() {
        return partitions().stream()
                .allMatch(group -> group.stream()
                        .allMatch(node -> node.digest() != null
                                && node.digest().equals(group.get(0).digest())
                                && node.position() == group.get(0).position()));
    }

    private Collection<List<NodeStatus>> partitions() {
        return nodes.stream()
                .collect(Collectors.groupingBy(NodeStatus::partition))
                .values();
    }
}
