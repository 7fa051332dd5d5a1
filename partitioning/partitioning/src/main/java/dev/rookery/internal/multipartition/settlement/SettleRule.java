package dev.rookery.internal.multipartition.settlement;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.multipartition.execution.MultiPartitionTask;
import dev.rookery.internal.session.ByteBudget;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.internal.util.Invariant;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The settle rule. A command's predecessors are the earlier commands at this partition that conflict with it, on a key
 * of any partition. A command is settled when its predecessors are settled and every other destination has signalled
 * it. This partition signals a command to another when each predecessor is settled here, or is one that the other
 * waits for too ({@link SignalWindow}). A task is held until its command is settled, so no result or event is sent
 * while some partition could still order another command before it.
 *
 * <p>The rule replaces the signal in Algorithm 1 of Li, Van Roy and Romano, "Enhancing Throughput of Partially
 * Replicated State Machines via Multi-Partition Operation Scheduling" (Genepi). That signal is sent when a command
 * starts, which is not linearizable with three partitions.
 *
 * <p>Only unsettled commands are tracked, so a local command with no predecessors costs one lookup for each key.
 */
public final class SettleRule {
    private static final long LIMIT_BYTES = 8 << 20;

    /** The limits on unsettled commands are this many times those of the signal window, which comes on top of them. */
    private static final int WINDOW_DIVISOR = 4;

    /** Hears how far one multi-partition command has come. */
    public interface Listener {
        /** Called once for each other destination. */
        void signal(int partition);

        /** Called after the last signal. From then on the command may {@linkplain #settle settle}. */
        void predecessorsSettled();
    }

    /** One command. The index keeps settled nodes for a while, so those drop all that they refer to. */
    public static final class Node extends ConflictIndex.Member {
        /** Null once the command has settled. */
        private @Nullable CommandTask task;

        /** The session, if its client is in ordered mode. The session's previous command is then a predecessor too. */
        private final @Nullable Long session;

        /** Null for a local command, which settles as soon as its predecessors have. */
        SignalWindow.@Nullable Signals signals;

        /**
         * The multi-partition commands that this command stands for: itself, or those that precede it through local
         * commands alone. Null if there are too many to list.
         */
        @Nullable
        List<Node> roots;

        private List<Node> successors = List.of();
        private List<SignalWindow.Signal> heldSignals = List.of();
        private int unsettledPredecessors;

        Node(@Nullable CommandTask task, Footprint footprint, @Nullable Long session) {
            super(footprint);
            this.task = task;
            this.session = session;
        }

        boolean isSettled() {
            return isRemoved();
        }

        void holdBack(SignalWindow.Signal signal) {
            heldSignals = heldSignals.isEmpty() ? new ArrayList<>(2) : heldSignals;
            heldSignals.add(signal);
        }

        private void clear() {
            task = null;

            signals = null;
            roots = null;
            successors = List.of();
            heldSignals = List.of();
        }
    }

    private final int limitCommands;
    private final ByteBudget budget;
    private final ConflictIndex<Node> index;
    private final SignalWindow window;
    private final Map<Long, Node> lastOfSession = new HashMap<>();
    private final Queue<Node> settling = new ArrayDeque<>();

    /** The result of the last search for predecessors. */
    private final List<Node> found = new ArrayList<>();

    private int size;
    private long bytes;

    /** @param seed for the hashes of keys; no decision depends on it */
    public SettleRule(int limitCommands, ByteBudget budget, long seed) {
        this.budget = budget;
        this.limitCommands = limitCommands;
        this.index = new ConflictIndex<>(seed);
        this.window = new SignalWindow(Math.max(1, limitCommands / WINDOW_DIVISOR), LIMIT_BYTES / WINDOW_DIVISOR);
    }

    public boolean isOverLimit() {
        return size >= limitCommands || bytes >= LIMIT_BYTES;
    }

    public boolean wouldWait(Footprint footprint, long session) {
        return !predecessors(footprint, session).isEmpty();
    }

