package dev.rookery.internal.host;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.internal.engine.Member;
import dev.rookery.internal.engine.Roster;
import dev.rookery.internal.net.AddressBook;
import dev.rookery.internal.net.Handshake;
import dev.rookery.internal.wire.Text;
import dev.rookery.internal.wire.Upkeep;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How a replica with an empty directory comes to be a member. It cannot tell a first start from a wiped disk, so it asks:
 * it founds a group only if all the others are empty too, and otherwise joins as a new member. So it never votes on a
 * memory that it has lost.
 */
final class Admission {
    private static final Logger LOG = LoggerFactory.getLogger(Admission.class);
    private static final long POLL_MILLIS = 50;
    /** A wait that is shorter is not worth a word. */
    private static final int QUIET_POLLS = 40;

    private final Operator operator;
    private final ClusterConfig config;
    private final Node self;
    private final long incarnation;
    private String lastObstacle = "";
    private int polls;

    Admission(Operator operator, ClusterConfig config, Node self, long incarnation) {
        this.operator = operator;
        this.config = config;
        this.self = self;
        this.incarnation = incarnation;
    }

    /** Waits to learn the members of the group that exists, or of the one to found. */
    List<Member> awaitFounders() {
        while (true) {
            Map<Node, Upkeep.Standing> standings = operator.survey(self.partition());
            Optional<Upkeep.Standing> member = standings.values().stream()
                    .filter(standing -> !standing.roster().members().isEmpty())
                    .max(Comparator.comparingLong(standing -> standing.roster().version()));
            if (member.isPresent()) {
                if (!member.get().terms().equals(Handshake.terms(config))) {
                    throw new IllegalArgumentException("The partition of " + self.name() + " is set to "
                            + Text.line(member.get().terms()) + ", not " + Handshake.terms(config)
                            + "; use the same settings on every node.");
                }
                return member.get().roster().members();
            }
            List<Member> founders = new ArrayList<>();
            List<String> missing = new ArrayList<>();
            for (Node node : config.nodes(self.partition())) {
                Upkeep.Standing standing = standings.get(node);
                if (standing != null
                        && standing.founding().equals(Handshake.founding(config, self.partition()))
                        && standing.terms().equals(Handshake.terms(config))) {
                    founders.add(AddressBook.member(node, standing.incarnation()));
                } else {
                    boolean differs = standing != null && !standing.founding().isEmpty();
                    missing.add(node.name() + (differs ? " (which has other settings)" : ""));
                }
            }
            if (missing.isEmpty()) {
                return founders;
            }
            waitBecause("has no data, and waits for " + String.join(", ", missing)
                    + ": a partition's first start needs all its replicas, with the same settings");
        }
    }

    /** Waits until it serves. If the group still counts on a member that was at this address, it takes that one's place. */
    void awaitMembership() {
        for (Upkeep.Standing own = operator.standingOf(self);
                own == null || !own.ready();
                own = operator.standingOf(self)) {
            try {
                waitBecause(own != null && own.roster().has(incarnation) ? "" : apply());
            } catch (CancellationException e) {
                throw e;
            } catch (IllegalStateException | IllegalArgumentException e) {
                waitBecause("is not a member yet: " + e.getMessage());
            }
        }
    }

    /** Returns what stands in the way, if anything. */
    private String apply() {
        Roster roster = operator.group(self.partition()).roster();
        if (roster.has(incarnation)) {
            return "";
        }
        Node namesake = roster.find(self.replica())
                .map(member -> AddressBook.node(self.partition(), member))
                .orElse(null);
        if (namesake == null) {
            return "is not a member; to make it one, run \"rookery member add " + self.name() + "\"";
        }
        Upkeep.Standing there = operator.standingOf(namesake);
        if (there == null || there.incarnation() != incarnation) {
            return "is not the member of that name, which is at " + namesake.host() + ":" + namesake.port()
                    + "; to take its place, run \"rookery member replace " + self.name() + "\"";
        }
        LOG.info("{} has lost its data, and is rebuilt from its peers", self.name());
        operator.change(self.partition(), self.replica(), namesake, config.leaderTimeout());
        return "";
    }

    private void waitBecause(String obstacle) {
        if (++polls > QUIET_POLLS && !obstacle.isEmpty() && !obstacle.equals(lastObstacle)) {
            LOG.warn("{} {}", self.name(), obstacle);
            lastObstacle = obstacle;
        }
        operator.pause(polls > QUIET_POLLS ? 5 * POLL_MILLIS : POLL_MILLIS);
    }
}
