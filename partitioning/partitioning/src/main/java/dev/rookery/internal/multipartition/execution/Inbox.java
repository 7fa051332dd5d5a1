package dev.rookery.internal.multipartition.execution;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.scheduling.Task;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The signals and values that other partitions have sent for one command. The event loop writes, and a worker reads.
 */
public final class Inbox {
    public record Key(int sender, int index) {}

    private final Map<Key, ByteSlice> values = new ConcurrentHashMap<>(4);
    private final AtomicIntegerArray counts = new AtomicIntegerArray(PartitionMessage.MessageId.SHARE + 1);
    private volatile Task.@Nullable Resumer reader;

    /** Stores a value, and returns whether it is new. */
    public boolean put(Key key, ByteSlice content) {
        if (values.containsKey(key)) {
            return false;
        }
        // A copy, so that a value that waits does not keep its whole batch in memory.
        values.put(key, content.length() == 0 ? ByteSlice.EMPTY : content.copy());
        if (key.index() < counts.length()) {
            counts.incrementAndGet(key.index());
        }
        Task.Resumer waiting = reader;
        if (waiting != null) {
            waiting.resume();
        }
        return true;
    }

    /** Registers a resumer, which is called for each value that arrives from now on. */
    public void resumeOnArrival(Task.Resumer resumer) {
        reader = resumer;
    }

    public @Nullable ByteSlice get(Key key) {
        return values.get(key);
    }

    /**
     * How many partitions have sent their {@linkplain PartitionMessage.MessageId#SIGNAL signal}, or their
     * {@linkplain PartitionMessage.MessageId#SHARE share}.
     */
    public int count(int index) {
        return counts.get(index);
    }

    /** Visits the values, in the same order on every replica. */
    public void forEach(BiConsumer<Key, ByteSlice> visitor) {
        values.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(
                        Comparator.comparingInt(Key::sender).thenComparingInt(Key::index)))
                .forEach(value -> visitor.accept(value.getKey(), value.getValue()));
    }
}
