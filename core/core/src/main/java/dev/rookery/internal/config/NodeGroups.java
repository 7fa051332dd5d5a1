package dev.rookery.internal.config;

import static dev.rookery.internal.config.SettingRanges.require;

import dev.rookery.Node;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Sorts a cluster's nodes into their partitions, and refuses a list that cannot be a cluster. */
public final class NodeGroups {
    private NodeGroups() {}

    /** Each partition's nodes, by replica number. */
    public static NavigableMap<Integer, List<Node>> of(List<Node> nodes) {
        require(nodes.stream().anyMatch(node -> node.partition() != Node.ORACLE), "A cluster needs at least one node.");
        NavigableMap<Integer, List<Node>> groups = new TreeMap<>();
        Map<String, Node> addresses = new HashMap<>();
        for (Node node : nodes.stream()
                .sorted(Comparator.comparing(Node::partition).thenComparing(Node::replica))
                .toList()) {
            List<Node> group = groups.computeIfAbsent(node.partition(), partition -> new ArrayList<>());
            require(
                    group.stream().noneMatch(other -> other.replica() == node.replica()),
                    "Node " + node.name() + " is listed twice.");
            group.add(node);
            require(
                    group.size() <= SizeLimits.MAX_REPLICAS,
                    "A partition can have at most " + SizeLimits.MAX_REPLICAS + " replicas.");
            for (int port : new int[] {node.port(), node.enginePort()}) {
                Node other = addresses.put(node.host().toLowerCase(Locale.ROOT) + ":" + port, node);
                if (other != null) {
                    throw new IllegalArgumentException(
                            "Port " + port + " is given twice, to " + other.name() + " and " + node.name() + ".");
                }
            }
        }
        require(
                groups.lastKey() < SizeLimits.MAX_PARTITIONS,
                "A cluster can have at most " + SizeLimits.MAX_PARTITIONS + " partitions.");
        groups.replaceAll((partition, group) -> List.copyOf(group));
        return groups;
    }

    /** How many partitions there are, if their numbers have no gaps. */
    public static int countPartitions(NavigableMap<Integer, List<Node>> groups) {
        for (int partition = 0; partition < groups.lastKey(); partition++) {
            require(
                    groups.containsKey(partition),
                    "Partition " + partition + " has no nodes; number partitions from 0, without gaps.");
        }
        return groups.lastKey() + 1;
    }
}
