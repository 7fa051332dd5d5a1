package dev.rookery;

import dev.rookery.scheduling.Footprint;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A command that is a step on each key of its footprint, where no step needs another's key. Each partition runs the
 * steps of its own keys and no objects travel, so it is the cheapest way across partitions. To other commands all its
 * steps happen at once. Declare its step with {@link StateMachine#onEachKey}.
 *
 * <p>Steps should not fail: one that does is undone alone, and the caller gets a {@link StepFailedException}. The
 * footprint must list its keys, and cannot write one that is placed everywhere.
 *
 * @param <P> the type of a step's result, or {@link Void}
 */
public interface Independent<P extends @Nullable Object, R extends @Nullable Object> extends Command<R> {
    @Override
    Footprint footprint();

    /** Makes the result from each key's. It runs in the client. */
    R combine(SortedMap<String, P> parts);
}
