package dev.rookery.internal.bftsmart;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bftsmart.PeerMessage.Progress;
import dev.rookery.internal.bftsmart.PeerMessage.RegencyStatus;
import dev.rookery.internal.bftsmart.PeerMessage.Status;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

final class CatchUpThrottleTest {
    private static final byte[] ENTRY = new byte[1000 - (int) EngineLimits.OVERHEAD_BYTES];
    /** A log of 100 entries, and a first grace of 10 ticks. */
    private static final EngineLimits LIMITS = new EngineLimits(100_000, 10_000, 10_000, Duration.ofSeconds(1));

    private final PeerStatuses peers = new PeerStatuses(0, 3);
    private final DecisionLog log = new DecisionLog(LIMITS.logBytes());
    private final CatchUpThrottle throttle = new CatchUpThrottle(peers, log, LIMITS);
    private long last;

    @Test
    void aSlowPeerThatInstallsNoSnapshotHoldsNobodyBack() {
        peerAtTheStart(0);
        assertThat(orderUpTo(1000)).isEqualTo(1000);
    }

    @Test
    void theSecondHalfOfTheLogLastsForTheGraceAndNoLonger() {
        peerAtTheStart(10);
        assertThat(orderUpTo(1000)).isEqualTo(51);
        for (int tick = 1; tick < 10; tick++) {
            throttle.tick();
            assertThat(orderUpTo(1000)).isEqualTo(5);
        }
        assertThat(log.first()).isEqualTo(1);
        throttle.tick();
        assertThat(orderUpTo(1000)).isEqualTo(1000);
    }

    @Test
    void aReplicaThatHasHadItsGraceRestsNineTimesAsLong() {
        assertThat(restoreFor(4)).isEqualTo(10);
        assertThat(throttle.graceTicks()).isZero();
        for (int i = 0; i < 9; i++) {
            assertThat(restoreFor(4)).isZero();
        }
        assertThat(restoreFor(4)).isEqualTo(10);
    }

    @Test
    void aGraceThatWasTooShortIsFollowedByALongerOne() {
        assertThat(restoreFor(30)).isEqualTo(10);
        assertThat(restoreFor(30)).isEqualTo(60);
    }

    private void peerAtTheStart(int graceTicks) {
        RegencyStatus stance = new RegencyStatus(1, List.of(), true, 0, 0, 0, true, false, false, graceTicks, true);
        peers.put(1, new Status(stance, new Progress(1, 0, 0, false)));
    }

    private int orderUpTo(int count) {
        int ordered = 0;
        for (; ordered < count && throttle.admit(ENTRY); ordered++) {
            log.delivered(last);
            log.add(++last, ENTRY);
        }
        return ordered;
    }

    /** Returns the grace that was asked for. */
    private int restoreFor(int ticks) {
        log.restoreStarted();
        throttle.update();
        int grace = throttle.graceTicks();
        for (int i = 0; i < ticks; i++) {
            throttle.tick();
        }
        log.delivered(0);
        throttle.update();
        return grace;
    }
}
