package dev.rookery.internal.bftsmart;

import dev.rookery.internal.bftsmart.PeerMessage.Status;
import java.time.Duration;

/**
 * Slows the leader down while a replica installs a snapshot. Under heavy load the log would otherwise move past every
 * snapshot before it is installed.
 *
 * <p>The installing replica asks for a grace period. Once it lags by half the leader's log, the leader limits its rate
 * so that the other half lasts for that period. A replica that has had a grace period does not ask again for a while,
 * so a replica that is simply too slow for the load holds the group back for at most a tenth of the time.
 */
final class CatchUpThrottle {
    private static final Duration MIN_GRACE = Duration.ofSeconds(10);
    private static final Duration MAX_GRACE = Duration.ofMinutes(5);
    private static final int COOLDOWN_FACTOR = 9;

    private final PeerStatuses peers;
    private final DecisionLog log;
    private final EngineLimits limits;
    private long ticks;

    private boolean restoring;
    private long restoreBeganAt;
    private long lastRestoreTicks;
    private long cooldownEndsAt;
    private int graceTicks;

    private long creditBytes;

    CatchUpThrottle(PeerStatuses peers, DecisionLog log, EngineLimits limits) {
        this.peers = peers;
        this.log = log;
        this.limits = limits;
    }

    /** The grace period that this replica asks for now, or 0. */
    int graceTicks() {
        return graceTicks;
    }

    /** Notices when this replica starts or stops needing a snapshot. */
    void update() {
        if (restoring == log.needsSnapshot()) {
            return;
        }
        restoring = !restoring;
        if (restoring) {
            restoreBeganAt = ticks;
            long wanted = Math.max(limits.ticksIn(MIN_GRACE), 2 * lastRestoreTicks);
            graceTicks = ticks < cooldownEndsAt ? 0 : (int) Math.min(wanted, limits.ticksIn(MAX_GRACE));
            return;
        }
        lastRestoreTicks = ticks - restoreBeganAt;
        // A grace period that was too short may be followed at once by a longer one.
        if (graceTicks >= Math.min(lastRestoreTicks, limits.ticksIn(MAX_GRACE))) {
            cooldownEndsAt = Math.max(cooldownEndsAt, ticks + COOLDOWN_FACTOR * lastRestoreTicks);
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

    /** The longest grace period of any peer that lags by more than half the log, but can still catch up from it. */
    private int graceDue() {
        int grace = 0;
        for (Status peer : peers.all().values()) {
            long last = peer.progress().last();
            if (peer.regencyStatus().graceTicks() > grace
                    && last + 1 >= log.first()
                    && log.bytesAfter(last) > limits.logBytes() / 2) {
                grace = peer.regencyStatus().graceTicks();
            }
        }
        return grace;
    }
}
