package dev.rookery.internal.volery.tree;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.scheduling.Footprint;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The {@link dev.rookery.StateMachine} operations that Volery's commands use. Null stands for an absent object. */
public interface StateAccess {
    <T extends PRObject> @Nullable T get(Class<T> type, String key, String name);

    void set(String key, String name, @Nullable PRObject object);

    <T extends PRObject> SortedMap<String, T> scan(Class<T> type, String key, String from, String to, int limit);

    void need(Footprint more);

    void emit(String key, Object event);

    void schedule(String key, String timer, long dueMillis, Command<?> command);

    void cancel(String key, String timer);

    long nowMillis();
}
