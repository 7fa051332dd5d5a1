package dev.rookery.internal.multipartition;

import dev.rookery.StateMachine;
import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.multipartition.recovery.PartitionReconciler;
import dev.rookery.internal.oracle.DynaStarOracle;
import dev.rookery.internal.oracle.OracleLeaderLifecycle;
import dev.rookery.internal.replica.Reconciler;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.sequencer.CommandRouter;

/** What {@link java.util.ServiceLoader} finds. */
public final class MultiPartitionProvider implements CommandRouter.Provider {
    @Override
    public CommandRouter start(Site site) {
        return new MultiPartitionRouter(site);
    }

    @Override
    public StateMachine newOracle() {
        return new DynaStarOracle();
    }

    @Override
    public CommandRouter startOracle(Site site, StateMachine service) {
        return new OracleLeaderLifecycle(site, service);
    }

    @Override
    public Reconciler newReconciler(Environment environment) {
        return new PartitionReconciler(environment);
    }
}
