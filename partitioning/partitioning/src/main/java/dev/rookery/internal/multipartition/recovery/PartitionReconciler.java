package dev.rookery.internal.multipartition.recovery;

import static java.util.Objects.requireNonNull;

import dev.rookery.Caching;
import dev.rookery.RecoveryReport;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.multipartition.MultiPartitionRouter;
import dev.rookery.internal.multipartition.PlacementChangeAdmission;
import dev.rookery.internal.multipartition.execution.Inbox;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.placement.PlacementChange;
import dev.rookery.internal.replica.Reconciler;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.state.ReplicatedState;
import dev.rookery.internal.store.ObjectReader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finishes the multi-partition commands in a recovery. A command that any log has sequenced is sequenced at its other
 * destinations too, in the order of the rounds, and gets the values that the replay has recomputed. If no log has lost
 * anything, the result is what the running cluster would have reached. A command that no log has sequenced has had no
 * effect, and is dropped. Nothing is ever rolled back.
 */
public final class PartitionReconciler implements Reconciler {
    private static final long NO_ROUND = 0;

    /** A command that some log has sequenced, or has left waiting for its sequence number. */
    private static final class Entry {
        final MultiPartitionCommand command;
        final long round;

        /** The epoch just before the command was sequenced. */
        final long epoch;

        /** The partitions whose logs end while the command waits for its sequence number. */
        final BitSet waitingAt = new BitSet();

        /** The partitions whose own logs do not finish the command. */
        final BitSet missingAtFirst = new BitSet();

        boolean refused;

        Entry(MultiPartitionCommand command, long round, long epoch) {
            this.command = command;
            this.round = round;
            this.epoch = epoch;
        }
    }

    private record PayloadId(long change, int source, int target) {}

    private final SortedMap<Integer, ReplayedPartition> partitions = new TreeMap<>();
    private final MessageRelay relay;

    /**
     * The commands by seed, because a truncated log may have given an id to a different command. The lengths of the
     * logs bound the map.
     */
    private final Map<Long, Entry> entries = new LinkedHashMap<>();

    /** The commands that only a snapshot includes, by seed. */
    private final Map<Long, RecoveryReport.OpenCommand> inSnapshots = new LinkedHashMap<>();

    private final Map<Integer, Set<Long>> unfinished = new HashMap<>();
    private final List<RecoveryReport.Gap> gaps = new ArrayList<>();
    private @Nullable LatestCopies copies;

    public PartitionReconciler(Environment environment) {
        this.relay = new MessageRelay(environment.newSpool());
    }

    @Override
    public void watch(ReplicaContext context, ReplicatedState state, Routing routing) {
        ReplayedPartition partition = new ReplayedPartition(context, state, (MultiPartitionRouter) routing);
        partitions.put(partition.number, partition);
        relay.connect(partition);
        partition.router.observe(new MultiPartitionRouter.Observer() {
            @Override
            public void deciding(long round, MultiPartitionCommand command, boolean refused) {
                partition.decided.add(command.id());
                entries.computeIfAbsent(
                                command.invocation().seed(),
                                seed -> new Entry(
                                        command, round, state.placement().epoch()))
                        .refused |= refused;
            }

            @Override
            public void logged(int from, PartitionMessage.Value value) {
                relay.logged(from, partition.number, value);
            }

            @Override
            public void lacksCallsOf(MultiPartitionCommand head) {
                partition.headsWithoutCalls.add(head.invocation().seed());
            }
        });
    }

    @Override
    public void reconcile(Runnable runTasks, boolean mayRepeat) {
        List<Entry> sequenced = entries.values().stream()
                .sorted(Comparator.<Entry>comparingLong(entry -> entry.round)
                        .thenComparingLong(entry -> entry.command.id()))
                .toList();
        partitions
                .values()
                .forEach(partition -> partition
                        .router
                        .multicast
                        .unsequenced()
                        .forEach(command -> entries.computeIfAbsent(
                                        command.invocation().seed(),
                                        seed -> new Entry(
                                                command,
                                                NO_ROUND,
                                                partition.state.placement().epoch()))
                                .waitingAt
                                .set(partition.number)));
        noteUnfinished();
        entries.values().forEach(entry -> entry.missingAtFirst.or(missingAt(entry)));
        findGaps();

        relay.relayNotices(partitions);
        partitions.values().forEach(partition -> sequenceMissing(partition, sequenced, mayRepeat));
        Map<Long, Entry> openChanges = new HashMap<>();
        entries.values().stream()
                .filter(entry -> PlacementChangeAdmission.isPlacementChange(entry.command.envelope())
                        && !entry.missingAtFirst.isEmpty())
                .forEach(entry -> openChanges.putIfAbsent(entry.command.id(), entry));
        Map<PayloadId, Inbox> payloads = new LinkedHashMap<>();
        boolean moved;
        do {
            runTasks.run();
            moved = relay.relayNotices(partitions);
            moved |= relay.relayValues((from, to, value) -> {
                PartitionMessage.MessageId id = value.id();
                if (openChanges.containsKey(id.command()) && id.index() != PartitionMessage.MessageId.SIGNAL) {
                    payloads.computeIfAbsent(new PayloadId(id.command(), from, to), unused -> new Inbox(false))
                            .put(new Inbox.Key(from, id.index()), value.content());
                }
                ReplayedPartition receiver = partitions.get(to);
                if (receiver != null) {
                    receiver.router.commandTable.logged(from, value);
                }
            });
        } while (moved);
        noteUnfinished();

        LatestCopies latest = new LatestCopies(byCompleteness());
        payloads.forEach((payload, values) -> {
            Entry change = requireNonNull(openChanges.get(payload.change()));
            if (missingAt(change).get(payload.target())) {
                latest.addPayload(change.command, payload.source(), values);
            }
        });
        copies = latest;
    }

