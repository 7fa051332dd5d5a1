package dev.rookery.internal.simulator;

import dev.rookery.PRObject;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Event;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.util.MessageText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Detects a handler that changes an object without having asked to write it. Undo and snapshots would miss that change.
 */
final class MutationCheckingView implements TransactionView {
    private record Seen(String key, PRObject object, ByteSlice encoded) {}

    private final CommandExecutor executor;
    private final Invocation invocation;
    private final TransactionView view;
    private final Set<PRObject> known = Collections.newSetFromMap(new IdentityHashMap<>());
    private final List<Seen> onlyRead = new ArrayList<>();

    MutationCheckingView(CommandExecutor executor, Invocation invocation, TransactionView view) {
        this.executor = executor;
        this.invocation = invocation;
        this.view = view;
    }

    /** Checks the objects that were only read. Call when the handler has ended. */
    void check() {
        onlyRead.forEach(this::check);
    }

    @Override
    public @Nullable PRObject get(String key, String name) {
        PRObject object = view.get(key, name);
        if (object != null) {
            watch(key, object);
        }
        return object;
    }

    @Override
    public void beforeChange(String key, String name, PRObject object) {
        onlyRead.stream().filter(seen -> seen.object() == object).forEach(this::check);
        onlyRead.removeIf(seen -> seen.object() == object);
        view.beforeChange(key, name, object);
    }

    @Override
    public void set(String key, String name, @Nullable PRObject object) {
        if (object != null) {
            known.add(object);
        }
        view.set(key, name, object);
    }

    @Override
    public SortedMap<String, PRObject> scan(String key, String from, String to, int limit) {
        SortedMap<String, PRObject> found = view.scan(key, from, to, limit);
        found.values().forEach(object -> watch(key, object));
        return found;
    }

    @Override
    public void emit(Event event) {
        view.emit(event);
    }

    @Override
    public void undo() {
        view.undo();
    }

    private void watch(String key, PRObject object) {
        if (known.add(object)) {
            onlyRead.add(new Seen(key, object, executor.encode(object)));
        }
    }

    private void check(Seen seen) {
        if (!executor.encode(seen.object()).equals(seen.encoded())) {
            throw new Violation(ExecutionHistory.describe(invocation) + " changed the "
                    + seen.object().getClass().getSimpleName() + " at the key " + MessageText.quote(seen.key())
                    + ", which it had only read; get it from write(...), and declare the key as written.");
        }
    }
}
