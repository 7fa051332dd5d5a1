package dev.rookery.internal.environment;

import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a replica tells of its work, on its loop. It reads no clock for that, and nothing here has an effect on it. */
public interface MetricsListener {
    MetricsListener NONE = new MetricsListener() {};

    /** What the metrics read of a task. */
    interface Command {
        Invocation invocation();

        Footprint footprint();

        boolean isShared();

        boolean isAnsweredHere();

        boolean isLoad();

        @Nullable
        Outcome outcome();
    }

    /** Follows one job. The first two are called by its worker. */
    interface Trace {
        void runBegins();

        void lastRunEnded();

        void retired();
    }

    /** A leader has sent a batch, which is its only one on the way. */
    default void proposed() {}

    /** That batch has come back in the log. */
    default void ordered() {}

    /** The sequencer has come to an entry that its leader stamped at that time. */
    default void read(long stampMillis) {}

    /** A job is being handed to the scheduler. Most are not followed. */
    default @Nullable Trace placed(Command task) {
        return null;
    }

    default void retired(Command task) {}

    /** The types of the commands that do not end, one for each. */
    default void stuck(List<String> types) {}

    default void snapshotBegun() {}

    default void snapshotKept(long bytes) {}

    default void snapshotFailed() {}

    /** Keys have left for another partition. */
    default void keysMoved(int keys) {}
}