    @Override
    public void nameGaps(int partition, Consumer<OlderLog> reader) {
        for (RecoveryReport.Gap gap : gaps) {
            if (gap.aheadPartition() == partition) {
                GapScanner scanner = new GapScanner(
                        requireNonNull(partitions.get(partition)),
                        requireNonNull(partitions.get(gap.partition())),
                        entries::containsKey);
                reader.accept(scanner);
                scanner.commands().filter(PartitionReconciler::changesState).forEach(command -> {
                    BitSet destinations = scanner.destinations(command);
                    destinations.set(partition);
                    destinations.set(gap.partition());
                    inSnapshots.putIfAbsent(
                            command.seed(),
                            new RecoveryReport.OpenCommand(
                                    describe(command),
                                    list(destinations),
                                    List.of(gap.partition()),
                                    RecoveryReport.Result.UNCERTAIN));
                });
            }
        }
    }

    @Override
    public List<RecoveryReport.Gap> gaps() {
        return List.copyOf(gaps);
    }

    @Override
    public List<RecoveryReport.OpenCommand> commands() {
        return Stream.concat(
                        inSnapshots.values().stream(),
                        entries.values().stream()
                                .filter(entry -> !entry.refused && changesState(entry.command.invocation()))
                                .filter(entry -> !entry.missingAtFirst.isEmpty() || isInconsistent(entry))
                                .map(this::report))
                .toList();
    }

    @Override
    public List<RecoveryReport.MissedMoves> missedMoves() {
        return requireNonNull(copies).missedMoves();
    }

    @Override
    public void forEachObject(ObjectReader.Visitor visitor) {
        requireNonNull(copies).forEachObject(visitor);
    }

    /**
     * Sequences the commands that the partition lacks. With caching on, no lost command is run again: a cache is valid
     * only while both partitions run the same commands on the same values.
     */
    private void sequenceMissing(ReplayedPartition partition, List<Entry> sequenced, boolean mayRepeat) {
        boolean repeats = mayRepeat && partition.context.config().caching().mode() == Caching.Mode.OFF;
        if (!repeats && hasGap(partition)) {
            return;
        }
        for (Entry entry : sequenced) {
            MultiPartitionCommand command = entry.command;
            if (command.destinations().get(partition.number)
                    && !partition.decided.contains(command.id())
                    && !partition.snapshotHas(command, entry.round)) {
                if (entry.epoch != partition.state.placement().epoch()
                        || (!repeats && relay.hasHeard(partition.number, command))) {
                    return;
                }
                partition.sequence(command, entry.round);
            }
        }
    }

    private boolean hasGap(ReplayedPartition partition) {
        return gaps.stream().anyMatch(gap -> gap.partition() == partition.number)
                || entries.values().stream()
                        .anyMatch(entry -> entry.waitingAt.get(partition.number) && mayBeInSnapshot(entry));
    }

