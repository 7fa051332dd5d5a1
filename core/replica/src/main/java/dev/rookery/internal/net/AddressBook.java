package dev.rookery.internal.net;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.engine.Member;
import dev.rookery.internal.engine.Roster;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.MalformedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Where each partition's replicas are: by the settings, and by what replicas have said since. For one thread. */
public final class AddressBook {

    private final ClusterConfig config;
    private final Map<Integer, Roster> learned = new HashMap<>();

    public AddressBook(ClusterConfig config) {
        this.config = config;
    }

    public static Node node(int partition, Member member) {
        return new Node(partition, member.replica(), member.host(), member.port(), member.enginePort());
    }

    public ClusterConfig config() {
        return config;
    }

    /** Keeps the roster, unless it is older than the one known. */
    public void learn(int partition, Roster roster) {
        if (partition >= config.partitions() || roster.members().size() > Limits.MAX_REPLICAS) {
            throw new MalformedException("a roster does not fit this cluster");
        }
        learned.merge(partition, roster, (known, next) -> next.version() >= known.version() ? next : known);
    }

    /** For a replica's own partition, of which its engine knows best. */
    public void replace(int partition, Roster roster) {
        learned.put(partition, roster);
    }

    /** The latest members known. */
    public List<Node> members(int partition) {
        List<Member> members = learned.getOrDefault(partition, Roster.EMPTY).members();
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
