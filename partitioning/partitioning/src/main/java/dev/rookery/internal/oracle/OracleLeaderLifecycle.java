package dev.rookery.internal.oracle;

import dev.rookery.StateMachine;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.routing.CommandRouter;
import dev.rookery.internal.routing.LeadershipListener;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.routing.SinglePartitionRouter;
import dev.rookery.internal.state.ReplicatedState;
import org.jspecify.annotations.Nullable;

/**
 * The routing of a location oracle's replica: it runs commands as a single partition does, and has an
 * {@link OracleLeader} while it leads.
 */
public final class OracleLeaderLifecycle implements Routing, LeadershipListener {
    private final ReplicaContext context;
    private final ReplicatedState state;
    private final StateMachine service;
    private @Nullable OracleLeader leader;

    /**
     * Creates the routing for one replica of the oracle.
     *
     * @param service the service that the partitions run
     */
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
