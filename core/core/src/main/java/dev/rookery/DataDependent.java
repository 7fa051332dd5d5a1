package dev.rookery;

import org.jspecify.annotations.Nullable;

/**
 * A command whose keys depend on data, as a post goes to its author's followers. Its footprint lists the keys that are
 * known in advance, and its handler names the rest with {@link StateMachine#need}.
 */
public interface DataDependent<R extends @Nullable Object> extends Command<R> {
    /**
     * Whether the command runs alone on its partitions once it has needed more keys twice, so that contention cannot
     * starve it. If a partition fails just then, all later commands on the command's partitions may wait for that one.
     * Return false to rule that out: the command then runs again until it succeeds or times out, and a timer with it
     * is dropped at its ninth miss. The answer must follow from the command's fields alone.
     */
    default boolean runsAloneIfContended() {
        return true;
    }
}
