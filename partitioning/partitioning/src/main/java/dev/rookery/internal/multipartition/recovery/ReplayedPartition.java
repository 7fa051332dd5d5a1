package dev.rookery.internal.multipartition.recovery;

import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.multipartition.MultiPartitionRouter;
import dev.rookery.internal.multipartition.channel.ReliableChannel;
import dev.rookery.internal.multipartition.message.MultiPartitionCommand;
import dev.rookery.internal.multipartition.message.PartitionMessage;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.state.ReplicatedState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One partition in a recovery: what its snapshot recorded about the other partitions, and what its log has done since.
 */
final class ReplayedPartition {
    /** A channel's message counters. */
    record Counts(long sent, long acknowledged, long accepted) {
        static final Counts NONE = new Counts(0, 0, 0);

        static Counts of(ReliableChannel channel) {
            return new Counts(channel.lastSent(), channel.lastAcknowledged(), channel.lastAccepted());
        }
    }

    private record Addressed(int partition, long command) {}

    final int number;
    final ReplicaContext context;
    final ReplicatedState state;
    final MultiPartitionRouter router;
    final Placement snapshotPlacement;

    /** The commands that were unsequenced in the snapshot, by {@linkplain Invocation#seed seed}. */
    final Map<Long, MultiPartitionCommand> unsequencedInSnapshot = new LinkedHashMap<>();

    /** The ids of the commands that have been sequenced or refused since the snapshot. */
    final Set<Long> decided = new HashSet<>();

    /** The seeds of the series' heads whose staged calls the log has lost. */
    final Set<Long> headsWithoutCalls = new HashSet<>();

    private final long snapshotRound;
    private final Set<Addressed> snapshotVotes = new HashSet<>();
    private final Map<Integer, Counts> snapshotCounts = new HashMap<>();

    /** The message number of each proposal and vote that was in the snapshot or that the replay has produced. */
    private final Map<Addressed, Long> voteNumbers = new HashMap<>();

    /** Call when the partition has loaded its snapshot and has applied no log entry yet. */
    ReplayedPartition(ReplicaContext context, ReplicatedState state, MultiPartitionRouter router) {
        this.number = state.self().partition();
        this.context = context;
        this.state = state;
        this.router = router;
        this.snapshotPlacement = state.placement();
        this.snapshotRound = router.multicast.round();
        router.multicast.unsequenced().forEach(command -> {
            unsequencedInSnapshot.put(command.invocation().seed(), command);
            router.multicast.voters(command).forEach(voter -> snapshotVotes.add(new Addressed(voter, command.id())));
        });
        router.channels.all().forEach(channel -> snapshotCounts.put(channel.partition, Counts.of(channel)));
    }

    Counts inSnapshot(int partition) {
        return snapshotCounts.getOrDefault(partition, Counts.NONE);
    }

    Counts atEnd(int partition) {
        return router.channels.find(partition).map(Counts::of).orElse(Counts.NONE);
    }

    void voted(int partition, long command, long messageNumber) {
        voteNumbers.put(new Addressed(partition, command), messageNumber);
    }

    /**
     * Returns the message number of the proposal or vote that this partition sent to {@code partition} for the command,
     * or an upper bound if that message was acknowledged before the snapshot.
     */
    long voteNumber(int partition, MultiPartitionCommand command) {
        return voteNumbers.getOrDefault(
                new Addressed(partition, command.id()), inSnapshot(partition).acknowledged());
    }

    boolean hadVoteInSnapshot(MultiPartitionCommand command, int voter) {
        return snapshotVotes.contains(new Addressed(voter, command.id()));
    }

    /** Whether the snapshot includes the effects of a command for this partition, given the command's final round. */
    boolean snapshotHas(MultiPartitionCommand command, long round) {
        return round <= snapshotRound
                && !unsequencedInSnapshot.containsKey(command.invocation().seed());
    }

    /** Gives a command the next sequence number, bypassing the multicast. */
    void sequence(MultiPartitionCommand command, long round) {
        router.commandTable.open(command.id(), null);
        router.decide(round, List.of(command));
    }

    /** Applies a message as if it were in this partition's log. */
    void receive(int from, PartitionMessage message) {
        Encoder out = new Encoder();
        message.write(out);
        router.logged(from, out.done());
    }

    /** The ids of the commands that are sequenced and have not finished. */
    Set<Long> unfinished() {
        return router.commandTable.unfinished().map(task -> task.command.id()).collect(Collectors.toSet());
    }
}
