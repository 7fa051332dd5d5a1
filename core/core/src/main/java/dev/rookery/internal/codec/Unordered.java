package dev.rookery.internal.codec;

import java.util.AbstractSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import org.jspecify.annotations.Nullable;

/**
 * What a stored set or map without an order decodes to. It iterates in the order of its bytes, whatever its elements'
 * hash codes are, and yet is written in {@link CanonicalOrder} again. Its spliterator reports no order, so that a
 * wrapper around it counts as unordered too.
 */
interface Unordered {
    /** A set without an order. */
    final class AsSet<E extends @Nullable Object> extends LinkedHashSet<E> implements Unordered {
        private static final long serialVersionUID = 1;

        @Override
        public Spliterator<E> spliterator() {
            return Spliterators.spliterator(this, Spliterator.DISTINCT);
        }
    }

    /** A map without an order. */
    final class AsMap<K extends @Nullable Object, V extends @Nullable Object> extends LinkedHashMap<K, V>
            implements Unordered {
        private static final long serialVersionUID = 1;

        @Override
        public Set<K> keySet() {
            return new Keys<>(super.keySet());
        }
    }

    /** The keys of a map without an order. */
    final class Keys<K extends @Nullable Object> extends AbstractSet<K> implements Unordered {
        private final Set<K> keys;

        private Keys(Set<K> keys) {
            this.keys = keys;
        }

        @Override
        public Iterator<K> iterator() {
            return keys.iterator();
        }

        @Override
        public int size() {
            return keys.size();
        }

        @Override
        public boolean contains(@Nullable Object key) {
            return keys.contains(key);
        }

        @Override
        public boolean remove(@Nullable Object key) {
            return keys.remove(key);
        }
    }
}
