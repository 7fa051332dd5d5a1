package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.Propose;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Proposals, in arrival order, that wait until this follower has decided the previous position and has room in its log.
 */
final class EarlyProposals {
    private final long capacityBytes;
    private final Deque<Propose> proposals = new ArrayDeque<>();
    private long bytes;

    EarlyProposals(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** When the buffer is full, drops the oldest proposals: they are decided by now, and can be fetched. */
    void add(Propose proposal) {
        while (bytes >= capacityBytes) {
            remove();
        }
        proposals.add(proposal);
        bytes += EngineLimits.weight(proposal.value());
    }

    /** Removes and returns the proposal for a position in a regency, and drops obsolete proposals on the way. */
    @Nullable
    Propose take(long position, int regency) {
        while (!proposals.isEmpty()) {
            Propose oldest = proposals.element();
            if (oldest.regency() == regency && oldest.position() > position) {
                break;
            }
            remove();
            if (oldest.regency() == regency && oldest.position() == position) {
                return oldest;
            }
        }
        return null;
    }

    private void remove() {
        bytes -= EngineLimits.weight(proposals.remove().value());
    }
}
