package dev.rookery.internal.multipartition.settlement;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.util.Invariant;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The settle rule. A command's predecessors are the earlier commands at this partition that conflict with it. A command
 * is settled when its predecessors are settled and every other destination has signalled it. This partition signals a
 * command when its predecessors here are settled. A task is held until its command is settled, so no result or event is
 * sent while some partition could still order another command before it.
 *
 * <p>The rule replaces the signal in Algorithm 1 of Li, Van Roy and Romano, "Enhancing Throughput of Partially
 * Replicated State Machines via Multi-Partition Operation Scheduling" (Genepi). That signal is sent when a command
 * starts, which is not linearizable with three partitions.
 *
 * <p>Only unsettled commands are tracked, so a local command with no predecessors costs one lookup for each key.
 */
public final class SettleRule {
    private static final long LIMIT_BYTES = 8 << 20;

    /** One unsettled command. */
    public static final class Node {
        private final CommandTask task;
        /** The session, if its client is in ordered mode. The session's previous command is then a predecessor too. */
        private final @Nullable Long session;
        /** Null for a local command, which settles as soon as its predecessors have. */
        private final @Nullable Runnable onPredecessorsSettled;

        private final List<Node> successors = new ArrayList<>(0);
        private int unsettledPredecessors;

        private Node(CommandTask task, @Nullable Long session, @Nullable Runnable onPredecessorsSettled) {
            this.task = task;
            this.session = session;
            this.onPredecessorsSettled = onPredecessorsSettled;
        }
    }

    /** The latest unsettled writer of a key, and the readers after it. */
    private static final class KeyUsers {
        @Nullable
        Node writer;

        final Set<Node> readers = new LinkedHashSet<>();
    }

    private final int limitCommands;
    private final ByteBudget budget;
    /**
     * These three indexes are cleared at each command that writes everything, because that command follows all earlier
     * commands.
     */
    private final Map<String, KeyUsers> usersByKey = new HashMap<>();

    private final Set<Node> listingKeys = new LinkedHashSet<>();
    private final Set<Node> coveringEverything = new LinkedHashSet<>();
    private final Map<Long, Node> lastOfSession = new HashMap<>();
    private final Queue<Node> settling = new ArrayDeque<>();
    private int size;
    private long bytes;

    public SettleRule(int limitCommands, ByteBudget budget) {
        this.budget = budget;
        this.limitCommands = limitCommands;
    }

    public boolean isOverLimit() {
        return size >= limitCommands || bytes >= LIMIT_BYTES;
    }

    public boolean wouldWait(Footprint footprint, long session) {
        return !predecessors(footprint, session).isEmpty();
    }

    /** Holds a local command's task while the command has unsettled predecessors. */
    public void addLocal(CommandTask task, ReplySlot slot) {
        if (size > 0 && !task.isBackupMark()) {
            Long session = slot.isOrdered() ? slot.sessionId() : null;
            Set<Node> predecessors = predecessors(task.footprint(), session);
            if (!predecessors.isEmpty()) {
                add(new Node(task, session, null), predecessors);
            }
        }
    }

    /** Holds a multi-partition command's task until {@link #settle}, which may be called only after the callback. */
    public Node addMultiPartition(CommandTask task, Runnable onPredecessorsSettled) {
        Node node = new Node(task, null, onPredecessorsSettled);
        add(node, task.isBackupMark() ? Set.of() : predecessors(task.footprint(), null));
        if (node.unsettledPredecessors == 0) {
            onPredecessorsSettled.run();
        }
        return node;
    }

    /** Releases the task, and the local tasks that waited only for it. Each is released after its predecessors. */
    public void settle(Node node) {
        settling.add(node);
        if (settling.size() > 1) {
            return;
        }
        for (; !settling.isEmpty(); settling.remove()) {
            Node settled = settling.element();
            remove(settled);
            Invariant.check(settled.unsettledPredecessors == 0, "a command settles only after its predecessors");
            settled.task.release();
            for (Node successor : settled.successors) {
                if (--successor.unsettledPredecessors > 0) {
                    continue;
                }
                if (successor.onPredecessorsSettled == null) {
                    settling.add(successor);
                } else {
                    successor.onPredecessorsSettled.run();
                }
            }
        }
    }

    private Set<Node> predecessors(Footprint footprint, @Nullable Long session) {
        Set<Node> found = new LinkedHashSet<>();
        Consumer<Node> ifConflicting = node -> {
            if (node.task.footprint().conflictsWith(footprint)) {
                found.add(node);
            }
        };
        coveringEverything.forEach(ifConflicting);
        if (footprint.coversEverything()) {
            listingKeys.forEach(ifConflicting);
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            KeyUsers users = usersByKey.get(footprint.key(i));
            if (users != null && users.writer != null) {
                found.add(users.writer);
            }
            if (users != null && footprint.writesKey(i)) {
                found.addAll(users.readers);
            }
        }
        Node previous = lastOfSession.get(session);
        if (previous != null) {
            found.add(previous);
        }
        return found;
    }

    private void add(Node node, Set<Node> predecessors) {
        node.task.hold(budget);
        size++;
        bytes += node.task.size();
        node.unsettledPredecessors = predecessors.size();
        predecessors.forEach(predecessor -> predecessor.successors.add(node));
        if (node.session != null) {
            lastOfSession.put(node.session, node);
        }
        Footprint footprint = node.task.footprint();
        if (footprint.coversEverything() && !footprint.isReadOnly()) {
            usersByKey.clear();
            listingKeys.clear();
            coveringEverything.clear();
        }
        (footprint.coversEverything() ? coveringEverything : listingKeys).add(node);
        for (int i = 0; i < footprint.keyCount(); i++) {
            KeyUsers users = usersByKey.computeIfAbsent(footprint.key(i), unused -> new KeyUsers());
            if (footprint.writesKey(i)) {
                users.writer = node;
                users.readers.clear();
            } else {
                users.readers.add(node);
            }
        }
    }

    private void remove(Node node) {
        size--;
        bytes -= node.task.size();
        Invariant.check(size >= 0 && bytes >= 0, "a command settles once");
        lastOfSession.remove(node.session, node);
        Footprint footprint = node.task.footprint();
        (footprint.coversEverything() ? coveringEverything : listingKeys).remove(node);
        for (int i = 0; i < footprint.keyCount(); i++) {
            usersByKey.computeIfPresent(footprint.key(i), (key, users) -> {
                users.readers.remove(node);
                users.writer = users.writer == node ? null : users.writer;
                return users.writer == null && users.readers.isEmpty() ? null : users;
            });
        }
    }
}
