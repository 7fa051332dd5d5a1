package dev.rookery.internal.environment;

import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.scheduling.Scheduler;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that a replica gets from outside, so that the same code runs in production and in a simulator. */
public interface Environment {
    EventLoop loop();

    /** Asks the engine to order an entry. It may be lost, or ordered twice. */
    void propose(byte[] entry);

    long wallMillis();

    /** A number that no other call, on any replica, is likely to come near. */
    long nonce();

    /** How many unfinished commands a replica takes on before it holds clients back. */
    int capacity();

    /** A new scheduler with room for {@link #capacity()} tasks. */
    Scheduler startScheduler();

    /** Interrupts its workers, and waits for them a while. One whose handler hangs is left behind. */
    default void stop(Scheduler scheduler) {
        scheduler.close();
    }

    /** Runs the action on a thread with many times a worker's stack, and waits for it. What it throws is thrown here. */
    default <T> T withLargeStack(Supplier<T> action) {
        return action.get();
    }

    /** As {@link dev.rookery.internal.consensus.Engine#setFitToLead}. */
    default void setFitToLead(boolean fit) {}

    /** The ids of the commands that the operator has every replica skip. */
    default Set<String> skippedCommands() {
        return Set.of();
    }

    /** Whether a command of this type may run on the loop, which it would stop if it hung. */
    default boolean mayRunOnLoop(String commandType) {
        return true;
    }

    /** The same object for the whole life of the replica. */
    Problems problems();

    /** Runs slow work away from the loop. */
    void inBackground(Runnable task);

    /** For slow work that can wait, to call after each small step. It rests while the replica has commands to run. */
    Runnable newPacer();

    SnapshotBlocks newSpool();

    default MetricsListener metrics() {
        return MetricsListener.NONE;
    }

    /** Null if the engine keeps nothing through a restart. */
    @Nullable
    DurableStorage storage();
}
