package dev.rookery;

import dev.rookery.internal.admin.DigestSurvey;
import dev.rookery.internal.admin.StatusProbe;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** The status that each node of a cluster reported. */
public record ClusterStatus(List<NodeStatus> nodes) {
    public ClusterStatus {
        nodes = List.copyOf(nodes);
        if (nodes.isEmpty()) {
            throw new IllegalArgumentException("A cluster's status needs at least one node.");
        }
    }

    /** Queries all nodes in parallel, and waits up to 30 seconds. This is cheap, and returns no digests. */
    public static ClusterStatus fetch(ClusterConfig config) {
        return new ClusterStatus(StatusProbe.ask(config, false));
    }

    /**
     * As {@link #fetch}, and each node also reads its whole state to compute a digest, while it keeps serving commands.
     */
    public static ClusterStatus fetchWithDigests(ClusterConfig config) {
        return new ClusterStatus(DigestSurvey.ask(config));
    }

    /** Whether each of the {@link #partitions()} can serve. Commands do not need the location oracle. */
    public boolean canServe() {
        return partitions().stream().allMatch(this::canServe);
    }

    /**
     * Whether the partition has a leader that serves, and a majority of replicas that are ready, standbys or
     * repairing, all of which vote. False for a partition that the settings
     * do not list, since it was not queried.
     */
    public boolean canServe(int partition) {
        List<NodeStatus> group =
                nodes.stream().filter(node -> node.partition() == partition).toList();
        return group.stream().anyMatch(node -> node.leader() && !node.standby() && !node.repairing())
                && group.stream()
                                .filter(node -> node.ready() || node.standby() || node.repairing())
                                .count()
                        > group.size() / 2;
    }

    /** The cluster's partitions, according to the node with the highest epoch, or to the settings if no node is up. */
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
     * Whether, in each partition, all replicas are up, are at the same log position, and have the same digest. Under
     * load their positions differ, so ask again once the cluster is idle. Requires a status from
     * {@link #fetchWithDigests}.
     */
    public boolean replicasAgree() {
        return groups().stream()
                .allMatch(group -> group.stream()
                        .allMatch(node -> node.digest() != null
                                && node.digest().equals(group.get(0).digest())
                                && node.position() == group.get(0).position()));
    }

    /** The number of placement changes so far.  With static placement, only adding and removing partitions makes any. */
    public long epoch() {
        return nodes.stream().mapToLong(NodeStatus::epoch).max().orElse(0);
    }

    /**
     * For each partition that has a replica up, the most current status: the leader's, or else that of the replica with
     * the highest log position.
     */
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

    /** The fraction of recent commands that were multi-partition commands, from 0 to 1. */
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
