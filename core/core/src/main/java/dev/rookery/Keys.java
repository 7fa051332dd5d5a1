package dev.rookery;

import java.util.Iterator;
import java.util.List;

/**
 * One partition's share of the keys that hold an object or a timer, in ascending order, for an {@link Audit}. Each call
 * scans all keys of the partition.
 */
public interface Keys extends Iterable<String> {
    /** The first {@code limit} keys that are not below {@code first}. */
    List<String> from(String first, int limit);

    @Override
    default Iterator<String> iterator() {
        return from("", Integer.MAX_VALUE).iterator();
    }
}
