package dev.rookery.internal.multipartition.provider;

import dev.rookery.StateMachine;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.multipartition.MultiPartitionRouter;
import dev.rookery.internal.multipartition.recovery.PartitionReconciler;
import dev.rookery.internal.oracle.DynaStarOracle;
import dev.rookery.internal.oracle.OracleLeaderLifecycle;
import dev.rookery.internal.replica.Reconciler;
import dev.rookery.internal.replica.RoutingProvider;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.state.ReplicatedState;

/** The multi-partition protocol and the location oracle, as a provider for {@link java.util.ServiceLoader}. */
public final class MultiPartitionProvider implements RoutingProvider {
    @Override
    public Routing start(ReplicaContext context, ReplicatedState state) {
        return new MultiPartitionRouter(context, state);
    }

    @Override
    public StateMachine newOracle() {
        return new DynaStarOracle();
    }

    @Override
    public Routing startOracle(ReplicaContext context, ReplicatedState state, StateMachine service) {
        return new OracleLeaderLifecycle(context, state, service);
    }

    @Override
    public Reconciler newReconciler(Environment environment) {
        return new PartitionReconciler(environment);
    }
}
