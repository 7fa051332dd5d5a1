package dev.rookery.internal.scheduling.late;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The lock-free conflict-ordered set (COS): Algorithms 2 and 3 of Burgos et al., "Exploiting Concurrency in Sharded
 * Parallel State Machine Replication". One thread at a time inserts, and only that thread changes the list. Any thread
 * may get and remove, which changes only a node's state.
 *
 * <p>A node drops its edges once they have been used, and its link once it is unlinked, so that an old node keeps no
 * younger nodes from being garbage collected.
 */
public final class ConflictOrderedSet<C> {
    // A node's state is 0 (starting) until it has all its edges.
    private static final int WAITING = 1;
    private static final int READY = 2;
    private static final int EXECUTING = 3;
    private static final int REMOVED = 4;

    private static final VarHandle STATE = field("state", int.class);
    private static final VarHandle COMMAND = field("command", Object.class);
    private static final VarHandle NEXT = field("next", Node.class);

    private static final Node<?>[] NONE = {};

    /** A command's node in the set. */
    public static final class Node<C> {
        private volatile @Nullable C command;
        private volatile int state;
        private volatile Node<?> @Nullable [] dependsOn;
        private volatile @Nullable Edge dependents;
        private volatile @Nullable Node<C> next;

        private Node(@Nullable C command) {
            COMMAND.setRelease(this, command);
        }

        /** The command, or null once the node has been removed. */
        public @Nullable C command() {
            return command;
        }
    }

    private record Edge(Node<?> to, @Nullable Edge next) {}

    private final BiPredicate<? super C, ? super C> conflict;
    /** A sentinel before the oldest node. It holds no command. */
    private final Node<C> head = new Node<>(null);

    private final List<Node<C>> found = new ArrayList<>();

    /** The function is given the earlier command first. */
    public ConflictOrderedSet(BiPredicate<? super C, ? super C> conflict) {
        this.conflict = conflict;
    }

    /**
     * Returns 1 if the command is ready, or else 0. If the conflict function throws, the command is not inserted.
     *
     * @param accepted called after the last use of the conflict function, before other threads can see the command
     */
    public int insert(C command, Runnable accepted) {
        Node<C> last = findDependencies(command);
        accepted.run();
        Node<C> node = new Node<>(command);
        if (found.isEmpty()) {
            STATE.setRelease(node, READY);
            NEXT.setRelease(last, node);
            return 1;
        }
        node.dependsOn = found.toArray(NONE);
        for (Node<C> earlier : found) {
            earlier.dependents = new Edge(node, earlier.dependents);
        }
        NEXT.setRelease(last, node);
        // If a remover missed the new edge, or found this node still starting, the test below sees that removal.
        node.state = WAITING;
        return testReady(node);
    }

    /** Takes the oldest ready node that it finds. The caller must already have reserved a ready node. */
    public Node<C> get() {
        while (true) {
            // A pass can fail: the reserved node may become ready behind the cursor, or the current node may be
            // unlinked.
            for (Node<C> node = head.next; node != null; node = node.next) {
                if (node.state == READY && STATE.compareAndSet(node, READY, EXECUTING)) {
                    return node;
                }
            }
        }
    }

    /** Undoes {@link #get}: the node is ready again, and keeps its order in the list. */
    public void putBack(Node<C> node) {
        node.state = READY;
    }

    /** Removes a node that {@link #get} returned, and returns the number of nodes that this made ready. */
    public int remove(Node<C> node) {
        node.state = REMOVED;
        COMMAND.setRelease(node, null);
        Edge edge = node.dependents;
        if (edge == null) {
            return 0;
        }
        node.dependents = null;
        int freed = 0;
        for (; edge != null; edge = edge.next()) {
            freed += testReady(edge.to());
        }
        return freed;
    }

    /** {@code calculateDependencies} and {@code helpedRemove}. Fills {@link #found}, and returns the last node. */
    private Node<C> findDependencies(C command) {
        found.clear();
        Node<C> last = head;
        for (Node<C> node = last.next; node != null; node = last.next) {
            C earlier = node.command;
            if (earlier == null) {
                NEXT.setRelease(last, node.next);
                NEXT.setRelease(node, null);
            } else {
                if (conflict.test(earlier, command)) {
                    found.add(node);
                }
                last = node;
            }
        }
        return last;
    }

    private static int testReady(Node<?> node) {
        if (node.state != WAITING) {
            return 0;
        }
        // Youngest first, since it is the likeliest to be pending still.
        Node<?>[] dependencies = node.dependsOn;
        if (dependencies == null) {
            return 0;
        }
        for (int i = dependencies.length - 1; i >= 0; i--) {
            if (dependencies[i].state != REMOVED) {
                return 0;
            }
        }
        if (!STATE.compareAndSet(node, WAITING, READY)) {
            return 0;
        }
        node.dependsOn = null;
        return 1;
    }

    private static VarHandle field(String name, Class<?> type) {
        try {
            return MethodHandles.lookup().findVarHandle(Node.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name, e);
        }
    }
}
