package dev.rookery.internal.bftsmart.byzantine;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bftsmart.byzantine.ByzantineConsensus.BadMessageException;
import dev.rookery.internal.bftsmart.byzantine.ByzantineMessage.Kind;
import dev.rookery.internal.consensus.EngineListener;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One replica's part in the consensus of 3f + 1 replicas, of which f may be Byzantine.
 *
 * <p>BFT-SMaRt decides a position by PROPOSE, WRITE and ACCEPT. A replica that has seen that decision, or f + 1
 * COMMITs, sends its own COMMIT, and delivers the entry when it has 2f + 1 (Bracha's rule). So f + 1 correct replicas
 * can attest any entry that a correct replica delivers, and no decision needs signatures. A replica that is behind
 * catches up by the same rule.
 */
public final class ByzantineConsensusNode implements ByzantineConsensus {
    private static final long LOG_BYTES = 32 << 20;
    private static final long EARLY_BYTES = 8 << 20;
    private static final long FETCH_BYTES = 2 << 20;
    private static final int FETCH_POSITIONS = 1024;

    /** How many decisions are kept after every replica has delivered them. */
    private static final int SPARE_POSITIONS = 8;

    private final Host host;
    private final ByzantineEligibility group;
    private final Regency regency;
    private final Voting voting;
    private final CommitTracker commits;
    private final FutureMessageBuffer log;

    /** Each peer's messages about later positions. A faulty peer can fill only its own buffer. */
    private final List<FutureMessageBuffer> early;

    /**
     * The ticks left to wait for each peer's answer to a FETCH. Asking sooner would flood a slow replica with copies.
     */
    private final int[] fetchTicks;

    private ConsensusInstance next = new ConsensusInstance(1);
    private @Nullable ByzantineMessage report;
    private int stalledTicks;
    private @Nullable PeerStatus announced;

    public ByzantineConsensusNode(int self, int size, long incarnation, Host host) {
        this(self, size, incarnation, host, LOG_BYTES);
    }

    ByzantineConsensusNode(int self, int size, long incarnation, Host host, long logBytes) {
        if (size < 4 || size % 3 != 1) {
            throw new IllegalArgumentException("A group needs 3f + 1 replicas, not " + size);
        }
        this.host = host;
        log = new FutureMessageBuffer(logBytes);
        group = new ByzantineEligibility(self, size, incarnation);
        regency = new Regency(group);
        commits = new CommitTracker(group);
        fetchTicks = new int[size];
        voting = new Voting(self, size, this::vote);
        early = Stream.generate(() -> new FutureMessageBuffer(EARLY_BYTES))
                .limit(size)
                .toList();
    }

    @Override
    public int leader() {
        return group.isMember() && regency.isDeciding() ? regency.leader() : EngineListener.NO_LEADER;
    }

    @Override
    public byte[] logId() {
        return group.logId();
    }

    @Override
    public void suspect() {
        regency.suspect();
    }

    /**
     * Also true if this replica is stalled and a single peer has dropped the entries, since each entry needs f + 1
     * COMMITs.
     */
    @Override
    public boolean needsSnapshot() {
        Predicate<PeerStatus> lacks = peer -> peer.first() > next.position;
        return group.holdsForWeakQuorum(lacks)
                || (stalledTicks > 2 * TICKS_PER_TIMEOUT
                        && isBehind()
                        && group.peers().anyMatch(lacks));
    }

    @Override
    public void skipTo(long position) {
        if (position >= next.position) {
            log.dropUpTo(position);
            movePast(position);
        }
    }

    @Override
    public void received(int peer, byte[] message) throws BadMessageException {
        ByzantineMessage decoded = ByzantineMessage.read(message);
        if (decoded.kind() == Kind.COMMIT && group.sharesLog(peer)) {
            commits.add(peer, decoded);
        }
        if (decoded.kind() == Kind.STATUS) {
            group.heard(peer, PeerStatus.read(decoded, group.size));
            updateRole();
        } else if (!group.sharesLog(peer)) {
            return;
        } else if (decoded.kind() == Kind.FETCH) {
            answer(peer, decoded.position());
            send(peer, newMessage(Kind.FETCHED, new byte[0]));
        } else if (decoded.kind() == Kind.FETCHED) {
            fetchTicks[peer] = 0;
        } else if (decoded.kind() == Kind.REPORT) {
            take(peer, StopData.read(decoded, group.size), decoded);
        } else if (decoded.position() == next.position) {
            take(peer, decoded);
        } else if (decoded.position() > next.position
                && decoded.position() - next.position <= FETCH_POSITIONS
                && !early.get(peer).isFull()) {
            early.get(peer).add(decoded);
        }
    }

    @Override
    public void tick() {
        group.tick();
        Arrays.setAll(fetchTicks, peer -> Math.max(0, fetchTicks[peer] - 1));
        announced = null;
        if (host.hasRoom() && group.logId().length > 0) {
            if (group.isMember() && !isBehind()) {
                regency.tick();
            }
            stalledTicks = Math.min(stalledTicks + 1, 3 * TICKS_PER_TIMEOUT);
            if (stalledTicks > 1 || isBehind()) {
                fetch();
            }
        }
        if (group.peers().count() == group.size - 1) {
            log.dropUpTo(Math.min(
                            last(),
                            group.peers().mapToLong(PeerStatus::last).min().orElse(0))
                    - SPARE_POSITIONS);
        }
    }

    @Override
    public void step() {
        do {
            updateRole();
            if (group.isMember() && !next.evaluated) {
                lead();
                voteIfSafe();
            }
        } while (advance());
    }

    private long last() {
        return next.position - 1;
    }

    private boolean isBehind() {
        return group.holdsForWeakQuorum(peer -> peer.last() > last());
    }

    private void updateRole() {
        boolean entered = regency.update();
        group.update(last(), regency.number());
        if (group.awaitsOnlyARegency(last())) {
            // A single peer may have asked for that regency long ago, so this replica asks too.
            regency.suspect();
        }
        PeerStatus status = new PeerStatus(
                group.incarnation,
                group.isMember(),
                regency.requested(),
                log.firstOr(next.position),
                last(),
                group.initialMembers());
        if (announced == null
                || announced.requestedRegency() != status.requestedRegency()
                || announced.member() != status.member()) {
            announced = status;
            broadcast(status.toMessage());
        }
        if (entered) {
            next.nextRegency();
            report = null;
            // The peers' messages of this regency were dropped before this replica entered it, so fetch them again.
            Arrays.fill(fetchTicks, 0);
            fetch();
        }
        if (report == null && regency.number() > 0 && group.isMember()) {
            StopData own = next.report(group.self, regency.number());
            report = own.signed(host, group.logId());
            if (regency.leader() == group.self) {
                regency.add(own, report);
                broadcast(report);
            } else {
                sendReport();
            }
        }
    }

    private void sendReport() {
        if (report != null) {
            send(regency.leader(), report);
            next.writtenEntries().forEach(entry -> send(regency.leader(), newMessage(Kind.OFFER, entry)));
        }
    }

    private void take(int peer, StopData received, ByzantineMessage message) {
        boolean leads = regency.leader() == group.self;
        if (received.regency() == regency.number()
                && peer == (leads ? received.replica() : regency.leader())
                && regency.reportOf(received.replica()) == null
                && received.isSignedIn(message, host, group.logId())) {
            regency.add(received, message);
            if (leads) {
                broadcast(message);
            }
        }
    }

    /** Handles a message about the next position. */
    private void take(int peer, ByzantineMessage message) {
        StopData senders = regency.reportOf(peer);
        if (message.kind() == Kind.COMMIT) {
            next.commit(peer, EntryHash.from(message.body()), null);
        } else if (message.kind() == Kind.DECIDED) {
            next.commit(peer, EntryHash.of(message.body()), message.body());
        } else if (message.regency() != regency.number()) {
            return;
        } else if (message.kind() == Kind.WRITE || message.kind() == Kind.ACCEPT) {
            voting.count(peer, message);
        } else if (message.kind() == Kind.PROPOSE && peer == regency.leader()) {
            next.propose(message);
        } else if (message.kind() == Kind.OFFER && senders != null && regency.leader() == group.self) {
            next.offer(senders, message.body());
        }
    }

    private boolean isUnbound() {
        return regency.number() == 0 || voting.isUnbound(regency.reports(), next.position);
    }

    private boolean isBoundTo(EntryHash entry) {
        return voting.binds(regency.reports(), next.position, entry);
    }

    private void lead() {
        if (regency.leader() != group.self || next.proposal != null || !host.hasRoom()) {
            return;
        }
        byte[] entry = isUnbound() ? host.proposal(regency.isEntryDue()) : boundEntry();
        if (entry != null) {
            ByzantineMessage proposal = newMessage(Kind.PROPOSE, entry);
            next.propose(proposal);
            broadcast(proposal);
        }
    }

    private byte @Nullable [] boundEntry() {
        for (StopData each : regency.reports()) {
            StopData.Vote accepted = each.accepted();
            if (accepted != null && next.entry(accepted.entry()) != null && isBoundTo(accepted.entry())) {
                return next.entry(accepted.entry());
            }
        }
        return null;
    }

    /** Votes for the proposal if that is safe. A proposal that needs more STOPDATA reports is evaluated again later. */
    private void voteIfSafe() {
        ByzantineMessage proposal = next.proposal;
        if (proposal == null) {
            return;
        }
        boolean bound = isBoundTo(next.proposed());
        if (bound || isUnbound()) {
            next.evaluated = true;
            boolean attested = bound || next.proposed().equals(next.committedBy(group.faults + 1));
            if (attested || regency.leader() == group.self || host.isValid(proposal.body())) {
                voting.write(regency.number(), next.proposed());
            }
        }
    }

    private void vote(Kind kind, EntryHash entry) {
        ByzantineMessage vote = newMessage(kind, entry.bytes());
        next.voted(vote);
        broadcast(vote);
    }

    /** Sends COMMIT for a decided entry, and delivers it once a quorum has committed. Returns whether it delivered. */
    private boolean advance() {
        EntryHash decided = voting.decision();
        decided = decided != null ? decided : next.committedBy(group.faults + 1);
        byte[] entry = decided == null ? null : next.entry(decided);
        if (decided == null || entry == null) {
            return false;
        }
        if (next.commitOf(group.self) == null) {
            next.commit(group.self, decided, entry);
            ByzantineMessage commit = newMessage(Kind.COMMIT, decided.bytes());
            commits.add(group.self, commit);
            broadcast(commit);
        }
        if (next.committedBy(group.quorum()) == null || !host.hasRoom()) {
            return false;
        }
        while (log.isFull()) {
            log.dropUpTo(log.firstOr(0));
        }
        log.add(newMessage(Kind.DECIDED, entry));
        regency.decided();
        host.deliver(next.position, entry);
        movePast(next.position);
        return true;
    }

    private void movePast(long position) {
        next = new ConsensusInstance(position + 1);
        voting.nextPosition();
        stalledTicks = 0;
        for (int peer = 0; peer < group.size; peer++) {
            for (ByzantineMessage message : early.get(peer).at(next.position)) {
                take(peer, message);
            }
            early.get(peer).dropUpTo(next.position);
        }
    }

    private void fetch() {
        for (int peer = 0; peer < group.size; peer++) {
            if (peer != group.self && fetchTicks[peer] == 0) {
                fetchTicks[peer] = TICKS_PER_TIMEOUT / 2;
                send(peer, newMessage(Kind.FETCH, new byte[0]));
            }
        }
    }

    /** Answers a FETCH. This is the only retransmission, and covers every lost message. */
    private void answer(int peer, long from) {
        if (regency.leader() == group.self) {
            regency.signedReports().forEach(message -> send(peer, message));
        } else if (regency.leader() == peer) {
            sendReport();
        }
        commits.own().ifPresent(commit -> send(peer, commit));
        long position = from;
        for (long bytes = 0;
                bytes < FETCH_BYTES
                        && position - from < FETCH_POSITIONS
                        && !log.at(position).isEmpty();
                position++) {
            ByzantineMessage decided = log.at(position).get(0);
            send(peer, decided);
            bytes += decided.weight();
        }
        if (position != next.position) {
            return;
        }
        if (regency.leader() == group.self && next.proposal != null) {
            send(peer, next.proposal);
        }
        next.votes.forEach(vote -> send(peer, vote));
        EntryHash committed = next.commitOf(group.self);
        if (committed != null) {
            send(peer, newMessage(Kind.DECIDED, requireNonNull(next.entry(committed))));
        }
    }

    private ByzantineMessage newMessage(Kind kind, byte[] body) {
        return new ByzantineMessage(kind, next.position, regency.number(), body);
    }

    private void send(int peer, ByzantineMessage message) {
        host.send(peer, message.bytes());
    }

    private void broadcast(ByzantineMessage message) {
        byte[] bytes = message.bytes();
        for (int peer = 0; peer < group.size; peer++) {
            if (peer != group.self) {
                host.send(peer, bytes);
            }
        }
    }
}
