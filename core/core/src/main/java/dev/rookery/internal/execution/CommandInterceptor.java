package dev.rookery.internal.execution;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.protocol.Outcome;
import java.util.function.Function;
import java.util.function.Supplier;

/** Comes between a {@link CommandExecutor} and its handlers in an offline replay or a simulation. A serving replica has none. */
public interface CommandInterceptor {
    /**
     * Returns the command's outcome.
     *
     * @param views gives the view of an atomic command, or a new one for each step
     * @param command decodes the command, and runs it on the views that it is given
     */
    Outcome run(
            Invocation invocation,
            Supplier<TransactionView> views,
            Function<Supplier<TransactionView>, Outcome> command);

    /** An object has come from a snapshot, a backup or another partition, and is about to be stored as restored. */
    void restored(String key, String name, ByteSlice original, ByteSlice restored);
}
