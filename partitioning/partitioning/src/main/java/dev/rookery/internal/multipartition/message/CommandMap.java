package dev.rookery.internal.multipartition.message;

import dev.rookery.internal.config.SizeLimits;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A map from {@linkplain MultiPartitionCommand#id commands' ids}, in the order of insertion. The low bits of an id are
 * its coordinator, so a plain hash map would put dozens of consecutive commands into one bucket.
 */
public final class CommandMap<V> {
    private static final int COORDINATOR_BITS = Integer.numberOfTrailingZeros(SizeLimits.MAX_PARTITIONS);

    private final Map<Long, V> map = new LinkedHashMap<>();

    /** A number that stands for the id, and whose low bits differ between consecutive commands. */
    static long keyOf(long command) {
        return Long.rotateRight(command, COORDINATOR_BITS);
    }

    public @Nullable V get(long command) {
        return map.get(keyOf(command));
    }

    public void put(long command, V value) {
        map.put(keyOf(command), value);
    }

    public V computeIfAbsent(long command, LongFunction<V> maker) {
        return map.computeIfAbsent(keyOf(command), key -> maker.apply(command));
    }

    public @Nullable V remove(long command) {
        return map.remove(keyOf(command));
    }

    public void removeOldest() {
        map.remove(map.keySet().iterator().next());
    }

    public int size() {
        return map.size();
    }

    public Collection<V> values() {
        return map.values();
    }

    public void forEach(BiConsumer<Long, V> visitor) {
        map.forEach((key, value) -> visitor.accept(Long.rotateLeft(key, COORDINATOR_BITS), value));
    }
}
