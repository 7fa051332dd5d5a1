package dev.rookery.internal.replica;

import dev.rookery.StateMachine;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.routing.Routing;
import dev.rookery.internal.state.ReplicatedState;
import java.util.ServiceLoader;

/** Provides routing for a cluster that has several partitions, or may get more. Found with {@link ServiceLoader}. */
public interface RoutingProvider {
    Routing start(ReplicaContext context, ReplicatedState state);

    /** The service that the location oracle's replicas run. */
    StateMachine newOracle();

    /** For a replica of the location oracle, in a cluster whose partitions run {@code service}. */
    Routing startOracle(ReplicaContext context, ReplicatedState state, StateMachine service);

    /** For a recovery, whose partitions all run in that environment. */
    Reconciler newReconciler(Environment environment);
}
