package dev.rookery.internal.environment;

import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Receives a replica's events for metrics, on the event loop. The replica reads no clock for these calls, and they do
 * not affect its behaviour.
 */
public interface MetricsListener {
    MetricsListener NONE = new MetricsListener() {};

    /** What the metrics read of a task. */
    interface Command {
        Invocation invocation();

        Footprint footprint();

        boolean isMultiPartition();

        boolean isAnsweredHere();

        boolean isLoad();

        @Nullable
        Outcome outcome();
    }

    /** Times one task. The task's worker calls {@link #runBegins} and {@link #lastRunEnded}. */
    interface Trace {
        void runBegins();

        void lastRunEnded();

        void retired();
    }

    /** The leader has proposed the batch with that id, for the first time. */
    default void proposed(long batch) {}

    /** That batch has appeared in the log in its turn. */
    default void ordered(long batch) {}

    /** The sequencer has come to an entry that its leader stamped at that time. */
    default void read(long stampMillis) {}

    /** A task is being dispatched. Returns a trace if the task is sampled; most are not. */
    default @Nullable Trace dispatched(Command task) {
        return null;
    }

    default void retired(Command task) {}

    /** Reports the type of each stuck command. */
    default void stuck(List<String> types) {}

    /** The store and the disk have reached these shares of their limits, and the log says whether growth is refused. */
    default void fill(double store, double disk, boolean refusesGrowth) {}

    default void snapshotBegun() {}

    default void snapshotSaved(long bytes) {}

    default void snapshotFailed() {}

    /** Keys have left for another partition. */
    default void keysMoved(int keys) {}
}
