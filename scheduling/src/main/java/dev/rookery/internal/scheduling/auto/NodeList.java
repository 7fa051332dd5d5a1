package dev.rookery.internal.scheduling.auto;

/** A list of ready tasks, linked through their nodes. A node is in at most one list. Not thread-safe. */
final class NodeList {
    private final RingPool<TaskNode> nodes;
    private int first;
    private int last;
    private int size;

    NodeList(RingPool<TaskNode> nodes) {
        this.nodes = nodes;
    }

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** The list must not be empty. */
    TaskNode first() {
        return nodes.get(first);
    }

    /** The list must not be empty. */
    TaskNode removeFirst() {
        TaskNode node = first();
        first = node.next;
        size--;
        return node;
    }

    void addFirst(TaskNode node) {
        node.next = first;
        first = node.id;
        if (size++ == 0) {
            last = node.id;
        }
    }

    void addLast(TaskNode node) {
        append(node.id, node.id, 1);
    }

    /** Moves all nodes of the other list to the end of this list. */
    void takeAll(NodeList other) {
        if (other.size > 0) {
            append(other.first, other.last, other.size);
            other.size = 0;
        }
    }

    private void append(int from, int to, int count) {
        if (size == 0) {
            first = from;
        } else {
            nodes.get(last).next = from;
        }
        last = to;
        size += count;
    }
}
