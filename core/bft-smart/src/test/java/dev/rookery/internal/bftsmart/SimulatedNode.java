package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.Status;
import dev.rookery.internal.consensus.AppliedEntries;
import dev.rookery.internal.consensus.EngineListener;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One start of a {@link ConsensusNode} and its host, with links that move only when a simulation moves them. */
final class SimulatedNode {
    /** A few entries fill the log or a queue. */
    static final EngineLimits LIMITS = new EngineLimits(2_000, 600, 10_000, Duration.ofMillis(100));

    private static final int LINK_MESSAGES = 40;

    final int id;
    final PeerStatuses peers;
    final DecisionLog log = new DecisionLog(LIMITS.logBytes());
    final EntryQueue entries = new EntryQueue(LIMITS.queueBytes());
    final ConsensusNode node;
    final Map<Integer, End> links = new TreeMap<>();
    /** Null while a restore has taken it. */
    AppliedEntries ledger = AppliedEntries.EMPTY;

    long position;
    boolean joined;

    private final SentVotes promises;
    private Snapshot arriving;

    private record Snapshot(long position, AppliedEntries ledger) {}

    /** One end of a link. What was sent to it can still be read after the other end has gone. */
    static final class End {
        final Deque<ConsensusFrame> inbox = new ArrayDeque<>();
        End other;
        boolean closed;
    }

    SimulatedNode(int id, int size, long incarnation, SentVotes promises) {
        this.promises = promises;
        promises.restarted();
        this.id = id;
        peers = new PeerStatuses(id, size);
        node = new ConsensusNode(warning -> {}, LIMITS, peers, log, entries, this::send, incarnation);
        step();
    }

    private boolean send(int peer, PeerMessage message) {
        promises.sent(message, log.needsSnapshot());
        End end = links.get(peer);
        return end != null && end.other.inbox.size() < LINK_MESSAGES && end.other.inbox.add(ConsensusFrame.of(message));
    }

    void step() {
        node.step();
        joined |= leader() != EngineListener.NO_LEADER;
    }

    int leader() {
        return node.leader();
    }

    void tick() {
        node.tick();
        step();
    }

    void connect(SimulatedNode peer) {
        End here = new End();
        End there = new End();
        here.other = there;
        there.other = here;
        disconnect(peer.id);
        peer.disconnect(id);
        links.put(peer.id, here);
        peer.links.put(id, there);
        node.connected(peer.id);
        peer.node.connected(id);
    }

    void disconnect(int peer) {
        End end = links.remove(peer);
        if (end != null) {
            end.closed = true;
            node.disconnected(peer);
            step();
        }
    }

    void crash() {
        links.values().forEach(end -> end.closed = true);
    }

    /** Reads up to so many messages from a peer, or notices that the link has ended. */
    boolean read(int peer, int count) {
        End end = links.get(peer);
        if (end == null) {
            return false;
        }
        if (end.inbox.isEmpty()) {
            if (end.other.closed) {
                disconnect(peer);
            }
            return false;
        }
        try {
            for (int i = 0; i < count && !end.inbox.isEmpty(); i++) {
                node.received(peer, end.inbox.remove().message());
            }
        } catch (ProtocolException e) {
            throw new AssertionError(e);
        }
        step();
        return true;
    }

    /** Takes one step of {@link DecisionApplier}'s, with this donor if a snapshot is due. Returns whether the host moved. */
    boolean deliver(SimulatedNode donor) {
        if (arriving != null) {
            position = arriving.position();
            ledger = arriving.ledger();
            arriving = null;
        } else if (log.needsSnapshot()) {
            requestSnapshot(donor);
            return false;
        } else if (log.get(position + 1) == null) {
            return false;
        } else {
            byte[] value = log.get(++position);
            ledger = ledger.after(position, value.length == 0 ? List.of() : List.of(value));
        }
        log.delivered(position);
        step();
        return true;
    }

    private void requestSnapshot(SimulatedNode donor) {
        long minPosition = log.snapshotPosition();
        Status status = donor == null ? null : peers.get(donor.id);
        if (status != null && status.progress().delivered() >= minPosition) {
            log.restoreStarted();
            ledger = null;
            if (donor.ledger != null && donor.position >= minPosition) {
                arriving = new Snapshot(donor.position, donor.ledger);
            }
        }
    }

    @Override
    public String toString() {
        return "\n" + id + " at " + position + " with " + ledger + " follows " + leader() + " and sees " + peers.all();
    }
}
