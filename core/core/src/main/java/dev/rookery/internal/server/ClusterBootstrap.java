package dev.rookery.internal.server;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.admin.AdminClient;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.connection.AddressBook;
import dev.rookery.internal.connection.Handshake;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.consensus.GroupConfiguration;
import dev.rookery.internal.consensus.Member;
import dev.rookery.internal.protocol.ReplicaStatus;
import io.netty.util.NetUtil;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a replica with an empty data directory a member. The replica cannot tell a first start from a wiped disk, so it
 * asks its peers: it starts a new group only if they are all empty too, and otherwise joins as a new member. So it
 * never votes as a member whose log and votes it has lost.
 */
final class ClusterBootstrap {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterBootstrap.class);
    private static final long POLL_MILLIS = 50;
    /** After this many polls, the interval between polls grows. */
    private static final int QUICK_POLLS = 40;

    private final AdminClient adminClient;
    private final ClusterConfig config;
    private final Node self;
    private final long incarnation;
    private final EngineListener host;
    private boolean rebuilding;
    private int polls;

    ClusterBootstrap(AdminClient adminClient, ClusterConfig config, Node self, long incarnation, EngineListener host) {
        this.host = host;
        this.adminClient = adminClient;
        this.config = config;
        this.self = self;
        this.incarnation = incarnation;
    }

    /** Waits until it learns the members of the existing group, or the initial members of a new group. */
    List<Member> awaitInitialMembers() {
        while (true) {
            Map<Node, ReplicaStatus> statuses = adminClient.memberStatuses(self.partition());
            Optional<ReplicaStatus.MemberInfo> member = statuses.values().stream()
                    .map(ReplicaStatus::requireMember)
                    .filter(status -> !status.configuration().members().isEmpty())
                    .max(Comparator.comparingLong(
                            status -> status.configuration().version()));
            if (member.isPresent()) {
                if (member.get().settings().equals(SharedSettings.describe(config))) {
                    return member.get().configuration().members();
                }
                waitBecause("It has no data, and cannot join a partition whose settings differ from its own.");
                continue;
            }
            List<Member> initialMembers = new ArrayList<>();
            List<String> missing = new ArrayList<>();
            for (Node node : config.nodes(self.partition())) {
                ReplicaStatus status = statuses.get(node);
                if (status != null
                        && status.requireMember()
                                .initialMembers()
                                .equals(Handshake.initialMembers(config, self.partition()))
                        && status.requireMember().settings().equals(SharedSettings.describe(config))) {
                    initialMembers.add(
                            AddressBook.member(node, status.requireMember().incarnation()));
                } else {
                    missing.add(node.name());
                }
            }
            if (missing.isEmpty()) {
                return initialMembers;
            }
            waitBecause("It has no data, and waits for " + String.join(", ", missing)
                    + ": a partition's first start needs all its replicas, with the same settings.");
        }
    }

    /**
     * Waits until this replica is ready. If the group still has an earlier member at this address, this replica
     * replaces it.
     */
    void awaitMembership() {
        for (ReplicaStatus own = adminClient.statusOf(self);
                own == null || !own.ready();
                own = adminClient.statusOf(self)) {
            try {
                waitBecause(own != null && own.requireMember().configuration().has(incarnation) ? "" : tryToJoin());
            } catch (CancellationException e) {
                throw e;
            } catch (IllegalStateException | IllegalArgumentException e) {
                waitBecause("It is not a member yet" + cause(e) + " " + needsEnginePort());
            }
        }
        host.joinBlockerChanged("");
    }

    /** Tries to become a member. Returns what prevents that, or the empty string. */
    private String tryToJoin() {
        GroupConfiguration configuration = adminClient.group(self.partition()).configuration();
        if (configuration.has(incarnation)) {
            return "";
        }
        Node memberWithSameName = configuration
                .find(self.replica())
                .map(member -> AddressBook.node(self.partition(), member))
                .orElse(null);
        if (memberWithSameName == null) {
            return "It is not a member; to make it one, run \"rookery member add " + self.name() + "\". "
                    + needsEnginePort();
        }
        ReplicaStatus there = adminClient.statusOf(memberWithSameName);
        if (there == null || there.requireMember().incarnation() != incarnation) {
            return "It is not the member of that name, which is at " + memberWithSameName.host() + ":"
                    + memberWithSameName.port() + "; to take its place, run \"rookery member replace " + self.name()
                    + "\". " + needsEnginePort();
        }
        if (!rebuilding) {
            rebuilding = true;
            LOG.info("{} has lost its data, and is rebuilt from its peers", self.name());
            host.joinBlockerChanged("It has lost its data, and waits to be rebuilt. " + needsEnginePort());
        }
        adminClient.change(self.partition(), self.replica(), memberWithSameName, config.leaderTimeout());
        return "";
    }

    private String needsEnginePort() {
        return "The leader must be able to reach its engine port, "
                + NetUtil.toSocketAddressString(self.host(), self.enginePort()) + ".";
    }

    /** The failure as the end of a sentence. An {@code AdminClient}'s messages are either clauses or full sentences. */
    private static String cause(RuntimeException failure) {
        String message = String.valueOf(failure.getMessage());
        return message.endsWith(".") ? ". " + message : ", as " + message + ".";
    }

    private void waitBecause(String reason) {
        host.joinBlockerChanged(reason);
        polls = Math.min(polls + 1, QUICK_POLLS);
        adminClient.pause(polls == QUICK_POLLS ? 5 * POLL_MILLIS : POLL_MILLIS);
    }
}
