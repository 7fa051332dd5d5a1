package dev.rookery.internal.multipartition.settlement;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides when this partition signals a command to each other destination. A signal need not wait for a predecessor
 * that its receiver waits for too, so the signals for a run of conflicting commands leave together. For the event loop
 * only.
 *
 * <p>A signal returns the coordinator's credit. So only a window of commands is signalled ahead of its predecessors,
 * or such commands would pile up here while one of those cannot settle.
 */
final class SignalWindow {
    /** A local command that follows more multi-partition commands than this is waited for by every signal. */
    private static final int MAX_ROOTS = 4;

    /** The signals of one multi-partition command. */
    static final class Signals {
        private static final int SENT = -1;

        final SettleRule.Listener listener;
        private final int[] others;

        /** Null if the destinations do not all know the command by the same footprint. */
        private final @Nullable BitSet destinations;

        private final int bytes;

        /** For each of the others, how many predecessors its signal waits for, or {@link #SENT}. */
        private final int[] awaited;

        private boolean isInWindow;

        Signals(int[] others, @Nullable BitSet destinations, int bytes, SettleRule.Listener listener) {
            this.others = others;
            this.destinations = destinations;
            this.bytes = bytes;
            this.listener = listener;
            this.awaited = new int[others.length];
        }

        private void send(int index) {
            awaited[index] = SENT;
            listener.signal(others[index]);
        }
    }

    /** The signal for one of the other destinations. */
    record Signal(Signals of, int index) {}

    private final int maxCommands;
    private final long maxBytes;

    /** The commands that have a signal due, and wait for room in the window. */
    private final Set<Signals> queued = new LinkedHashSet<>();

    private int commands;
    private long bytes;

    SignalWindow(int maxCommands, long maxBytes) {
        this.maxCommands = maxCommands;
        this.maxBytes = maxBytes;
    }

    /** The roots of a local command with these predecessors. See {@link SettleRule.Node#roots}. */
    static @Nullable List<SettleRule.Node> rootsAfter(List<SettleRule.Node> predecessors) {
        List<SettleRule.Node> first = predecessors.get(0).roots;
        if (first == null || predecessors.size() == 1) {
            return first;
        }
        List<SettleRule.Node> roots = new ArrayList<>(MAX_ROOTS + 1);
        for (SettleRule.Node predecessor : predecessors) {
            if (predecessor.roots == null) {
                return null;
            }
            for (SettleRule.Node root : predecessor.roots) {
                if (!root.isSettled() && !roots.contains(root) && roots.add(root) && roots.size() > MAX_ROOTS) {
                    return null;
                }
            }
        }
        return roots;
    }

    /** Takes a multi-partition command that has unsettled predecessors. */
    void add(SettleRule.Node node, List<SettleRule.Node> predecessors) {
        Signals signals = requireNonNull(node.signals);
        for (SettleRule.Node predecessor : predecessors) {
            for (int i = 0; i < signals.others.length; i++) {
                if (signals.destinations == null || !isCoveredFor(signals.others[i], predecessor, node)) {
                    signals.awaited[i]++;
                    predecessor.holdBack(new Signal(signals, i));
                }
            }
        }
        for (int i = 0; i < signals.others.length; i++) {
            sendIfDue(signals, i);
        }
    }

    /** Called when a predecessor that the signal has waited for has settled. */
    void release(Signal signal) {
        Signals signals = signal.of();
        if (signals.awaited[signal.index()] != Signals.SENT) {
            signals.awaited[signal.index()]--;
            sendIfDue(signals, signal.index());
        }
    }

    /** Sends the remaining signals of a command whose predecessors have all settled. */
    void complete(Signals signals) {
        for (int i = 0; i < signals.others.length; i++) {
            if (signals.awaited[i] != Signals.SENT) {
                signals.send(i);
            }
        }
        if (signals.isInWindow) {
            commands--;
            bytes -= signals.bytes;
            admitQueued();
        } else if (!queued.isEmpty()) {
            queued.remove(signals);
        }
    }

    /**
     * Whether that partition settles the command only after all multi-partition commands that the predecessor stands
     * for. It does if it has them too, and they conflict with the command.
     */
    private static boolean isCoveredFor(int partition, SettleRule.Node predecessor, SettleRule.Node command) {
        if (predecessor.roots == null) {
            return false;
        }
        for (SettleRule.Node root : predecessor.roots) {
            if (!root.isSettled()) {
                BitSet destinations = requireNonNull(root.signals).destinations;
                if (destinations == null
                        || !destinations.get(partition)
                        || !root.footprint().conflictsWith(command.footprint())) {
                    return false;
                }
            }
        }
        return true;
    }

    private void sendIfDue(Signals signals, int index) {
        if (signals.awaited[index] != 0) {
            return;
        }
        if (!signals.isInWindow && hasRoom()) {
            enter(signals);
        }
        if (signals.isInWindow) {
            signals.send(index);
        } else {
            queued.add(signals);
        }
    }

    private void admitQueued() {
        while (hasRoom() && !queued.isEmpty()) {
            Iterator<Signals> first = queued.iterator();
            Signals signals = first.next();
            first.remove();
            enter(signals);
            for (int i = 0; i < signals.others.length; i++) {
                sendIfDue(signals, i);
            }
        }
    }

    private boolean hasRoom() {
        return commands < maxCommands && bytes < maxBytes;
    }

    private void enter(Signals signals) {
        signals.isInWindow = true;
        commands++;
        bytes += signals.bytes;
    }
}
