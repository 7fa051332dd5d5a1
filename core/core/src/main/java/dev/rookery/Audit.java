package dev.rookery;

import dev.rookery.scheduling.Footprint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A command that reads all keys at one point of the command order. Each partition folds its own keys into a partial
 * result, and its writes wait meanwhile. Declare the fold with {@link StateMachine#onEachPartition}.
 *
 * @param <P> the type of one partition's result
 */
public interface Audit<P extends @Nullable Object, R extends @Nullable Object> extends Command<R> {
    /** Not to be overridden. */
    @Override
    default Footprint footprint() {
        return Footprint.readsEverything();
    }

    /**
     * Combines the partitions' results, in the client. The combined result must not depend on how keys are spread over
     * partitions.
     */
    R combine(List<P> parts);
}
