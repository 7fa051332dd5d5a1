package dev.rookery.internal.watchdog;

import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.storage.SnapshotFile;
import dev.rookery.internal.transport.EventLoop;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reports a disk that does not answer: when the engine reports that its log is stalled, or when a read or write of a
 * snapshot does not return. Thread-safe.
 */
public final class DiskWatchdog implements SnapshotFile.Access {
    /** Time is counted in ticks, so that a pause of the whole process does not count. */
    private static final int TICKS_PER_TIMEOUT = 4;

    /** An fsync of a snapshot writes more bytes than an fsync of the log, so it gets twice the time. */
    private static final int TICKS_UNTIL_STALLED = 2 * TICKS_PER_TIMEOUT;

    private static final int TICKS_UNTIL_DOWN = 10 * TICKS_PER_TIMEOUT;

    private static final class Operation {
        volatile int ticks;
    }

    private final EventLoop loop;
    private final Executor background;
    private final Duration leaderTimeout;
    private final Problems problems;
    private final LeaderEligibility eligibility;

    /** Each operation blocks a thread, so the number of threads bounds the set. */
    private final Set<Operation> operations = ConcurrentHashMap.newKeySet();

    private volatile boolean logStalled;
    private volatile int stalledTicks;

    /** @param loop an event loop that never waits for the disk */
    public DiskWatchdog(
            EventLoop loop,
            Executor background,
            Duration leaderTimeout,
            Problems problems,
            LeaderEligibility eligibility) {
        this.loop = loop;
        this.background = background;
        this.leaderTimeout = leaderTimeout;
        this.problems = problems;
        this.eligibility = eligibility;
    }

    public void start() {
        loop.execute(this::tick);
    }

    @Override
    public <T extends @Nullable Object> T call(Supplier<T> action) {
        Operation operation = new Operation();
        operations.add(operation);
        try {
            return action.get();
        } finally {
            operations.remove(operation);
        }
    }

    @Override
    public void runLater(Runnable action) {
        background.execute(action);
    }

    public void setLogStalled(boolean stalled) {
        logStalled = stalled;
    }

    /**
     * Whether snapshot I/O has been stalled for long enough to explain a blocked handler. A handler writes an object to
     * the snapshot before it changes the object.
     */
    public boolean holdsUpSnapshot() {
        return longestWaitTicks() > TICKS_PER_TIMEOUT;
    }

    /** Whether the disk has been stalled for so long that the replica counts as down. */
    public boolean hasTimedOut() {
        return stalledTicks >= TICKS_UNTIL_DOWN;
    }

    private int longestWaitTicks() {
        return operations.stream().mapToInt(operation -> operation.ticks).max().orElse(0);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes the ticks.
    private void tick() {
        operations.forEach(operation -> operation.ticks++);
        boolean snapshotStalled = longestWaitTicks() > TICKS_UNTIL_STALLED;
        boolean stalled = logStalled || snapshotStalled;
        stalledTicks = stalled ? Math.min(stalledTicks + 1, TICKS_UNTIL_DOWN) : 0;
        // Before the problem is set, since that logs it, perhaps to the same disk.
        eligibility.set(LeaderEligibility.Obstacle.STALLED_SNAPSHOT, snapshotStalled);
        problems.set(
                Problems.Kind.STORAGE,
                stalled
                        ? "Its disk has not answered for over " + leaderTimeout.toMillis()
                                + " ms. It leads only if no other replica can, and goes on when the disk does."
                        : "");
        loop.schedule(Math.max(1, leaderTimeout.toMillis() / TICKS_PER_TIMEOUT), this::tick);
    }
}
