package dev.rookery.internal.multipartition.execution;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.store.ObjectId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The other partitions' objects as one command leaves them, if its handler runs here. Thread-safe. */
public final class ComputedObjects {
    private @Nullable Map<ObjectId, ByteSlice> objects;
    private List<Consumer<Map<ObjectId, ByteSlice>>> waiting = List.of();

    /** Calls the reader now, or on the thread that ends the command's last run. It must not change the map. */
    public void whenKnown(Consumer<Map<ObjectId, ByteSlice>> reader) {
        Map<ObjectId, ByteSlice> known;
        synchronized (this) {
            known = objects;
            if (known == null) {
                waiting = waiting.isEmpty() ? new ArrayList<>(1) : waiting;
                waiting.add(reader);
                return;
            }
        }
        reader.accept(known);
    }

    /** Called at the end of the command's last run. */
    public void publish(Map<ObjectId, ByteSlice> known) {
        List<Consumer<Map<ObjectId, ByteSlice>>> readers;
        synchronized (this) {
            objects = known;
            readers = waiting;
            waiting = List.of();
        }
        for (int i = 0; i < readers.size(); i++) {
            readers.get(i).accept(known);
        }
    }
}
