package dev.rookery.internal.replica;

import dev.rookery.RecoveryReport;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.store.ObjectReader;
import java.util.List;
import java.util.function.Consumer;

/**
 * Makes one state out of the replayed logs of a cluster's partitions, some of which may end earlier than others. For
 * one thread, which calls the methods in the order of their declaration.
 */
public interface Reconciler {
    /** Takes the records of a log's entries that are older than its snapshot. */
    interface OlderLog {
        void posted(int from, ByteSlice messages);

        void submitted(Invocation command);
    }

    /** Watches a partition that has loaded its snapshot, and has yet to read its log. */
    void watch(ReplicaContext context, ReplicatedState state, Routing routing);

    /**
     * Finishes the multi-partition commands that the logs leave open, as far as that is possible.
     *
     * @param runTasks runs all partitions until none can do anything more
     * @param mayRepeat whether a partition may run a command again that it once ran in a part of its log that is lost
     */
    void reconcile(Runnable runTasks, boolean mayRepeat);

    /**
     * Names the commands of the {@link #gaps}, if {@code reader} can supply what is left of that partition's older log.
     */
    void nameGaps(int partition, Consumer<OlderLog> reader);

    List<RecoveryReport.Gap> gaps();

    List<RecoveryReport.OpenCommand> commands();

    List<RecoveryReport.MissedMoves> missedMoves();

    /** Visits the objects of each key's latest copy. */
    void forEachObject(ObjectReader.Visitor visitor);
}
