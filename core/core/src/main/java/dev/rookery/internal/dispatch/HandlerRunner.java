package dev.rookery.internal.dispatch;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.scheduling.Task;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stands between one task and the service's code while the replicas have different builds. At other times a task has
 * no runner. The thread that runs the task calls it.
 */
public interface HandlerRunner {
    /** Whether the task must stay parked until the log has its effects. Any thread may call this. */
    default boolean awaitsEffects() {
        return false;
    }

    /** Whether a run may begin. If not, the task is resumed when it should ask again. */
    boolean mayRun(Task.Resumer resumer);

    /**
     * Makes one run: calls {@code code} with views that stand for the given ones, or does to them what it did elsewhere.
     *
     * @param readsRemotely whether the run has one view, whose reads may make messages to other partitions
     */
    Outcome run(
            Supplier<TransactionView> views, boolean readsRemotely, Function<Supplier<TransactionView>, Outcome> code);

    /**
     * Gets a result of the service's code outside the handler, such as an object's diff.
     *
     * @param id tells the call from the task's other calls
     */
    @Nullable
    ByteSlice call(long id, Supplier<@Nullable ByteSlice> code);

    /**
     * Returns what the task's build has asked for in a lookahead, which a replay of the last run would not show.
     *
     * @param id as for {@link #call}
     * @param own what this replica's run has asked for
     */
    ByteSlice lookahead(long id, ByteSlice own);
}
