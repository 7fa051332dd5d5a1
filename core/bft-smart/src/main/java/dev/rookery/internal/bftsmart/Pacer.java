package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.Message.Progress;
import dev.rookery.internal.bftsmart.Message.Status;
import java.time.Duration;

/**
 * Slows the leader down for a replica that is being refilled. Under heavy load the log would otherwise move past every
 * snapshot before it is installed. Once that replica lags by half the log, the other half is made to last a while. If
 * it is outrun all the same, the leader is free again, and makes it last twice as long for the next snapshot.
 */
final class Pacer {
    private static final Duration FIRST_GRACE = Duration.ofSeconds(10);
    private static final int MAX_DOUBLINGS = 5;

    private final Peers peers;
    private final DecisionLog log;
    private final long halfLogBytes;
    private final long firstBytesPerTick;
    private long creditBytes;
    private int doublings;
    private int pacedTicks;

    Pacer(Peers peers, DecisionLog log, Limits limits) {
        this.peers = peers;
        this.log = log;
        halfLogBytes = limits.logBytes() / 2;
        firstBytesPerTick = halfLogBytes / limits.ticksIn(FIRST_GRACE);
    }

    void tick() {
        long bytesPerTick = Math.max(1, firstBytesPerTick >> doublings);
        creditBytes = Math.min(creditBytes + bytesPerTick, bytesPerTick);
        if (pacing()) {
            pacedTicks++;
            return;
        }
        if (peers.all().values().stream().noneMatch(peer -> peer.progress().refilling())) {
            doublings = 0;
        } else if (pacedTicks * bytesPerTick > halfLogBytes / 2) {
            doublings = Math.min(doublings + 1, MAX_DOUBLINGS);
        }
        pacedTicks = 0;
    }

    /** Whether the leader may propose this entry now, which then counts against its credit. */
    boolean admit(byte[] entry) {
        if (!pacing()) {
            return true;
        }
        if (creditBytes <= 0) {
            return false;
        }
        creditBytes -= Limits.weight(entry);
        return true;
    }

    private boolean pacing() {
        for (Status status : peers.all().values()) {
            Progress peer = status.progress();
            if (peer.refilling()
                    && !status.stance().founders().isEmpty()
                    && peer.last() + 1 >= log.first()
                    && log.bytesAfter(peer.last()) > halfLogBytes) {
                return true;
            }
        }
        return false;
    }
}
