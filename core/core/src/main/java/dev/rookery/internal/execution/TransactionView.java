package dev.rookery.internal.execution;

import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The objects as one transaction sees them. The empty name stands for a key's own object. If a method throws, the
 * transaction fails, even if the handler catches the exception.
 */
public interface TransactionView {
    @Nullable
    PRObject get(String key, String name);

    /** The command is about to change this object, which {@link #get} gave it. */
    void beforeChange(String key, String name, PRObject object);

    /** Stores a new object, or with null removes one. */
    void set(String key, String name, @Nullable PRObject object);

    /** As {@link StateMachine#scan}. */
    SortedMap<String, PRObject> scan(String key, String from, String to, int limit);

    void emit(Event event);

    /** The handler has returned, and made all its changes. */
    default void finish() {}

    /** Undoes every change and event. */
    void undo();
}
