package dev.rookery.internal.replica;

import dev.rookery.internal.config.NodeName;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.leader.PartitionRegistrar;
import dev.rookery.internal.log.PartitionIdentity;
import dev.rookery.internal.state.ReplicatedState;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Reports why a partition does not serve: it is retired, its identity was refused, or it has had a leader for a while
 * and its identity is still not confirmed.
 */
final class IdentityMonitor {
    private static final int QUIET_ROUNDS = 4;

    private final ReplicaContext context;
    private final Membership membership;
    private final Supplier<PartitionState> partition;
    private int roundsWithLeader;

    IdentityMonitor(ReplicaContext context, Membership membership, Supplier<PartitionState> partition) {
        this.context = context;
        this.membership = membership;
        this.partition = partition;
    }

    /** Checks now, and from then on at intervals. */
    void check() {
        ReplicatedState state = partition.get().state;
        PartitionIdentity identity = state.identity();
        String retired = membership.retirementReason(state.placement());
        String problem = retired.isEmpty() ? identity.refusal() : retired;
        List<Integer> unaware = PartitionRegistrar.unaware(context, identity);
        if (problem.isEmpty() && !identity.isConfirmed() && roundsWithLeader >= QUIET_ROUNDS && !unaware.isEmpty()) {
            problem =
                    "Its partition has no data, and serves nothing until every other one confirms that this is its first start. It waits for "
                            + unaware.stream().map(NodeName::ofGroup).collect(Collectors.joining(", ")) + ".";
        }
        context.environment().problems().set(Problems.Kind.IDENTITY, problem);
        if (!identity.isConfirmed() && partition.get().leaderState() != null) {
            membership.refreshLayout();
        }
        roundsWithLeader = identity.id() == PartitionIdentity.NONE ? 0 : Math.min(roundsWithLeader + 1, QUIET_ROUNDS);
        context.loop().schedule(context.leaderTimeoutMillis() / 2, this::check);
    }
}
