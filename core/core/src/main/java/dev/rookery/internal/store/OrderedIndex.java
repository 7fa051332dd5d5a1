package dev.rookery.internal.store;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A {@link MemoryStore}'s entries in the order of their keys: a B+ tree whose nodes never change. A writer copies the
 * path to one leaf and swaps the root, so nobody takes a lock. The tree costs about 5 bytes for each entry, where a
 * {@code ConcurrentSkipListMap} costs 36.
 */
final class OrderedIndex {
    private static final int MAX_WIDTH = 96;
    private static final int MIN_WIDTH = 32;

    /** A leaf has no children. In any other node, each entry is the lowest one under the child with the same index. */
    private static final class Node {
        final MemoryEntry[] entries;
        final Node @Nullable [] children;

        Node(MemoryEntry[] entries, Node @Nullable [] children) {
            this.entries = entries;
            this.children = children;
        }

        int width() {
            return entries.length;
        }

        Node slice(int from, int to) {
            return new Node(
                    Arrays.copyOfRange(entries, from, to),
                    children == null ? null : Arrays.copyOfRange(children, from, to));
        }

        Node followedBy(Node right) {
            return new Node(
                    splice(entries, width(), 0, right.entries),
                    children == null ? null : splice(children, width(), 0, requireNonNull(right.children)));
        }

        /** Replaces {@code count} children with one, or with its halves if it is too wide. */
        Node withChild(int index, int count, Node child) {
            Node[] old = requireNonNull(children);
            if (child.width() > MAX_WIDTH) {
                Node halves = child.split();
                return new Node(
                        splice(entries, index, count, halves.entries),
                        splice(old, index, count, requireNonNull(halves.children)));
            }
            boolean sameEntries = count == 1 && entries[index] == child.entries[0];
            return new Node(
                    sameEntries ? entries : splice(entries, index, count, new MemoryEntry[] {child.entries[0]}),
                    splice(old, index, count, new Node[] {child}));
        }

        /** A parent of this node's two halves. */
        Node split() {
            int half = width() / 2;
            return new Node(
                    new MemoryEntry[] {entries[0], entries[half]}, new Node[] {slice(0, half), slice(half, width())});
        }
    }

    private final AtomicReference<Node> root = new AtomicReference<>(new Node(new MemoryEntry[0], null));
    /** Whether the last key to be added was the highest. It is only a hint, so races on it do no harm. */
    private boolean appending;

    /** Adds an entry whose key is absent. */
    void add(byte[] key, MemoryEntry entry) {
        while (true) {
            Node before = requireNonNull(root.get());
            Node after = with(before, key, entry, appending && isAboveAll(before, key));
            if (root.compareAndSet(before, after.width() > MAX_WIDTH ? after.split() : after)) {
                appending = highest(after) == entry;
                return;
            }
        }
    }

    /** Removes the entry of a key that is present. */
    void remove(byte[] key) {
        while (true) {
            Node before = requireNonNull(root.get());
            Node after = without(before, key);
            if (root.compareAndSet(before, after.children != null && after.width() == 1 ? after.children[0] : after)) {
                return;
            }
        }
    }

    /** Some of the lowest entries at or above the key, in ascending order. Empty only if there are none. */
    MemoryEntry[] from(byte[] key) {
        Node node = requireNonNull(root.get());
        Node following = null;
        while (node.children != null) {
            int index = childFor(node, key);
            if (index + 1 < node.width()) {
                following = node.children[index + 1];
            }
            node = node.children[index];
        }
        int start = countBelow(node, key, false);
        if (start < node.width() || following == null) {
            return Arrays.copyOfRange(node.entries, start, node.width());
        }
        while (following.children != null) {
            following = following.children[0];
        }
        return following.entries;
    }

    /** Some of the highest entries below the key, in ascending order. Empty only if there are none. */
    MemoryEntry[] below(byte[] key) {
        Node node = requireNonNull(root.get());
        while (node.children != null) {
            node = node.children[Math.max(0, countBelow(node, key, false) - 1)];
        }
        return Arrays.copyOf(node.entries, countBelow(node, key, false));
    }

    private static Node with(Node node, byte[] key, MemoryEntry entry, boolean aboveAll) {
        if (node.children == null) {
            int index = aboveAll ? node.width() : countBelow(node, key, false);
            return new Node(splice(node.entries, index, 0, new MemoryEntry[] {entry}), null);
        }
        int index = aboveAll ? node.width() - 1 : childFor(node, key);
        return node.withChild(index, 1, with(node.children[index], key, entry, aboveAll));
    }

    private static Node without(Node node, byte[] key) {
        if (node.children == null) {
            return new Node(splice(node.entries, countBelow(node, key, false), 1, new MemoryEntry[0]), null);
        }
        int index = childFor(node, key);
        Node child = without(node.children[index], key);
        if (child.width() >= MIN_WIDTH) {
            return node.withChild(index, 1, child);
        }
        return index == 0
                ? node.withChild(0, 2, child.followedBy(node.children[1]))
                : node.withChild(index - 1, 2, node.children[index - 1].followedBy(child));
    }

    private static boolean isAboveAll(Node root, byte[] key) {
        return root.width() == 0 || highest(root).compareKeyTo(key) < 0;
    }

    private static MemoryEntry highest(Node root) {
        Node node = root;
        while (node.children != null) {
            node = node.children[node.width() - 1];
        }
        return node.entries[node.width() - 1];
    }

    private static int childFor(Node node, byte[] key) {
        return Math.max(0, countBelow(node, key, true) - 1);
    }

    private static int countBelow(Node node, byte[] key, boolean orEqual) {
        int low = 0;
        int high = node.width();
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order = node.entries[middle].compareKeyTo(key);
            if (order == 0) {
                return orEqual ? middle + 1 : middle;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** A copy of the array, with {@code count} elements from {@code index} on replaced. */
    private static <T> T[] splice(T[] array, int index, int count, T[] replacement) {
        T[] result = Arrays.copyOf(array, array.length - count + replacement.length);
        System.arraycopy(replacement, 0, result, index, replacement.length);
        System.arraycopy(array, index + count, result, index + replacement.length, array.length - index - count);
        return result;
    }
}
