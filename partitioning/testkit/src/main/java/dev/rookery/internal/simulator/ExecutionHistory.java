package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.ObjectStore;
import dev.rookery.internal.table.RowNames;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Records what replicas ran and what clients saw. It compares replicas as they run, so it names the first command that
 * differs. A command is identified by its {@link Invocation#seed()}.
 */
final class ExecutionHistory {
    /** One command in one partition's order, as recorded by the first replica to reach it. */
    static final class SequencedCommand {
        final Node node;
        final Invocation invocation;

        final Placement placement;

        /**
         * The keys on which the command is ordered with others. For the location oracle's commands, they differ between
         * partitions.
         */
        final Footprint footprint;

        @Nullable
        Effect effect;
        /** Whether the effect comes only from a replica that may have finished an aborted command. */
        private boolean tentative;

        boolean aborted;

        private SequencedCommand(Node node, CommandTask task) {
            this.node = node;
            this.invocation = task.invocation();
            this.placement = task.placement();
            this.footprint = invocation.envelope().system() instanceof SystemCommand.Placement
                    ? task.footprint()
                    : invocation.envelope().footprint();
        }

        /**
         * The keys that a footprint of everything covers here. A probe runs on one partition, and sees only its keys.
         */
        Collection<String> keysAmong(Collection<String> keys) {
            return invocation.envelope().system() == SystemCommand.Placement.PROBE
                    ? keys.stream()
                            .filter(key -> key.isEmpty() || placement.holds(node.partition(), key))
                            .toList()
                    : keys;
        }
    }

    /** A command's outcome, and a hash of the objects under the keys that it could write. */
    record Effect(Node node, Outcome outcome, long written) {}

    /** A client sent a command, or got its result. */
    record Moment(long command, boolean returned) {}

    /** A read that skipped the log, and ran just before the command with that sequence number. */
    private record Read(SequencedCommand sequenced, long sequenceNumber) {}

    /** Each partition's commands, by sequence number. */
    private final SortedMap<Integer, SortedMap<Long, SequencedCommand>> orders = new TreeMap<>();

    private final Map<Long, Read> reads = new HashMap<>();

    /** The sends and results, in real-time order. */
    final List<Moment> moments = new ArrayList<>();

    /** All calls. Each client's calls are in the order in which it made them. */
    final List<SimulatedCall> requests = new ArrayList<>();

    int restores;
    /** How far a majority of some partition's clocks has been ahead, at most. */
    long mostSkewMillis = FaultInjector.SKEW_MILLIS;

    /**
     * Each partition's commands in order, including the reads that skipped the log and whose results reached a client.
     */
    List<List<SequencedCommand>> orders() {
        SortedMap<Integer, SortedMap<Long, List<SequencedCommand>>> merged = new TreeMap<>();
        for (Moment moment : moments) {
            Read read = moment.returned() ? reads.get(moment.command()) : null;
            if (read != null) {
                merged.computeIfAbsent(read.sequenced().node.partition(), partition -> new TreeMap<>())
                        .computeIfAbsent(read.sequenceNumber(), sequenceNumber -> new ArrayList<>())
                        .add(read.sequenced());
            }
        }
        orders.tailMap(0).forEach((partition, order) -> {
            SortedMap<Long, List<SequencedCommand>> into = merged.computeIfAbsent(partition, unused -> new TreeMap<>());
            order.forEach(
                    (sequenceNumber, sequenced) -> into.computeIfAbsent(sequenceNumber, unused -> new ArrayList<>())
                            .add(sequenced));
        });
        return merged.values().stream()
                .map(order -> order.values().stream().flatMap(List::stream).toList())
                .toList();
    }

    void sequenced(ReplicatedState state, CommandTask task) {
        if (!task.isLogged()) {
            reads.put(
                    task.invocation().seed(),
                    new Read(new SequencedCommand(state.self(), task), task.sequenceNumber()));
            return;
        }
        SequencedCommand sequenced = orderAt(state)
                .computeIfAbsent(task.sequenceNumber(), sequenceNumber -> new SequencedCommand(state.self(), task));
        if (!sequenced.invocation.equals(task.invocation())
                || sequenced.placement.epoch() != task.placement().epoch()) {
            throw new Violation(sequenced.node.name() + " and " + state.self().name()
                    + " have different commands at sequence number " + task.sequenceNumber() + ".");
        }
    }

    /**
     * Records or compares a finished task's effect. A replica in doubt has finished a command that may still be
     * aborted, and would then have to stop, so its effects are not compared.
     */
    void ran(ReplicatedState state, CommandTask task, boolean inDoubt) {
        SequencedCommand sequenced = task.isLogged()
                ? requireNonNull(orderAt(state).get(task.sequenceNumber()))
                : requireNonNull(reads.get(task.invocation().seed())).sequenced();
        Effect effect = new Effect(
                state.self(),
                requireNonNull(task.outcome()).comparable(),
                hash(state.store(), task.footprint(), key -> true));
        if (sequenced.effect == null || sequenced.tentative) {
            sequenced.effect = effect;
            sequenced.tentative = inDoubt;
            sequenced.aborted = task.isAborted();
        } else if (!inDoubt) {
            compare(sequenced, effect.outcome(), effect.written(), state.self().name());
        }
    }

    /** Fails unless another run of the same command had the same effect. */
    void compare(SequencedCommand sequenced, Outcome outcome, long written, String other) {
        Effect effect = requireNonNull(sequenced.effect);
        if (!effect.outcome().equals(outcome) || effect.written() != written) {
            throw new Violation(
                    "The first command that differs is " + describe(sequenced.invocation) + ": it "
                            + (effect.written() == written ? "gave one result" : "left one state") + " on "
                            + effect.node().name() + " and another on " + other
                            + ". A handler must depend on its command and on stored objects alone, and take time and randomness from now() and random().");
        }
    }

    static String describe(Invocation invocation) {
        return invocation.envelope().type() + " "
                + MessageText.line(RowNames.describe(invocation.envelope().footprint()));
    }

    /** Hashes the objects under the keys that the footprint writes and that pass the filter. */
    static long hash(ObjectStore store, Footprint footprint, Predicate<String> filter) {
        long[] sum = {0};
        ObjectReader.Visitor add = (key, name, encoded) -> {
            if (filter.test(key)) {
                long hash = (((long) Objects.hash(key, name) << 32) + encoded.hashCode()) * 0x9E3779B97F4A7C15L;
                sum[0] += hash ^ (hash >>> 29);
            }
        };
        if (footprint.coversEverything() && !footprint.isReadOnly()) {
            store.reader().forEach(add);
        }
        for (int i = 0; i < footprint.keyCount(); i++) {
            if (footprint.writesKey(i)) {
                store.reader().forEachUnder(footprint.key(i), add);
            }
        }
        return sum[0];
    }

    private SortedMap<Long, SequencedCommand> orderAt(ReplicatedState state) {
        return orders.computeIfAbsent(state.self().partition(), partition -> new TreeMap<>());
    }
}
