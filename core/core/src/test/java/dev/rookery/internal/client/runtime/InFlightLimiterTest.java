package dev.rookery.internal.client.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Clusters;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class InFlightLimiterTest {
    private final InFlightLimiter limiter = new InFlightLimiter(4096);

    @Test
    void anOverdraftWeighsTheResultsSeenAndNeverTheGuess() {
        InFlightLimiter.Estimate estimate = limiter.estimate(String.class);
        estimate.sawResult(8);
        assertThat(limiter.weight(estimate, 20)).isGreaterThan(32);
        assertThat(limiter.knownWeight(estimate, 20)).isEqualTo(1);

        estimate.sawResult(4 << 20);
        assertThat(limiter.knownWeight(estimate, 20)).isGreaterThan(1024);
    }

    @Test
    void lightCallsCannotTakeTheRoomThatAHeavyOneWaitsForButCallbacksCanOverdraw() throws Exception {
        assertThat(limiter.tryEnter(4096)).isTrue();
        FutureTask<Boolean> heavy = new FutureTask<>(() -> limiter.enter(3000, Clusters.PATIENCE.toMillis()));
        Thread waiter = new Thread(heavy);
        waiter.start();
        Clusters.eventually(() -> waiter.getState() == Thread.State.TIMED_WAITING);

        assertThat(limiter.overdraw(4096)).isTrue();
        assertThat(limiter.overdraw(1)).isFalse();
        limiter.leave(4096 + 2999);
        assertThat(limiter.tryEnter(1)).isFalse();

        limiter.leave(1);
        limiter.wakeWaiter();
        assertThat(heavy.get()).isTrue();
    }

    @Test
    void aCallerThatGivesUpKeepsNoRoom() throws InterruptedException {
        assertThat(limiter.tryEnter(4000)).isTrue();

        assertThat(limiter.enter(100, 1)).isFalse();

        assertThat(limiter.tryEnter(96)).isTrue();
    }
}
