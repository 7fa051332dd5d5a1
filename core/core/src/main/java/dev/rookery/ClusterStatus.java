package dev.rookery;

import dev.rookery.internal.admin.StatusProbe;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** What every node of a cluster said of itself. */
public record ClusterStatus(List<NodeStatus> nodes) {
    public ClusterStatus {
        nodes = List.copyOf(nodes);
        if (nodes.isEmpty()) {
            throw new IllegalArgumentException("A cluster's status needs at least one node.");
        }
    }

    /** Asks all nodes at once, and waits up to 30 seconds. It is cheap, and gives no digests. */
    public static ClusterStatus fetch(ClusterConfig config) {
        return new ClusterStatus(StatusProbe.ask(config, false));
    }

    /** As {@link #fetch}, and has each node read its whole state for a digest, while commands go on. */
    public static ClusterStatus fetchWithDigests(ClusterConfig config) {
        return new ClusterStatus(StatusProbe.ask(config, true));
    }

    /** Whether each of the {@link #partitions()} can serve. Commands do not need the location oracle. */
    public boolean canServe() {
        return partitions().stream().allMatch(this::canServe);
    }

    /** Whether the partition has a leader and a majority of its replicas ready. One that the settings lack was not asked, and has not. */
    public boolean canServe(int partition) {
        List<NodeStatus> group =
                nodes.stream().filter(node -> node.partition() == partition).toList();
        return group.stream().anyMatch(NodeStatus::leader)
                && group.stream().filter(NodeStatus::ready).count() > group.size() / 2;
    }

    /** The cluster's partitions, by the node that is furthest; or if none is up, by the settings. */
    public List<Integer> partitions() {
        return nodes.stream()
                .filter(node -> node.up() && node.partition() != Node.ORACLE)
                .max(Comparator.comparing(NodeStatus::epoch))
                .map(NodeStatus::partitions)
                .orElseGet(() -> nodes.stream()
                        .map(NodeStatus::partition)
                        .filter(partition -> partition != Node.ORACLE)
                        .distinct()
                        .toList());
    }

    /**
     * Whether, in each partition, all replicas are up, at one position, and have one digest. Under load they are at
     * different positions, so ask again once the cluster is quiet. It needs {@link #fetchWithDigests}.
     */
    public boolean replicasAgree() {
        return groups().stream()
                .allMatch(group -> group.stream()
                        .allMatch(node -> node.digest() != null
                                && node.digest().equals(group.get(0).digest())
                                && node.position() == group.get(0).position()));
    }

    /** How many steps the placement has taken. It stays 0 if that is static. */
    public long epoch() {
        return nodes.stream().mapToLong(NodeStatus::epoch).max().orElse(0);
    }

    /** For each partition that has a replica up, the one that knows best: its leader, or else the one that is furthest. */
    public List<NodeStatus> byPartition() {
        List<Integer> present = partitions();
        return groups().stream()
                .flatMap(group -> group.stream()
                        .filter(node -> node.up() && present.contains(node.partition()))
                        .max(Comparator.comparing(NodeStatus::leader).thenComparing(NodeStatus::position))
                        .stream())
                .sorted(Comparator.comparing(NodeStatus::partition))
                .toList();
    }

    /** The share of the latest commands that had several partitions, from 0 to 1. */
    public double multiPartitionShare() {
        List<Rates> all = byPartition().stream().map(NodeStatus::rates).toList();
        double coordinated = all.stream().mapToDouble(Rates::coordinated).sum();
        return coordinated == 0
                ? 0
                : all.stream().mapToDouble(Rates::multiPartition).sum() / coordinated;
    }

    private Collection<List<NodeStatus>> groups() {
        return nodes.stream()
                .collect(Collectors.groupingBy(NodeStatus::partition))
                .values();
    }
}
