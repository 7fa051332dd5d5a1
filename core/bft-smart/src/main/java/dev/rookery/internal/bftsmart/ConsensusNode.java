package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.Accept;
import dev.rookery.internal.bftsmart.PeerMessage.Decided;
import dev.rookery.internal.bftsmart.PeerMessage.Fetch;
import dev.rookery.internal.bftsmart.PeerMessage.Fetched;
import dev.rookery.internal.bftsmart.PeerMessage.Progress;
import dev.rookery.internal.bftsmart.PeerMessage.Propose;
import dev.rookery.internal.bftsmart.PeerMessage.RegencyStatus;
import dev.rookery.internal.bftsmart.PeerMessage.Status;
import dev.rookery.internal.bftsmart.PeerMessage.StopData;
import dev.rookery.internal.bftsmart.PeerMessage.Sync;
import dev.rookery.internal.consensus.EngineListener;
import java.time.Duration;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One replica's consensus state machine: messages, ticks and entries go in; messages and decisions come out. One thread
 * calls it, and calls {@link #step} after every event.
 */
final class ConsensusNode implements MessageSender.Listener {
    private static final Duration REMINDER_INTERVAL = Duration.ofSeconds(30);

    private final Consumer<String> warnings;
    private final EngineLimits limits;
    private final PeerStatuses peers;
    private final DecisionLog log;
    private final EntryQueue entries;
    private final MessageSender network;
    private final ModSmart consensus;
    private final VotingEligibility eligibility;
    private final Election election;
    private final CatchUp catchUp;
    private final CatchUpThrottle throttle;
    private final EarlyProposals early;
    /** Peers that have missed a proposal. They get no further ones until they have fetched what they lack. */
    private final BitSet lagging = new BitSet();

    /** Peers that are connected, but hold another log. */
    private final BitSet foreign = new BitSet();

    private @Nullable RegencyStatus announced;
    private long ticks;

    ConsensusNode(
            Consumer<String> warnings,
            EngineLimits limits,
            PeerStatuses peers,
            DecisionLog log,
            EntryQueue entries,
            MessageSender network,
            long incarnation) {
        this.warnings = warnings;
        this.limits = limits;
        this.peers = peers;
        this.log = log;
        this.entries = entries;
        this.network = network;
        consensus = new ModSmart(peers.self, peers.size, this::relay);
        eligibility = new VotingEligibility(peers, consensus, incarnation);
        election = new Election(peers, consensus, log);
        catchUp = new CatchUp(peers, consensus, log);
        throttle = new CatchUpThrottle(peers, log, limits);
        early = new EarlyProposals(limits.queueBytes());
    }

    /** The leader to report to the host. */
    int leader() {
        return eligibility.joined() ? election.leader() : EngineListener.NO_LEADER;
    }

    /**
     * A replica votes only while its log has room and continues its host's state without a gap. So a majority can
     * rebuild each decision, and no decision depends on a snapshot that is still being transferred.
     */
    private boolean mayVote() {
        return !log.full() && !log.needsSnapshot();
    }

    /** See {@link dev.rookery.internal.consensus.Engine#setFitToLead}. */
    void setFitToLead(boolean fit) {
        election.setFit(fit);
    }

    /** See {@link EngineListener#joinBlockerChanged}. */
    String joinBlocker() {
        if (!foreign.isEmpty()) {
            return "Replica " + foreign.nextSetBit(0)
                    + " holds another log, as one of the two has outlived a restart of"
                    + " all others; restart whichever is stale.";
        }
        return eligibility.joined() ? "" : eligibility.joinBlocker();
    }

    /** Whether this replica's progress may depend on a delivery to the host. */
    boolean waitsForHost() {
        return !eligibility.joined() || !mayVote();
    }

    @Override
    public void connected(int peer) {
        network.send(peer, status());
    }

    @Override
    public void disconnected(int peer) {
        peers.remove(peer);
        election.lost(peer);
        catchUp.done(peer);
        lagging.clear(peer);
        foreign.clear(peer);
    }

    @Override
    public void received(int peer, PeerMessage message) {
        if (message instanceof Status status) {
            receiveStatus(peer, status);
        } else if (peers.get(peer) == null) {
            return;
        } else if (message instanceof Fetch fetch) {
            answerFetch(peer, fetch);
        } else if (message instanceof Decided decided) {
            if (catchUp.accepts(peer, decided.position())) {
                record(decided.position(), decided.value());
            }
        } else if (message instanceof Fetched) {
            catchUp.done(peer);
        } else if (eligibility.member()) {
            receiveAsMember(peer, message);
        }
        decide();
    }

    private void receiveStatus(int peer, Status status) {
        if (eligibility.holdsOtherLog(status)) {
            disconnected(peer);
            foreign.set(peer);
            if (isReminderDue()) {
                warnings.accept("ignores replica " + peer + ", which holds another log. Restart whichever is stale");
            }
            return;
        }
        peers.put(peer, status);
        if (status.progress().last() >= consensus.last() && consensus.vote() == null) {
            lagging.clear(peer);
        }
        updateRole();
    }

    private void receiveAsMember(int peer, PeerMessage message) {
        if (message instanceof Propose proposal) {
            early.add(proposal);
        } else if (message instanceof Accept vote) {
            consensus.receive(peer, vote);
        } else if (message instanceof StopData report) {
            election.receive(peer, report);
        } else if (message instanceof Sync sync) {
            election.receive(peer, sync);
        }
    }

    void tick() {
        ticks++;
        catchUp.tick();
        throttle.tick();
        if (eligibility.member()) {
            election.tick();
        }
        Accept vote = consensus.vote();
        if (vote != null) {
            broadcast(vote);
        }
        broadcast(status());
        // Decisions that every replica has are useful only to a replica that restarts, which can take a snapshot
        // instead.
        if (peers.all().size() == peers.size - 1) {
            long common = consensus.last();
            for (Status peer : peers.all().values()) {
                common = Math.min(common, peer.progress().last());
            }
            log.trim(common, limits.logBytes() / 16);
        }
    }

    private boolean isReminderDue() {
        return ticks % Math.max(limits.ticksIn(REMINDER_INTERVAL), 4 * EngineLimits.TICKS_PER_TIMEOUT)
                == 2 * EngineLimits.TICKS_PER_TIMEOUT;
    }

    /** Does all the work that the events since the last step have made possible. */
    void step() {
        throttle.update();
        updateRole();
        decide();
        if (consensus.leads() && eligibility.member()) {
            lead();
        } else {
            entries.clear();
        }
        if (eligibility.knowsLog() && !log.full()) {
            CatchUp.Request request =
                    catchUp.request(eligibility.member() && mayVote() && election.leader() != EngineListener.NO_LEADER);
            if (request != null) {
                network.send(request.peer(), status());
                network.send(request.peer(), request.fetch());
            }
        }
        RegencyStatus current = regencyStatus();
        if (!current.equals(announced)) {
            announced = current;
            broadcast(status());
        }
    }

    private void updateRole() {
        if (!eligibility.joined()) {
            eligibility.update(log.delivered());
            peers.all().values().removeIf(eligibility::holdsOtherLog);
        }
        if (eligibility.member()) {
            election.update();
        }
    }

    /** Records what the votes have decided, and votes on the proposals that were waiting for it. */
    private void decide() {
        while (true) {
            byte[] value = consensus.decision();
            if (value != null) {
                record(consensus.last() + 1, value);
                continue;
            }
            Propose proposal = mayVote() ? early.take(consensus.last() + 1, consensus.regency()) : null;
            if (proposal == null) {
                return;
            }
            consensus.receive(proposal);
        }
    }

    private void record(long position, byte[] value) {
        consensus.advance(position);
        log.add(position, value);
        if (value.length == 0 && consensus.leads() && eligibility.member()) {
            // A rejoining replica waits for this no-op, and would otherwise learn of it only at the next tick.
            announced = null;
        }
    }

    private void lead() {
        while (consensus.vote() == null && mayVote()) {
            byte[] value = entries.peek();
            if (value != null && throttle.admit(value)) {
                entries.remove();
            } else if (decisionAwaited()) {
                value = ModSmart.NO_OP;
            } else {
                return;
            }
            Propose proposal = new Propose(consensus.last() + 1, consensus.regency(), value);
            peers.all().forEach((peer, status) -> {
                if (status.regencyStatus().member() && !lagging.get(peer)) {
                    lagging.set(peer, !network.send(peer, proposal));
                }
            });
            consensus.receive(proposal);
            decide();
        }
    }

    private boolean decisionAwaited() {
        long awaited = eligibility.awaited();
        for (Status peer : peers.all().values()) {
            awaited = Math.max(awaited, peer.regencyStatus().awaited());
        }
        return awaited > consensus.last();
    }

    /**
     * Answers a fetch with a bounded run of decisions. If the run reaches the end of the log, the undecided proposal
     * follows, and the peer gets new proposals again.
     */
    private void answerFetch(int peer, Fetch fetch) {
        long position = fetch.position();
        if (position < log.first() && fetch.maySkip() && !log.needsSnapshot()) {
            // This replica's host can serve a snapshot that the rest of the log continues.
            position = Math.min(log.delivered() + 1, consensus.last());
        }
        for (long bytes = 0; bytes < limits.queueBytes() / 2; position++) {
            byte[] value = log.get(position);
            if (value == null || !network.send(peer, new Decided(position, value))) {
                break;
            }
            bytes += EngineLimits.weight(value);
        }
        boolean complete = position > consensus.last();
        Propose proposal = consensus.proposal();
        Accept vote = consensus.vote();
        if (complete && consensus.leads() && proposal != null && vote != null) {
            complete = network.send(peer, proposal) && network.send(peer, vote);
        }
        lagging.set(peer, !complete);
        network.send(peer, status());
        network.send(peer, new Fetched());
    }

    /** Sends a message of the library's. {@link Election} relies on a status preceding each leader change message. */
    private void relay(int peer, PeerMessage message) {
        if (message instanceof Accept || network.send(peer, status())) {
            network.send(peer, message);
        }
    }

    private void broadcast(PeerMessage message) {
        for (int peer = 0; peer < peers.size; peer++) {
            if (peer != peers.self) {
                network.send(peer, message);
            }
        }
    }

    private Status status() {
        boolean voted = consensus.vote() != null;
        return new Status(regencyStatus(), new Progress(log.first(), consensus.last(), log.delivered(), voted));
    }

    private RegencyStatus regencyStatus() {
        boolean member = eligibility.member();
        return new RegencyStatus(
                eligibility.incarnation(),
                eligibility.initialMembers(),
                member,
                eligibility.awaited(),
                consensus.regency(),
                consensus.nextRegency(),
                consensus.synced(),
                member && election.leader() == peers.self,
                member && election.suspectsLeader(),
                throttle.graceTicks(),
                election.fit() && mayVote());
    }
}
