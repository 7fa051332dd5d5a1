package dev.rookery.internal.simulator;

import static java.util.Objects.requireNonNull;

import dev.rookery.Node;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.table.RowNames;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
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
        final long sequenceNumber;
        /** The build that runs the handler, or {@link ActiveBuild#NONE} if this partition runs none. */
        final long build;
        /** The partition's active build and release number at this point of its order. */
        final long activeBuild;

        final long release;
        final ServiceSchema schema;

        /**
         * The keys on which the command is ordered with others. For the location oracle's commands, they differ between
         * partitions.
         */
        final Footprint footprint;

        @Nullable
        Effect effect;

        private Trust trust = Trust.UNCONFIRMED;
        /** The effects at replicas that do not claim to be right. */
        private List<Effect> unconfirmed = new ArrayList<>(0);
        /** Whether only unconfirmed replicas have reached the command. */
        private boolean isTentative;

        SequencedCommand(ReplicatedState state, CommandTask task) {
            this.node = state.self();
            this.sequenceNumber = task.sequenceNumber();
            this.activeBuild = state.activeBuild().id();
            this.release = state.activeBuild().release();
            this.schema = state.activeBuild().schema();
            this.build = task.isLogged() ? task.build() : activeBuild;
            Invocation given = task.invocation();
            // Each partition migrates its own rows, at a time of its own, under the same id.
            this.invocation = ReleaseReplay.migratesRows(given)
                    ? new Invocation(
                            given.envelope(), given.nowMillis(), given.seed() + node.partition(), given.caller())
                    : given;
            this.placement = task.placement();
            this.footprint = invocation.envelope().system() instanceof SystemCommand.Placement
                    ? task.footprint()
                    : invocation.envelope().conflictFootprint();
        }

        /**
         * The keys that a footprint of everything covers here. A probe, a migration of rows and an exclusive command
         * conflict only on the keys of this partition.
         */
        Collection<String> keysAmong(Collection<String> keys) {
            return invocation.envelope().system() == SystemCommand.Placement.PROBE
                            || ReleaseReplay.migratesRows(invocation)
                            || invocation.envelope().isExclusive()
                    ? keys.stream()
                            .filter(key -> key.isEmpty() || holds(placement, node.partition(), key))
                            .toList()
                    : keys;
        }

        private boolean isSameCommand(SequencedCommand other) {
            return invocation.equals(other.invocation) && placement.epoch() == other.placement.epoch();
        }
    }

    /** How far an effect can be relied on, from least to most. */
    enum Trust {
        /** It is from a replica that does not claim to be right. */
        UNCONFIRMED,
        /** It is from a replica that has finished a command which may still be aborted. */
        IN_DOUBT,
        SURE
    }

    /** A command's outcome, and a hash of the objects under the keys that it could write. */
    record Effect(Node node, Outcome outcome, long written, boolean isAborted) {
        private boolean matches(Outcome otherOutcome, long otherWritten) {
            return outcome.equals(otherOutcome) && written == otherWritten;
        }
    }

    /** A client sent a command, or got its result. */
    record Moment(long command, boolean returned) {}

    /** Each partition's commands, by sequence number. */
    private final SortedMap<Integer, SortedMap<Long, SequencedCommand>> orders = new TreeMap<>();

    /** The reads that skipped the log. Each ran just before the command with its sequence number. */
    private final Map<Long, SequencedCommand> reads = new HashMap<>();

    /** The sends and results, in real-time order. */
    final List<Moment> moments = new ArrayList<>();

    /** For each command, how many {@link #moments} had passed when the first replica sequenced it. */
    final Map<Long, Integer> momentsBeforeSequencing = new HashMap<>();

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
            SequencedCommand read = moment.returned() ? reads.get(moment.command()) : null;
            if (read != null) {
                merged.computeIfAbsent(read.node.partition(), partition -> new TreeMap<>())
                        .computeIfAbsent(read.sequenceNumber, sequenceNumber -> new ArrayList<>())
                        .add(read);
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

    /** A partition's logged commands from that sequence number on, in order. */
    Collection<SequencedCommand> commandsFrom(int partition, long sequenceNumber) {
        return orders.getOrDefault(partition, Collections.emptySortedMap())
                .tailMap(sequenceNumber)
                .values();
    }

    void readSequenced(SequencedCommand read) {
        reads.put(read.invocation.seed(), read);
    }

    /** Records a logged command, or checks it against the record of another replica. */
    void sequenced(SequencedCommand command) {
        SequencedCommand first = orderAt(command).get(command.sequenceNumber);
        if (first == null || first.isTentative) {
            replace(first, command);
            command.isTentative = false;
        } else if (!first.isSameCommand(command)) {
            throw new Violation(first.node.name() + " and " + command.node.name()
                    + " have different commands at sequence number " + command.sequenceNumber + ".");
        } else if (first.build != command.build || first.release != command.release) {
            throw new Violation(
                    first.node.name() + " and " + command.node.name() + " switch builds at different points: "
                            + describe(command.invocation) + " belongs to one release on each.");
        }
    }

    /** Records the command of a replica that may rightly differ, until another replica reports that place. */
    void suggest(SequencedCommand command) {
        SequencedCommand first = orderAt(command).get(command.sequenceNumber);
        if (first == null || first.isTentative) {
            replace(first, command);
            command.isTentative = true;
        }
    }

    /** Records or compares a finished command's effect. An effect that is not sure stands in until a better is known. */
    void ran(SequencedCommand command, Effect effect, Trust trust) {
        SequencedCommand first = requireNonNull(orderAt(command).get(command.sequenceNumber));
        if (!first.isSameCommand(command)) {
            return;
        }
        if (trust == Trust.UNCONFIRMED) {
            first.unconfirmed.add(effect);
        }
        if (trust == Trust.IN_DOUBT && first.trust == trust && first.effect != null && first.effect.isAborted()) {
            // An abort is final. A replica that finishes the command afterwards stops once it reads that decision.
            return;
        }
        if (first.trust != Trust.SURE && trust.compareTo(first.trust) >= 0) {
            first.effect = effect;
            first.trust = trust;
        } else if (trust == Trust.SURE) {
            compare(first, effect.outcome(), effect.written(), effect.node().name());
        }
    }

    /**
     * Fails unless another run of the same command had the same effect. A lender needs no build, so standbys may be the
     * only replicas that ever run its task. One of them must then match, and the others may rightly differ.
     */
    void compare(SequencedCommand sequenced, Outcome outcome, long written, String other) {
        Effect effect = requireNonNull(sequenced.effect);
        List<Effect> candidates = sequenced.trust == Trust.UNCONFIRMED ? sequenced.unconfirmed : List.of();
        if (!effect.matches(outcome, written)
                && candidates.stream().noneMatch(candidate -> candidate.matches(outcome, written))) {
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

    /** Whether the placement's oracle knows the key. It may throw for the keys of a later version. */
    static boolean isPlaceable(Placement placement, String key) {
        try {
            placement.slotOf(key);
            return true;
        } catch (RuntimeException unknownKey) {
            return false;
        }
    }

    static boolean holds(Placement placement, int partition, String key) {
        try {
            return placement.holds(partition, key);
        } catch (RuntimeException unknownKey) {
            return false;
        }
    }

    private void replace(@Nullable SequencedCommand tentative, SequencedCommand command) {
        if (tentative != null && tentative.isSameCommand(command)) {
            command.effect = tentative.effect;
            command.trust = tentative.trust;
            command.unconfirmed = tentative.unconfirmed;
        }
        orderAt(command).put(command.sequenceNumber, command);
    }

    private SortedMap<Long, SequencedCommand> orderAt(SequencedCommand command) {
        return orders.computeIfAbsent(command.node.partition(), partition -> new TreeMap<>());
    }
}
