package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.Status;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides when a replica may vote. A replica starts without state, and cannot tell by itself whether it has voted
 * before.
 *
 * <p><b>First start.</b> When replica 0 sees that no replica knows of a log, it begins a log, and names the
 * incarnations that it saw as the initial members. They have never voted, so they are members at once.
 *
 * <p><b>Rejoining.</b> Any other incarnation hears from a quorum of members, whose latest decision is at some position
 * h. A replica votes on a position only when it has decided the previous one, so nothing past h + 1 is decided yet, and
 * no forgotten vote is past h + 2. Nor can the replica have entered a regency that none of those members has asked for.
 * So it is a member once it has delivered h + 2, from the latest such regency on.
 *
 * <p>In a group of two, the surviving replica decides nothing alone. But it is in every quorum, so it knows of every
 * vote that counts. The rejoining replica is a member from h on, and has fully rejoined once h + 1 is decided: until
 * then, the survivor may be the only holder of that value.
 */
final class VotingEligibility {
    private final PeerStatuses peers;
    private final ModSmart consensus;
    private final long incarnation;
    private List<Long> initialMembers = List.of();
    private boolean member;
    private boolean joined;
    private long awaited;
    private int minRegency;

    VotingEligibility(PeerStatuses peers, ModSmart consensus, long incarnation) {
        this.peers = peers;
        this.consensus = consensus;
        this.incarnation = incarnation;
    }

    long incarnation() {
        return incarnation;
    }

    List<Long> initialMembers() {
        return initialMembers;
    }

    boolean member() {
        return member;
    }

    /** Whether this replica has fully joined, so that the group tolerates as many failures as before it left. */
    boolean joined() {
        return joined;
    }

    long awaited() {
        return joined ? 0 : awaited;
    }

    /** Whether this replica knows which log it belongs to, and so may take decisions from its peers. */
    boolean knowsLog() {
        return !initialMembers.isEmpty();
    }

    /**
     * Whether a peer holds a different log. That happens when one of the two replicas has outlived a restart of all
     * others.
     */
    boolean holdsOtherLog(Status status) {
        List<Long> theirs = status.regencyStatus().initialMembers();
        return knowsLog() && !theirs.isEmpty() && !theirs.equals(initialMembers);
    }

    void update(long delivered) {
        if (!knowsLog()) {
            findLog();
        }
        // A snapshot may put the host ahead of the log, but this replica votes from the log's position.
        long reached = Math.min(delivered, consensus.last());
        if (!member && knowsLog() && reached >= (peers.size == 2 ? awaited - 1 : awaited)) {
            consensus.skipTo(minRegency);
            member = true;
        }
        joined = member && reached >= awaited;
    }

    private void findLog() {
        List<Status> all = List.copyOf(peers.all().values());
        for (Status status : all) {
            List<Long> theirs = status.regencyStatus().initialMembers();
            if (theirs.size() == peers.size && theirs.get(peers.self) == incarnation) {
                joinAsInitialMember(theirs);
                return;
            }
            List<Status> members = all.stream()
                    .filter(other -> other.regencyStatus().member()
                            && other.regencyStatus().initialMembers().equals(theirs))
                    .toList();
            if (members.size() >= membersToHearFrom()) {
                rejoin(theirs, members);
                return;
            }
        }
        if (peers.self == 0
                && all.size() == peers.size - 1
                && all.stream()
                        .allMatch(status ->
                                status.regencyStatus().initialMembers().isEmpty())) {
            List<Long> incarnations = new ArrayList<>(List.of(incarnation));
            all.forEach(status -> incarnations.add(status.regencyStatus().incarnation()));
            joinAsInitialMember(incarnations);
        }
    }

    private void joinAsInitialMember(List<Long> incarnations) {
        initialMembers = List.copyOf(incarnations);
        member = true;
    }

    private void rejoin(List<Long> log, List<Status> members) {
        initialMembers = List.copyOf(log);
        for (Status status : members) {
            awaited = Math.max(awaited, status.progress().last());
            minRegency = Math.max(minRegency, status.regencyStatus().nextRegency());
        }
        awaited += peers.size == 2 ? 1 : 2;
    }

    private int membersToHearFrom() {
        return Math.min(peers.quorum(), peers.size - 1);
    }

    /** Why this replica has not joined yet. The text stays the same while the cause does. */
    String joinBlocker() {
        if (knowsLog()) {
            return "It must catch up to position " + awaited + ", which takes a majority of members.";
        }
        long holders = peers.all().values().stream()
                .filter(peer -> !peer.regencyStatus().initialMembers().isEmpty())
                .count();
        if (holders == 0) {
            return "It has no data and reaches no replica that has, and waits for the other initial members: a partition's"
                    + " first start needs all its " + peers.size + " replicas.";
        }
        return "It started without data and must hear from " + membersToHearFrom() + " members, but reaches " + holders
                + " with data. If a majority has restarted, acknowledged writes may be lost and the partition will not"
                + " resume; to start it empty, stop all its replicas, then start them.";
    }
}
