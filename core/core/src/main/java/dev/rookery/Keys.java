package dev.rookery;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * One partition's share of the keys that hold an object, a row or a timer, in ascending order, for an {@link Audit}. A
 * call costs as much as the keys that it gives.
 */
public interface Keys extends Iterable<String> {
    /** The first {@code limit} keys that are not below {@code first}. */
    List<String> from(String first, int limit);

    /** Reads the keys as they are asked for, a page at a time. */
    @Override
    default Iterator<String> iterator() {
        return new Iterator<>() {
            private static final int PAGE_KEYS = 256;

            private List<String> page = from("", PAGE_KEYS);
            private int index;

            @Override
            public boolean hasNext() {
                if (index == PAGE_KEYS) {
                    page = from(page.get(index - 1) + '\0', PAGE_KEYS);
                    index = 0;
                }
                return index < page.size();
            }

            @Override
            public String next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return page.get(index++);
            }
        };
    }
}
