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

/** One partition in a recovery: what its snapshot knew of the others, and what its log has done since. */
final class ReplayedPartition {
    /** The numbers of a channel's messages. */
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

    /** The commands that waited for their place in the snapshot, by {@linkplain Invocation#seed seed}. */
    final Map<Long, MultiPartitionCommand> unplacedInSnapshot = new LinkedHashMap<>();

    /** The ids of the commands that have come to their place since. */
    final Set<Long> decided = new HashSet<>();

    private final long snapshotRound;
    private final Set<Addressed> snapshotVotes = new HashSet<>();
    private final Map<Integer, Counts> snapshotCounts = new HashMap<>();

    /** The number of each proposal and each vote that the snapshot kept or the log has made. */
    private final Map<Addressed, Long> voteNumbers = new HashMap<>();

    /** The partition has loaded its snapshot, and read nothing since. */
    ReplayedPartition(ReplicaContext context, ReplicatedState state, MultiPartitionRouter router) {
        this.number = state.self().partition();
        this.context = context;
        this.state = state;
        this.router = router;
        this.snapshotPlacement = state.placement();
        this.snapshotRound = router.multicast.round();
        router.multicast.unplaced().forEach(command -> {
            unplacedInSnapshot.put(command.invocation().seed(), command);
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

    /** The number of its proposal or its vote on one of its commands; if that has been acknowledged before the snapshot, an upper bound. */
    long voteNumber(int partition, MultiPartitionCommand command) {
        return voteNumbers.getOrDefault(
                new Addressed(partition, command.id()), inSnapshot(partition).acknowledged());
    }

    boolean hadVoteInSnapshot(MultiPartitionCommand unplaced, int voter) {
        return snapshotVotes.contains(new Addressed(voter, unplaced.id()));
    }

    /** Whether the snapshot has the effects of one of its commands, whose final round that is. */
    boolean snapshotHas(MultiPartitionCommand command, long round) {
        return round <= snapshotRound
                && !unplacedInSnapshot.containsKey(command.invocation().seed());
    }

    /** Gives a command the next place, past the multicast. */
    void place(MultiPartitionCommand command, long round) {
        router.commandTable.open(command.id(), null);
        router.decide(round, List.of(command));
    }

    /** Takes a message as from its log. */
    void receive(int from, PartitionMessage message) {
        Encoder out = new Encoder();
        message.write(out);
        router.logged(from, out.done());
    }

    /** The ids of the commands that have their place and have not run to their end. */
    Set<Long> unfinished() {
        return router.commandTable.unfinished().map(task -> task.command.id()).collect(Collectors.toSet());
    }
}
