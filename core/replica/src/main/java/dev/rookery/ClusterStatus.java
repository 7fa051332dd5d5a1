package dev.rookery;

import dev.rookery.internal.host.StatusProbe;
import java.util.Collection;
import java.util.Comparator;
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

    /** Whether each of the {@link #members()} can serve. Commands do not need the location oracle. */
    public boolean canServe() {
        return members().stream().allMatch(this::canServe);
    }

    /** Whether the partition has a leader and a majority of its replicas ready. One that the settings lack was not asked, and has not. */
    public boolean canServe(int partition) {
        List<NodeStatus> group =
                nodes.stream().filter(node -> node.partition() == partition).toList();
        return group.stream().anyMatch(NodeStatus::leader)
                && group.stream().filter(NodeStatus::ready).count() > group.size() / 2;
    }

    /** The cluster's partitions, by the node that is furthest; or if none is up, by the settings. */
    public List<Integer> members() {
        return nodes.stream()
                .filter(node -> node.up() && node.partition() != Node.ORACLE)
                .max(Comparator.comparing(NodeStatus::epoch))
                .map(NodeStatus::members)
                .orElseGet(() -> nodes.stream()
                        .map(NodeStatus::partition)
                        .filter(partition -> partition != Node.ORACLE)
                        .distinct()
                        .toList());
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

    /** How many steps the placement has taken. It stays 0 if that is static. */
    public long epoch() {
        return nodes.stream().mapToLong(NodeStatus::epoch).max().orElse(0);
    }

    /** For each member that has a replica up, the one that knows best: its leader, or else the one that is furthest. */
    public List<NodeStatus> byPartition() {
        List<Integer> members = members();
        return partitions().stream()
                .flatMap(group -> group.stream()
                        .filter(node -> node.up() && members.contains(node.partition()))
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

    private Collection<List<NodeStatus>> partitions() {
        return nodes.stream()
                .collect(Collectors.groupingBy(NodeStatus::partition))
                .values();
    }
}
