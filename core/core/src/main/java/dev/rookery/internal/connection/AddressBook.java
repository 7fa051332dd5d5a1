package dev.rookery.internal.connection;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.protocol.PartitionSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The cluster's partitions and their replicas' addresses, from the settings and from what replicas have reported since.
 * For one thread.
 */
public final class AddressBook {

    private final ClusterConfig config;
    private final Map<Integer, GroupConfiguration> learned = new HashMap<>();

    /** The partition of the replica that owns this address book; empty if no replica owns it. */
    private OptionalInt own = OptionalInt.empty();

    private PartitionSet layout;

    /** Each partition's identity, as first reported. */
    private final Map<Integer, Long> identities = new HashMap<>();

    public AddressBook(ClusterConfig config) {
        this.config = config;
        this.layout = PartitionSet.initial(config.initialPartitions());
    }

    public static Member member(Node node, long incarnation) {
        return new Member(node.replica(), incarnation, node.host(), node.port(), node.enginePort());
    }

    public static Node node(int partition, Member member) {
        return new Node(partition, member.replica(), member.host(), member.port(), member.enginePort());
    }

    public ClusterConfig config() {
        return config;
    }

    /** Whether partitions can come and go. In Byzantine mode they cannot, since one replica's word would have to do. */
    public boolean mayResize() {
        return mayResize(config);
    }

    static boolean mayResize(ClusterConfig config) {
        return config.faults() != Faults.BYZANTINE;
    }

    public PartitionSet layout() {
        return layout;
    }

    public void learn(PartitionSet update) {
        PartitionSet merged = layout.merge(update);
        if (merged.size() == 0) {
            throw new MalformedException("a cluster cannot be without partitions");
        }
        layout = merged;
    }

    /** Keeps the configuration, unless a newer one is known. */
    public void learn(int partition, GroupConfiguration configuration) {
        if ((!mayResize() && !layout.has(partition)) || configuration.members().size() > SizeLimits.MAX_REPLICAS) {
            throw new MalformedException("a group configuration does not fit this cluster");
        }
        if (!own.equals(OptionalInt.of(partition))) {
            learned.merge(partition, configuration, (known, next) -> next.version() >= known.version() ? next : known);
        }
    }

    public void expectIdentity(int partition, long identity) {
        identities.put(partition, identity);
    }

    /**
     * Whether a partition has the identity that it had before. A partition that has yet to be added may still change
     * it.
     */
    boolean recognizes(int partition, long identity) {
        // A log of format 1 has no id until this release has led it.
        return identity == 0
                || !layout.has(partition)
                || identities.computeIfAbsent(partition, unused -> identity) == identity;
    }

    /** Records the nodes that partitions had when they were added. */
    public void introduce(List<Node> nodes) {
        nodes.stream()
                .collect(Collectors.groupingBy(
                        Node::partition, Collectors.mapping(node -> member(node, 0), Collectors.toList())))
                .forEach((partition, members) -> learn(partition, new GroupConfiguration(0, members)));
    }

    /** For a replica's own partition, whose configuration only its engine may set. */
    public void replace(int partition, GroupConfiguration configuration) {
        own = OptionalInt.of(partition);
        learned.put(partition, configuration);
    }

    /** Empty if nothing has been learned. */
    public GroupConfiguration configuration(int partition) {
        return learned.getOrDefault(partition, GroupConfiguration.EMPTY);
    }

    /** The latest members known. */
    public List<Node> members(int partition) {
        List<Member> members = configuration(partition).members();
        return members.isEmpty()
                ? config.nodes(partition)
                : members.stream().map(member -> node(partition, member)).toList();
    }

    /** The members, and then the other nodes of the settings, in case what was learned has gone out of date. */
    public List<Node> candidates(int partition) {
        return Stream.concat(members(partition).stream(), config.nodes(partition).stream())
                .distinct()
                .toList();
    }

    public Optional<Node> find(int partition, int replica) {
        return candidates(partition).stream()
                .filter(node -> node.replica() == replica)
                .findFirst();
    }
}