    /**
     * Counts lost commands. A command on two partitions takes one numbered message each way, so the channels' counters
     * show how many are lost.
     */
    private void findGaps() {
        for (ReplayedPartition behind : partitions.values()) {
            Set<Long> known = behind.router
                    .multicast
                    .unsequenced()
                    .map(MultiPartitionCommand::id)
                    .collect(Collectors.toSet());
            for (ReplayedPartition ahead : partitions.values()) {
                ReplayedPartition.Counts there = ahead.inSnapshot(behind.number);
                ReplayedPartition.Counts here = behind.atEnd(ahead.number);
                List<MultiPartitionCommand> named = ahead.unsequencedInSnapshot.values().stream()
                        .filter(command -> command.destinations().get(behind.number))
                        .toList();
                long lostVotesOnNamed = named.stream()
                        .filter(command -> !known.contains(command.id()) && !behind.decided.contains(command.id()))
                        .filter(command -> ahead.hadVoteInSnapshot(command, behind.number))
                        // The command may also be in the snapshot of the partition that is behind.
                        .filter(command -> !hasRun(
                                requireNonNull(entries.get(command.invocation().seed())), behind.number))
                        .count();
                // A survivor's last entries may never have been committed, and then it counts messages that it never
                // sent.
                long lost = Math.max(
                        there.accepted() - here.sent() - lostVotesOnNamed,
                        there.acknowledged() - here.accepted() - named.size());
                if (lost > 0) {
                    gaps.add(new RecoveryReport.Gap(behind.number, ahead.number, lost));
                }
            }
        }
    }

    private void noteUnfinished() {
        partitions.forEach((number, partition) -> unfinished.put(number, partition.unfinished()));
    }

    private BitSet missingAt(Entry entry) {
        BitSet missing = new BitSet();
        entry.command.destinations().stream()
                .filter(partition -> !hasRun(entry, partition))
                .forEach(missing::set);
        return missing;
    }

    private boolean hasRun(Entry entry, int number) {
        ReplayedPartition partition = partitions.get(number);
        if (partition == null
                || entry.round == NO_ROUND
                || partition.headsWithoutCalls.contains(
                        entry.command.invocation().seed())) {
            return false;
        }
        return partition.decided.contains(entry.command.id())
                ? !requireNonNull(unfinished.get(number)).contains(entry.command.id())
                : partition.snapshotHas(entry.command, entry.round);
    }

    /** Whether a command that no log has sequenced may have been sequenced before a snapshot. */
    private boolean mayBeInSnapshot(Entry entry) {
        if (entry.round != NO_ROUND) {
            return false;
        }
        MultiPartitionCommand command = entry.command;
        return partitions.values().stream()
                .filter(partition ->
                        command.destinations().get(partition.number) && !entry.waitingAt.get(partition.number))
                .anyMatch(partition -> partitions.values().stream()
                        .filter(voter -> entry.waitingAt.get(voter.number))
                        .allMatch(voter -> voter.voteNumber(partition.number, command)
                                <= partition.inSnapshot(voter.number).accepted()));
    }

    /**
     * Whether the replay changed a command's values. For a placement change that is harmless, because its target has
     * the original payload.
     */
    private boolean isInconsistent(Entry entry) {
        return entry.round != NO_ROUND
                && relay.differs(entry.command)
                && !PlacementChangeAdmission.isPlacementChange(entry.command.envelope());
    }

    private RecoveryReport.OpenCommand report(Entry entry) {
        MultiPartitionCommand command = entry.command;
        BitSet missing = missingAt(entry);
        RecoveryReport.Result result;
        if (missing.isEmpty()) {
            result = isInconsistent(entry) ? RecoveryReport.Result.INCONSISTENT : RecoveryReport.Result.COMPLETED;
            missing = entry.missingAtFirst;
        } else if (mayBeInSnapshot(entry)) {
            result = RecoveryReport.Result.UNCERTAIN;
            missing = entry.waitingAt;
        } else {
            result = missing.equals(command.destinations())
                    ? RecoveryReport.Result.DROPPED
                    : RecoveryReport.Result.PARTIAL;
        }
        return new RecoveryReport.OpenCommand(
                describe(command.invocation()), list(command.destinations()), list(missing), result);
    }

    private List<ReplayedPartition> byCompleteness() {
        Map<Integer, Long> lacking = new HashMap<>();
        gaps.forEach(gap -> lacking.merge(gap.partition(), gap.commands(), Long::sum));
        commands().stream()
                .filter(command -> command.result() == RecoveryReport.Result.PARTIAL
                        || command.result() == RecoveryReport.Result.UNCERTAIN)
                .flatMap(command -> command.missingAt().stream())
                .forEach(number -> lacking.merge(number, 1L, Long::sum));
        return partitions.values().stream()
                .sorted(Comparator.comparingLong(partition -> lacking.getOrDefault(partition.number, 0L)))
                .toList();
    }

    private static boolean changesState(Invocation command) {
        return PlacementChangeAdmission.isPlacementChange(command.envelope())
                || !command.envelope().footprint().isReadOnly();
    }

    private static String describe(Invocation command) {
        return PlacementChangeAdmission.isPlacementChange(command.envelope())
                ? "the placement change to epoch " + PlacementChange.epochOf(command.envelope())
                : command.describe();
    }

    private static List<Integer> list(BitSet numbers) {
        return numbers.stream().boxed().toList();
    }
}
