package dev.rookery.internal.dispatch;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a replica tells of its work, on its loop. It reads no clock for that, and nothing here has an effect on it. */
public interface MetricsListener {
    MetricsListener NONE = new MetricsListener() {};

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
    default @Nullable Trace placed(CommandTask task) {
        return null;
    }

    default void retired(CommandTask task) {}

    /** The types of the commands that do not end, one for each. */
    default void stuck(List<String> types) {}

    default void snapshotBegun() {}

    default void snapshotKept(long bytes) {}

    default void snapshotFailed() {}

    /** Keys have left for another partition. */
    default void keysMoved(int keys) {}
}
