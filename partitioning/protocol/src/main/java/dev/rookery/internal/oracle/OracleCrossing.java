package dev.rookery.internal.oracle;

import dev.rookery.StateMachine;
import dev.rookery.internal.replica.Crossing;
import dev.rookery.internal.replica.Job;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.session.Slot;
import dev.rookery.internal.state.Invocation;
import org.jspecify.annotations.Nullable;

/** A replica of the location oracle runs its commands as a lone partition does, and has a {@link Steward} while it leads. */
public final class OracleCrossing implements Crossing {
    private final Site site;
    private final StateMachine service;
    private @Nullable Steward steward;

    /** @param service what the partitions run */
    public OracleCrossing(Site site, StateMachine service) {
        this.site = site;
        this.service = service;
    }

    @Override
    public void sequence(Invocation invocation, Slot slot) {
        site.dispatcher().handOver(Job.local(site, invocation, slot));
    }

    @Override
    public void lead(Journal journal) {
        steward = new Steward(site, service);
    }

    @Override
    public void follow() {
        if (steward != null) {
            steward.close();
            steward = null;
        }
    }
}