    /** The last command that may write one of the keys that the footprint lists; null if that one has settled. */
    public @Nullable CommandTask lastWriter(Footprint footprint) {
        Node writer = index.lastWriter(footprint);
        return writer == null ? null : writer.task;
    }

    /** Holds a local command's task while the command has unsettled predecessors. */
    public void addLocal(CommandTask task, ReplySlot slot) {
        if (size > 0 && !task.isBackupMark()) {
            Long session = slot.isOrdered() ? slot.sessionId() : null;
            List<Node> predecessors = predecessors(task.footprint(), session);
            if (!predecessors.isEmpty()) {
                addLocal(task, session, predecessors);
            }
        }
    }

    /** Holds a call of a series until its head, and its other predecessors, have settled. */
    public void addLocalBehind(Node head, CommandTask task) {
        Invariant.check(!head.isSettled(), "the calls of a series are sequenced with its head");
        List<Node> predecessors = predecessors(task.footprint(), null);
        index.note(head, predecessors);
        addLocal(task, null, predecessors);
    }

    /** Holds a multi-partition command's task until {@link #settle}. */
    public Node addMultiPartition(MultiPartitionTask task, Listener listener) {
        Footprint shared = task.sharedFootprint();
        Node node = new Node(task, shared == null ? task.footprint() : shared, null);
        node.roots = List.of(node);
        node.signals = new SignalWindow.Signals(
                task.others, shared == null ? null : task.command.destinations(), task.size(), listener);
        List<Node> predecessors = task.isBackupMark() ? List.of() : predecessors(node.footprint(), null);
        add(node, predecessors);
        if (predecessors.isEmpty()) {
            predecessorsSettled(node);
        } else {
            window.add(node, predecessors);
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
            Invariant.check(settled.unsettledPredecessors == 0, "a command settles only after its predecessors");
            CommandTask task = requireNonNull(settled.task);
            List<Node> successors = settled.successors;
            List<SignalWindow.Signal> heldSignals = settled.heldSignals;
            remove(settled, task);
            task.release();
            for (int i = 0; i < successors.size(); i++) {
                if (--successors.get(i).unsettledPredecessors == 0) {
                    predecessorsSettled(successors.get(i));
                }
            }
            heldSignals.forEach(window::release);
        }
    }

    private void predecessorsSettled(Node node) {
        SignalWindow.Signals signals = node.signals;
        if (signals == null) {
            settling.add(node);
        } else {
            window.complete(signals);
            signals.listener.predecessorsSettled();
        }
    }

    /** The list is valid until the next search. */
    private List<Node> predecessors(Footprint footprint, @Nullable Long session) {
        index.findConflicting(footprint, found);
        if (session != null) {
            index.note(lastOfSession.get(session), found);
        }
        return found;
    }

    private void addLocal(CommandTask task, @Nullable Long session, List<Node> predecessors) {
        Node node = new Node(task, task.footprint(), session);
        node.roots = SignalWindow.rootsAfter(predecessors);
        add(node, predecessors);
    }

    private void add(Node node, List<Node> predecessors) {
        CommandTask task = requireNonNull(node.task);
        task.hold(budget);
        size++;
        bytes += task.size();
        node.unsettledPredecessors = predecessors.size();
        for (int i = 0; i < predecessors.size(); i++) {
            Node predecessor = predecessors.get(i);
            predecessor.successors = predecessor.successors.isEmpty() ? new ArrayList<>(4) : predecessor.successors;
            predecessor.successors.add(node);
        }
        if (node.session != null) {
            lastOfSession.put(node.session, node);
        }
        index.add(node);
    }

    private void remove(Node node, CommandTask task) {
        size--;
        bytes -= task.size();
        Invariant.check(size >= 0 && bytes >= 0, "a command settles once");
        if (node.session != null) {
            lastOfSession.remove(node.session, node);
        }
        index.remove(node);
        node.clear();
    }
}
