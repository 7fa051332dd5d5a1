package dev.rookery.benchmarks.peers.aeron;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.YieldingIdleStrategy;
import org.jspecify.annotations.Nullable;

/**
 * Switches what all of Aeron's threads do when a poll finds no work, so that one warm JVM serves for each idle
 * strategy, and sleeps while other subjects are measured. Spinning is left out, since it needs a core for each of 14
 * threads.
 */
final class IdleModes {
    private static final String PARKING = "parking";
    private static final String YIELDING = "yielding";

    static final List<String> NAMES = List.of(PARKING, YIELDING);

    /** Short enough for Aeron's heartbeats to go on. */
    private static final long PAUSED_POLL_MILLIS = 250;

    private volatile boolean yields;

    /** Null unless the threads are paused. */
    private volatile @Nullable CountDownLatch resumed;

    void resume(String mode) {
        yields = mode.equals(YIELDING);
        CountDownLatch paused = resumed;
        resumed = null;
        if (paused != null) {
            paused.countDown();
        }
    }

    void pause() {
        resumed = new CountDownLatch(1);
    }

    /** A strategy for one thread. */
    IdleStrategy newStrategy() {
        return new Strategy();
    }

    private final class Strategy implements IdleStrategy {
        /** Yields ten times, and then parks for 50 to 100 microseconds. */
        private final IdleStrategy backoff = new BackoffIdleStrategy(0, 10, 50_000, 100_000);

        @Override
        public void idle(int workCount) {
            if (workCount > 0) {
                reset();
            } else {
                idle();
            }
        }

        @Override
        public void idle() {
            CountDownLatch paused = resumed;
            if (paused != null) {
                try {
                    var unused = paused.await(PAUSED_POLL_MILLIS, TimeUnit.MILLISECONDS);
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                }
            } else if (yields) {
                YieldingIdleStrategy.INSTANCE.idle();
            } else {
                backoff.idle();
            }
        }

        @Override
        public void reset() {
            backoff.reset();
        }
    }
}
