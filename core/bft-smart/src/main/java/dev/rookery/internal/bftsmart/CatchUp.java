package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.Fetch;
import dev.rookery.internal.bftsmart.PeerMessage.Progress;
import dev.rookery.internal.bftsmart.PeerMessage.Status;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides when and from which peer to fetch decisions that this replica has missed, one request at a time. It fetches
 * only what is not already in flight: a leader's status follows its proposals on the same link, so a proposal that has
 * not arrived before the status will not arrive at all.
 */
final class CatchUp {
    private static final int NOBODY = -1;

    record Request(int peer, Fetch fetch) {}

    private final PeerStatuses peers;
    private final ModSmart consensus;
    private final DecisionLog log;
    private int source = NOBODY;
    private boolean gapExpected;
    private int waitedTicks;
    private long lastAtTick;
    private boolean behindAtTick;
    private boolean stalled;

    CatchUp(PeerStatuses peers, ModSmart consensus, DecisionLog log) {
        this.peers = peers;
        this.consensus = consensus;
        this.log = log;
    }

    void tick() {
        stalled = behindAtTick && lastAtTick == consensus.last();
        lastAtTick = consensus.last();
        behindAtTick =
                peers.all().values().stream().anyMatch(peer -> peer.progress().last() > lastAtTick);
        if (++waitedTicks > 2 * EngineLimits.TICKS_PER_TIMEOUT) {
            source = NOBODY;
        }
    }

    /**
     * Whether to record a decision that a peer has sent. Only the first decision of an answer may leave a gap. A later
     * gap means that a decision was dropped because the log was full, and skipping it would cost a snapshot.
     */
    boolean accepts(int peer, long position) {
        if (peer != source || position <= consensus.last()) {
            return false;
        }
        boolean fits = position == consensus.last() + 1 || gapExpected;
        gapExpected = false;
        waitedTicks = 0;
        return fits && !log.full();
    }

    /** The peer has answered, or never will. */
    void done(int peer) {
        if (peer == source) {
            source = NOBODY;
        }
    }

    /** The request to send now, if any. A replica that is {@code voting} is a member whose regency has a leader. */
    @Nullable
    Request request(boolean voting) {
        if (source != NOBODY) {
            return null;
        }
        long next = consensus.last() + 1;
        // A snapshot has put the host ahead of the log, so the decisions in between are not needed.
        long delivered = log.delivered();
        Request shortcut = delivered > next ? fromAnyone(delivered) : null;
        if (shortcut != null) {
            return shortcut;
        }
        if (voting && !(stalled && next == lastAtTick + 1)) {
            Status leader = peers.get(consensus.leader());
            if (leader == null || consensus.vote() != null) {
                return null;
            }
            Progress progress = leader.progress();
            if (progress.last() + (progress.voted() ? 1 : 0) < next) {
                return null;
            }
            if (progress.first() <= next) {
                return ask(consensus.leader(), new Fetch(next, false));
            }
        }
        return fromAnyone(next);
    }

    /**
     * Skipping decisions costs a snapshot, so it is the last resort, and needs a peer whose host can serve a snapshot.
     */
    private @Nullable Request fromAnyone(long next) {
        int holder = NOBODY;
        int furthest = NOBODY;
        long holderLast = next - 1;
        long furthestDelivered = next - 1;
        for (Map.Entry<Integer, Status> peer : peers.all().entrySet()) {
            Progress progress = peer.getValue().progress();
            if (progress.first() <= next && progress.last() > holderLast) {
                holder = peer.getKey();
                holderLast = progress.last();
            }
            if (progress.delivered() > furthestDelivered && progress.last() >= next) {
                furthest = peer.getKey();
                furthestDelivered = progress.delivered();
            }
        }
        if (holder != NOBODY) {
            return ask(holder, new Fetch(next, false));
        }
        return furthest == NOBODY ? null : ask(furthest, new Fetch(next, true));
    }

    private Request ask(int peer, Fetch fetch) {
        source = peer;
        gapExpected = fetch.maySkip() || fetch.position() > consensus.last() + 1;
        waitedTicks = 0;
        return new Request(peer, fetch);
    }
}
