package dev.rookery.internal.crossing;

import dev.rookery.internal.wire.Bytes;
import dev.rookery.scheduling.Task;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The values that other partitions have sent for one command. The loop fills it, and a worker reads it. */
final class Inbox {
    record Key(int sender, int touch) {}

    private final Map<Key, Bytes> values = new ConcurrentHashMap<>();
    private volatile Task.@Nullable Resumer reader;

    void put(Key key, Bytes content) {
        if (!values.containsKey(key)) {
            // A copy, so that a value that waits does not keep its whole batch in memory.
            values.put(key, content.copy());
            Task.Resumer waiting = reader;
            if (waiting != null) {
                waiting.resume();
            }
        }
    }

    /** Has the reader resumed for each value that comes from now on. */
    void wake(Task.Resumer resumer) {
        reader = resumer;
    }

    @Nullable
    Bytes get(Key key) {
        return values.get(key);
    }

    void forEach(BiConsumer<Key, Bytes> visitor) {
        values.forEach(visitor);
    }
}
