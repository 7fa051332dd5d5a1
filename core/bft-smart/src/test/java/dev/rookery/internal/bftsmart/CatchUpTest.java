package dev.rookery.internal.bftsmart;

import static dev.rookery.internal.bftsmart.SimulatedNode.LIMITS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bftsmart.PeerMessage.Decided;
import dev.rookery.internal.bftsmart.PeerMessage.Fetch;
import dev.rookery.internal.bftsmart.PeerMessage.Fetched;
import dev.rookery.internal.bftsmart.PeerMessage.Progress;
import dev.rookery.internal.bftsmart.PeerMessage.RegencyStatus;
import dev.rookery.internal.bftsmart.PeerMessage.Status;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A follower that has nothing yet, and a leader at position 100 whose messages are made by hand. */
final class CatchUpTest {
    private static final int LEADER = 0;
    private static final List<Long> FOUNDERS = List.of(10L, 11L, 12L);

    private final DecisionLog log = new DecisionLog(LIMITS.logBytes());
    private final List<Fetch> fetches = new ArrayList<>();
    private final ConsensusNode follower = new ConsensusNode(
            warning -> {},
            LIMITS,
            new PeerStatuses(1, 3),
            log,
            new EntryQueue(LIMITS.queueBytes()),
            (peer, message) -> !(message instanceof Fetch fetch) || fetches.add(fetch),
            FOUNDERS.get(1));

    @Test
    void aDecisionThatFindsTheLogFullIsFetchedAgainAndCostsNoSnapshot() {
        leaderKeepsFrom(1);
        long missed = fillLogFrom(1);
        receive(decided(missed));
        log.delivered(1);
        receive(decided(missed + 1));
        receive(new Fetched());

        assertThat(log.needsSnapshot()).isFalse();
        assertThat(fetches).containsExactly(new Fetch(1, false), new Fetch(missed, false));
    }

    @Test
    void anAnswerSkipsOnlyAtItsStart() {
        leaderKeepsFrom(50);
        assertThat(fetches).containsExactly(new Fetch(1, true));
        long missed = fillLogFrom(60);
        receive(decided(missed));
        log.delivered(60);
        receive(decided(missed + 1));

        assertThat(log.first()).isEqualTo(60);
        assertThat(log.needsSnapshot()).isFalse();
    }

    @Test
    void anAnswerIsAskedForAgainOnlyWhenItStopsArriving() {
        leaderKeepsFrom(1);
        for (int position = 1; position <= 5; position++) {
            passTimeouts(1);
            receive(decided(position));
            log.delivered(position);
        }
        assertThat(fetches).containsExactly(new Fetch(1, false));
        passTimeouts(3);
        assertThat(fetches).endsWith(new Fetch(6, false));
    }

    private void leaderKeepsFrom(long first) {
        RegencyStatus leading =
                new RegencyStatus(FOUNDERS.get(LEADER), FOUNDERS, true, 0, 0, 0, true, true, false, 0, true);
        receive(new Status(leading, new Progress(first, 100, 100, false)));
    }

    /** Returns the first position that finds no room. */
    private long fillLogFrom(long first) {
        long position = first;
        while (position < 100 && !log.full()) {
            receive(decided(position++));
        }
        return position;
    }

    private void passTimeouts(int count) {
        for (int tick = 0; tick < count * EngineLimits.TICKS_PER_TIMEOUT; tick++) {
            follower.tick();
            follower.step();
        }
    }

    private void receive(PeerMessage message) {
        follower.received(LEADER, message);
        follower.step();
    }

    private static Decided decided(long position) {
        return new Decided(position, new byte[400]);
    }
}
