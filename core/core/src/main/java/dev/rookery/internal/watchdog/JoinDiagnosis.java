package dev.rookery.internal.watchdog;

import static java.util.stream.Collectors.joining;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.internal.consensus.LinkFailures;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.protocol.ReplicaStatus.MemberInfo;
import dev.rookery.internal.util.MessageText;
import io.netty.util.NetUtil;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Explains in sentences why replicas of a partition cannot work together.
 *
 * @param own null in Byzantine mode
 * @param answers each peer's latest answer to a status request on its client port
 * @param linkFailures why the engine has no link, by the peer's number
 */
record JoinDiagnosis(
        ClusterConfig config,
        Node self,
        @Nullable MemberInfo own,
        List<Node> peers,
        Map<Node, Frame> answers,
        Map<Integer, String> linkFailures) {
    private static final int MAX_CAUSE_CHARS = 300;

    /**
     * Why this replica knows no leader; empty if it only waits for a snapshot from healthy peers.
     *
     * @param obstacle what its engine, or its admission to the group, waits for; or empty
     */
    String ofThisReplica(String obstacle, boolean restoring) {
        List<String> faults =
                peers.stream().flatMap(peer -> faultOf(peer).stream()).toList();
        if (restoring && faults.isEmpty()) {
            return "";
        }
        String summary = obstacle.isEmpty() ? summary(peers.size() - faults.size()) : obstacle;
        return Stream.concat(Stream.of(summary), faults.stream()).collect(joining(" "));
    }

    /**
     * For a replica that has joined. A peer that is down is not this replica's problem, and a peer without data reports
     * that itself.
     */
    String ofPeersThatAreUp() {
        return peers.stream()
                .filter(peer -> answers.containsKey(peer) && !(answers.get(peer) instanceof Frame.Refused))
                .filter(peer -> !hasLostData(memberInfoOf(peer)))
                .flatMap(peer -> faultOf(peer).stream())
                .collect(joining(" "));
    }

    private String summary(int healthyPeers) {
        Optional<Node> leader = peers.stream().filter(this::leads).findFirst();
        if (leader.isPresent()) {
            return leader.get().name() + " leads, but this replica has not caught up with it; check that the leader"
                    + " can resolve and reach this replica's engine at " + engineAddress(self) + ".";
        }
        int size = peers.size() + 1;
        int quorum = isByzantine() ? 2 * size / 3 + 1 : size / 2 + 1;
        return healthyPeers + 1 < quorum
                ? "It has no majority, which takes " + quorum + " of the " + size + " replicas."
                : "Its partition has elected no leader.";
    }

    private Optional<String> faultOf(Node peer) {
        Frame answer = answers.getOrDefault(peer, new Frame.Refused(LinkFailures.SILENT));
        if (answer instanceof Frame.Refused refused) {
            return Optional.of("It cannot reach " + peer.name() + " at " + address(peer.host(), peer.port()) + " ("
                    + clause(refused.reason()) + ").");
        }
        return differenceFrom(memberInfoOf(peer))
                .or(() -> Optional.ofNullable(linkFailures.get(peer.replica()))
                        .map(failure -> "is up, but this replica has no link to its engine at " + engineAddress(peer)
                                + " (" + clause(failure) + ")"))
                .map(predicate -> peer.name() + " " + predicate + ".");
    }

    private Optional<String> differenceFrom(@Nullable MemberInfo theirs) {
        if (own == null || theirs == null) {
            return Optional.empty();
        }
        String advice = "; use the same settings on every node";
        if (isInMemory(theirs) != isInMemory(own)) {
            return Optional.of("has another engine than " + config.engine() + advice);
        }
        if (!theirs.settings().equals(own.settings())) {
            return Optional.of("has other settings (" + clause(without(theirs.settings(), own.settings()))
                    + ", where this node has " + without(own.settings(), theirs.settings()) + ")" + advice);
        }
        if (!own.initialMembers().isEmpty()) {
            return theirs.initialMembers().isEmpty() || theirs.initialMembers().equals(own.initialMembers())
                    ? Optional.empty()
                    : Optional.of("lists the nodes " + clause(theirs.initialMembers()) + ", not " + own.initialMembers()
                            + advice);
        }
        return hasLostData(theirs)
                ? Optional.of("has lost its data, and counts again once a majority has rebuilt it")
                : Optional.empty();
    }

    private boolean hasLostData(@Nullable MemberInfo theirs) {
        return own != null
                && theirs != null
                && own.configuration().has(own.incarnation())
                && !own.configuration().has(theirs.incarnation());
    }

    private boolean leads(Node peer) {
        return answers.get(peer) instanceof ReplicaStatus status && status.leader();
    }

    private @Nullable MemberInfo memberInfoOf(Node peer) {
        return answers.get(peer) instanceof ReplicaStatus status ? status.member() : null;
    }

    private boolean isByzantine() {
        return config.faults() == Faults.BYZANTINE;
    }

    private String engineAddress(Node node) {
        return address(node.host(), isByzantine() ? node.port() : node.enginePort());
    }

    /** Only a replica with a data directory has an incarnation. */
    private static boolean isInMemory(MemberInfo member) {
        return member.incarnation() == 0;
    }

    private static String address(String host, int port) {
        return NetUtil.toSocketAddressString(host, port);
    }

    /** The items of one list that the other lacks. */
    private static String without(String list, String other) {
        List<String> common = List.of(other.split(", ", -1));
        return Stream.of(list.split(", ", -1))
                .filter(item -> !common.contains(item))
                .collect(joining(", "));
    }

    private static String clause(String text) {
        return MessageText.truncate(text, MAX_CAUSE_CHARS).replaceFirst("\\.$", "");
    }
}
