package dev.rookery;

import org.jspecify.annotations.Nullable;

/**
 * A command whose keys depend on data, as a post goes to its author's followers. Its footprint holds what it knows at
 * first, and its handler names the rest with {@link StateMachine#need}.
 */
public interface DataDependent<R extends @Nullable Object> extends Command<R> {}
