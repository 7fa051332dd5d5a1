package dev.rookery;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one node said of itself.
 *
 * @param partition {@link Node#ORACLE} for a replica of the location oracle
 * @param up whether it answered
 * @param leader whether it leads its partition
 * @param ready whether it knows a leader; not so while it starts, is refilled, or is cut off from a quorum
 * @param position how far it has read its partition's log
 * @param digest of its objects and sessions at that position; null if commands before it did not finish in time
 * @param problem why it did not answer, or that it differs from its peers; otherwise null
 * @param epoch how many steps the placement has taken, as far as it has read
 * @param keys how many hold an object or a timer there
 * @param members the partitions that the cluster has, as far as it knows
 */
public record NodeStatus(
        String name,
        int partition,
        boolean up,
        boolean leader,
        boolean ready,
        long position,
        @Nullable String digest,
        @Nullable String problem,
        long epoch,
        long keys,
        Rates rates,
        List<Integer> members) {
    public NodeStatus {
        members = List.copyOf(members);
    }
}
