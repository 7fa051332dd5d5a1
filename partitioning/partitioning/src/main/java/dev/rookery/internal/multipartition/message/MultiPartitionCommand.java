package dev.rookery.internal.multipartition.message;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.protocol.Envelope;
import java.util.BitSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;

/**
 * A command with several destinations.
 *
 * @param id unique in the cluster. It breaks ties within a round, and its remainder modulo
 *     {@link SizeLimits#MAX_PARTITIONS} is the coordinator.
 * @param destinations must not be modified
 * @param votes each destination's state when it voted, in the order of the partitions. It is empty until the command is
 *     decided, and is not encoded.
 */
public record MultiPartitionCommand(
        long id, BitSet destinations, Invocation invocation, Map<Integer, VoterState> votes) {
    public MultiPartitionCommand(long id, BitSet destinations, Invocation invocation) {
        this(id, destinations, invocation, Map.of());
    }

    /** This command as it is decided, with the votes of all its destinations. If one is held up, it is not exclusive. */
    public MultiPartitionCommand decided(SortedMap<Integer, VoterState> all) {
        Invocation agreed = invocation;
        Set<Integer> full = Set.of();
        for (Map.Entry<Integer, VoterState> vote : all.entrySet()) {
            if (vote.getValue().oracle().objection() == OracleVote.HELD_UP) {
                agreed = invocation.withEnvelope(envelope().withExclusive(false));
            }
            if (vote.getValue().full()) {
                full = full.isEmpty() ? new TreeSet<>() : full;
                full.add(vote.getKey());
            }
        }
        return new MultiPartitionCommand(id, destinations, agreed.withFullPartitions(full), all);
    }

    public int coordinator() {
        return (int) (id % SizeLimits.MAX_PARTITIONS);
    }

    /** For a decided command. */
    public VoterState voteOf(int destination) {
        return requireNonNull(votes.get(destination));
    }

    /** How the build with which that destination has voted runs the command. A standby's code may not declare it. */
    public CommandType.ExecutionKind executionKindAt(int destination, CommandExecutor executor) {
        CommandType.ExecutionKind declared =
                envelope().system() == null && voteOf(destination).hasBuild()
                        ? voteOf(destination).schema().executionKind(envelope().type())
                        : null;
        return declared == null ? executor.executionKind(envelope()) : declared;
    }

    public Envelope envelope() {
        return invocation.envelope();
    }

    /** The destinations other than {@code self}. */
    public int[] others(int self) {
        int[] others = new int[destinations.cardinality() - 1];
        for (int i = 0, partition = destinations.nextSetBit(0);
                i < others.length;
                partition = destinations.nextSetBit(partition + 1)) {
            if (partition != self) {
                others[i++] = partition;
            }
        }
        return others;
    }

    public int size() {
        return envelope().size();
    }

    public void write(Encoder out) {
        invocation.write(out.number(id).bytes(ByteSlice.of(destinations.toByteArray())));
    }

    public static MultiPartitionCommand read(Decoder in) {
        return new MultiPartitionCommand(in.number(), BitSet.valueOf(in.bytes().toArray()), Invocation.read(in));
    }
}
