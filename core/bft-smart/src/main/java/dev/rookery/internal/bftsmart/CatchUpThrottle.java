package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.Status;
import java.time.Duration;

/**
 * Slows the leader down while a replica installs a snapshot. Under heavy load the log would otherwise move past every
 * snapshot before it is in place.
 *
 * <p>That replica asks for a time of grace. Once it lags by half the leader's log, the leader makes the other half last
 * so long. A replica that has had its grace does not ask again for a while, so one that is simply too slow for the load
 * holds the group back for a tenth of the time at most.
 */
final class CatchUpThrottle {
    private static final Duration MIN_GRACE = Duration.ofSeconds(10);
    private static final Duration MAX_GRACE = Duration.ofMinutes(5);
    private static final int REST_FACTOR = 9;

    private final PeerStatuses peers;
    private final DecisionLog log;
    private final EngineLimits limits;
    private long ticks;

    private boolean restoring;
    private long restoreBeganAt;
    private long lastRestoreTicks;
    private long restEndsAt;
    private int graceTicks;

    private long creditBytes;

    CatchUpThrottle(PeerStatuses peers, DecisionLog log, EngineLimits limits) {
        this.peers = peers;
        this.log = log;
        this.limits = limits;
    }

    /** The grace that this replica asks for now, or 0. */
    int graceTicks() {
        return graceTicks;
    }

    /** Notices that this replica's need of a snapshot has begun or ended. */
    void update() {
        if (restoring == log.needsSnapshot()) {
            return;
        }
        restoring = !restoring;
        if (restoring) {
            restoreBeganAt = ticks;
            long wanted = Math.max(limits.ticksIn(MIN_GRACE), 2 * lastRestoreTicks);
            graceTicks = ticks < restEndsAt ? 0 : (int) Math.min(wanted, limits.ticksIn(MAX_GRACE));
            return;
        }
        lastRestoreTicks = ticks - restoreBeganAt;
        // A grace that proved too short may be followed at once by a longer one.
        if (graceTicks >= Math.min(lastRestoreTicks, limits.ticksIn(MAX_GRACE))) {
            restEndsAt = Math.max(restEndsAt, ticks + REST_FACTOR * lastRestoreTicks);
        }
        graceTicks = 0;
    }

    void tick() {
        ticks++;
        int grace = graceDue();
        long bytesPerTick = grace == 0 ? 0 : Math.max(1, limits.logBytes() / 2 / grace);
        creditBytes = grace == 0 ? 0 : Math.min(creditBytes + bytesPerTick, bytesPerTick);
    }

    /** Whether the leader may propose this entry now, which then counts against its credit. */
    boolean admit(byte[] entry) {
        if (graceDue() == 0) {
            return true;
        }
        if (creditBytes <= 0) {
            return false;
        }
        creditBytes -= EngineLimits.weight(entry);
        return true;
    }

    /** The longest grace of any peer that the log is about to leave behind, but has not yet. */
    private int graceDue() {
        int grace = 0;
        for (Status peer : peers.all().values()) {
            long last = peer.progress().last();
            if (peer.stance().graceTicks() > grace
                    && last + 1 >= log.first()
                    && log.bytesAfter(last) > limits.logBytes() / 2) {
                grace = peer.stance().graceTicks();
            }
        }
        return grace;
    }
}
