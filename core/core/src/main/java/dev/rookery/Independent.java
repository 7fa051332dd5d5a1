package dev.rookery;

import dev.rookery.scheduling.Footprint;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A command that consists of one step for each key of its footprint, where no step needs another step's key. Each
 * partition runs the steps of its own keys and no objects are sent, so this is the cheapest kind of multi-partition
 * command. Other commands see all its steps happen at once. Declare the step with {@link StateMachine#onEachKey}.
 *
 * <p>Steps should not fail: only the failed step is undone, and the caller gets a {@link StepFailedException}. The
 * footprint must list its keys, and cannot write a key that is placed everywhere.
 *
 * @param <P> the type of a step's result, or {@link Void}
 */
public interface Independent<P extends @Nullable Object, R extends @Nullable Object> extends Command<R> {
    @Override
    Footprint footprint();

    /** Combines the steps' results, given by key. It runs in the client. */
    R combine(SortedMap<String, P> parts);
}
