package dev.rookery.internal.crossing;

import dev.rookery.StateMachine;
import dev.rookery.internal.oracle.Locator;
import dev.rookery.internal.oracle.OracleCrossing;
import dev.rookery.internal.replica.Crossing;
import dev.rookery.internal.replica.Environment;
import dev.rookery.internal.replica.Reconciler;
import dev.rookery.internal.replica.Site;

/** What {@link java.util.ServiceLoader} finds. */
public final class Partitioning implements Crossing.Provider {
    @Override
    public Crossing start(Site site) {
        return new PartitionedCrossing(site);
    }

    @Override
    public StateMachine newOracle() {
        return new Locator();
    }

    @Override
    public Crossing startOracle(Site site, StateMachine service) {
        return new OracleCrossing(site, service);
    }

    @Override
    public Reconciler newReconciler(Environment environment) {
        return new PartitionReconciler(environment);
    }
}
