package dev.rookery;

import org.jspecify.annotations.Nullable;

/**
 * A command whose keys depend on data, as a post goes to its author's followers. Its footprint lists the keys that are
 * known in advance, and its handler names the rest with {@link StateMachine#need}.
 */
public interface DataDependent<R extends @Nullable Object> extends Command<R> {}
