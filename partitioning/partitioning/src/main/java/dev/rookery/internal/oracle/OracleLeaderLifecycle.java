package dev.rookery.internal.oracle;

import dev.rookery.StateMachine;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.routing.CommandRouter;
import dev.rookery.internal.routing.LeadershipListener;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.routing.SinglePartitionRouter;
import dev.rookery.internal.state.ReplicatedState;
import org.jspecify.annotations.Nullable;

/** A replica of the location oracle runs its commands as a lone partition does, and has a {@link OracleLeader} while it leads. */
public final class OracleLeaderLifecycle implements Routing, LeadershipListener {
    private final ReplicaContext context;
    private final ReplicatedState state;
    private final StateMachine service;
    private @Nullable OracleLeader leader;

    /** @param service what the partitions run */
    public OracleLeaderLifecycle(ReplicaContext context, ReplicatedState state, StateMachine service) {
        this.context = context;
        this.state = state;
        this.service = service;
    }

    @Override
    public CommandRouter router() {
        return new SinglePartitionRouter(state.dispatcher(), state.currentPlacement());
    }

    @Override
    public LeadershipListener leadership() {
        return this;
    }

    @Override
    public void lead(LogAppender appender) {
        leader = new OracleLeader(context, state.store(), state.identity(), service);
    }

    @Override
    public void follow() {
        if (leader != null) {
            leader.close();
            leader = null;
        }
    }
}
