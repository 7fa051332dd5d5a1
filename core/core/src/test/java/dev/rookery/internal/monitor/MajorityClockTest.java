package dev.rookery.internal.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.rookery.Command;
import dev.rookery.Counters;
import dev.rookery.StateMachine;
import dev.rookery.internal.replica.ThreeReplicas;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MajorityClockTest {
    private static final int LEADER = 0;

    record Arm(long delayMillis) implements Command<Void> {}

    record Ring() implements Command<Void> {}

    private final List<Long> rings = new ArrayList<>();
    private long lastSeenMillis;
    private final ThreeReplicas trio = new ThreeReplicas(Clockwork::new);

    private final class Clockwork extends StateMachine {
        /** It differs by node, and is no setting. */
        private final transient int replica;

        Clockwork(int replica) {
            this.replica = replica;
            onVoid(Arm.class, arm -> {
                lastSeenMillis = now().toEpochMilli();
                setTimer("k", "t", now().plusMillis(arm.delayMillis()), new Ring());
            });
            onVoid(Ring.class, ring -> {
                if (this.replica == LEADER) {
                    rings.add(now().toEpochMilli());
                }
            });
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {365, -365})
    void aLeadersWrongClockNeitherFiresNorHoldsUpATimerAndIsNamed(int days) {
        trio.call(new Arm(60_000));
        long dueMillis = lastSeenMillis + 60_000;
        trio.skewClock(LEADER, Duration.ofDays(days));
        trio.pass(3);
        assertThat(rings).isEmpty();
        assertThat(trio.problems())
                .satisfiesExactly(
                        problem -> assertThat(problem)
                                .contains("Its clock is over 5 s " + (days > 0 ? "ahead" : "behind")),
                        problem -> assertThat(problem).isEmpty(),
                        problem -> assertThat(problem).isEmpty());

        while (trio.trueMillis() < dueMillis + 1000) {
            trio.pass(1);
        }
        assertThat(rings).singleElement().satisfies(rang -> assertThat(rang).isCloseTo(dueMillis, within(1000L)));
    }

    @Test
    void aWrongTimeThatAMajorityAgreedOnEndsWhenTheClocksAreRight() {
        IntStream.range(0, 3).forEach(replica -> trio.skewClock(replica, Duration.ofDays(365)));
        trio.pass(2);
        trio.call(new Arm(0));
        assertThat(lastSeenMillis)
                .isGreaterThan(trio.trueMillis() + Duration.ofDays(364).toMillis());

        IntStream.range(0, 3).forEach(replica -> trio.skewClock(replica, Duration.ZERO));
        trio.pass(2);
        rings.clear();
        trio.call(new Arm(500));
        assertThat(lastSeenMillis).isCloseTo(trio.trueMillis(), within(100L));
        trio.pass(2);
        assertThat(rings).hasSize(1);
    }

    @Test
    void aNewLogTakesNoTimeFromItsLeadersClockAlone() {
        ThreeReplicas fresh = new ThreeReplicas(replica -> new Counters());
        fresh.skewClock(0, Duration.ofDays(365));
        fresh.silence(1);
        fresh.silence(2);
        fresh.pass(5);
        assertThat(fresh.replica(0).state().sessions().nowMillis()).isZero();
    }
}
