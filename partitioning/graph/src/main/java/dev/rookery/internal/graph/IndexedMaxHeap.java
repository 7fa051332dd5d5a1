package dev.rookery.internal.graph;

/** A binary max-heap of numbers below a bound, whose keys can change. Among equal keys it favours the latest. */
final class IndexedMaxHeap {
    // The root is at 1, so that position 0 can mean absent.
    private final int[] items;
    private final double[] keys;
    private final int[] positions;
    private int size;

    IndexedMaxHeap(int bound) {
        items = new int[bound + 1];
        keys = new double[bound + 1];
        positions = new int[bound];
    }

    boolean isEmpty() {
        return size == 0;
    }

    boolean contains(int item) {
        return positions[item] != 0;
    }

    int top() {
        return items[1];
    }

    double topKey() {
        return keys[1];
    }

    /** Adds the item, or changes its key. */
    void put(int item, double key) {
        sift(contains(item) ? positions[item] : ++size, item, key);
    }

    void remove(int item) {
        int hole = positions[item];
        if (hole != 0) {
            positions[item] = 0;
            int last = size--;
            if (hole != last) {
                sift(hole, items[last], keys[last]);
            }
        }
    }

    void clear() {
        for (; size > 0; size--) {
            positions[items[size]] = 0;
        }
    }

    private void sift(int start, int item, double key) {
        int hole = start;
        while (hole > 1 && keys[hole / 2] <= key) {
            set(hole, items[hole / 2], keys[hole / 2]);
            hole /= 2;
        }
        if (hole == start) {
            for (int child = 2 * hole; child <= size; child = 2 * hole) {
                if (child < size && keys[child + 1] > keys[child]) {
                    child++;
                }
                if (keys[child] <= key) {
                    break;
                }
                set(hole, items[child], keys[child]);
                hole = child;
            }
        }
        set(hole, item, key);
    }

    private void set(int position, int item, double key) {
        items[position] = item;
        keys[position] = key;
        positions[item] = position;
    }
}
