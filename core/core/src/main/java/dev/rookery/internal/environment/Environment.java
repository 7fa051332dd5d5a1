package dev.rookery.internal.environment;

import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.store.KeyValueStore;
import dev.rookery.internal.store.MemoryStore;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.scheduling.Scheduler;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A replica's access to clocks, threads, the engine and the disk. The same replica code runs on the production and the
 * simulated implementation.
 */
public interface Environment {
    EventLoop loop();

    /** Asks the engine to order an entry. The entry may be lost, ordered twice, or overtaken by a later one. */
    void propose(byte[] entry);

    /** As {@link dev.rookery.internal.consensus.Engine#isPipelined}. */
    default boolean isEnginePipelined() {
        return true;
    }

    long wallMillis();

    /** A random number. No other call, on any replica, is likely to return a number near it. */
    long nonce();

    /** How many unfinished commands a replica accepts before it applies flow control to clients. */
    int capacity();

    /** A new scheduler with room for {@link #capacity()} tasks. */
    Scheduler startScheduler();

    /** Interrupts the scheduler's workers and waits for them, with a timeout. A hung worker is abandoned. */
    default void stop(Scheduler scheduler) {
        scheduler.close();
    }

    /** Runs the action on a thread with a much larger stack than a worker's, waits, and rethrows what it throws. */
    default <T> T withLargeStack(Supplier<T> action) {
        return action.get();
    }

    /** As {@link dev.rookery.internal.consensus.Engine#setFitToLead}. */
    default void setFitToLead(boolean fit) {}

    /** The ids of the commands that the operator has every replica skip. */
    default Set<String> skippedCommands() {
        return Set.of();
    }

    /** Whether the operator lets this replica's results replace acknowledged ones, where no peer has a good copy. */
    default boolean acceptsNewResults() {
        return false;
    }

    /**
     * Whether the caller is the event loop's thread. If in doubt it is false, which only costs time. Any thread may
     * call.
     */
    default boolean isOnLoop() {
        return false;
    }

    /** Whether a command of this type may run on the event loop, which it would block if it hung. */
    default boolean mayRunOnLoop(String commandType) {
        return true;
    }

    /** The replica's problems. Always returns the same object. */
    Problems problems();

    /** Runs slow work outside the event loop. */
    void inBackground(Runnable task);

    /**
     * A throttle for background work to call after each small unit. It sleeps while the replica has commands to run.
     */
    Runnable newThrottle();

    SnapshotBlocks newSpool();

    /**
     * The share of its limit that the store has reached: 1 or more if it is full. It is cheap, and never waits for a disk.
     *
     * @param onHeap whether the store keeps these bytes on the heap
     */
    default double storeFill(long usedBytes, boolean onHeap) {
        return 0;
    }

    /** An empty store for a copy of the state. It does not wait for the disk. */
    default KeyValueStore newStore() {
        return new MemoryStore();
    }

    default MetricsListener metrics() {
        return MetricsListener.NONE;
    }

    /** The durable storage, or null if the engine keeps nothing across a restart. */
    @Nullable
    DurableStorage storage();
}
