package dev.rookery.internal.oracle;

import dev.rookery.StateMachine;
import dev.rookery.internal.dispatch.CommandTask;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.sequencer.CommandRouter;
import dev.rookery.internal.session.ReplySlot;
import org.jspecify.annotations.Nullable;

/** A replica of the location oracle runs its commands as a lone partition does, and has a {@link OracleLeader} while it leads. */
public final class OracleLeaderLifecycle implements CommandRouter {
    private final Site site;
    private final StateMachine service;
    private @Nullable OracleLeader leader;

    /** @param service what the partitions run */
    public OracleLeaderLifecycle(Site site, StateMachine service) {
        this.site = site;
        this.service = service;
    }

    @Override
    public void sequence(Invocation invocation, ReplySlot slot) {
        site.dispatcher().handOver(CommandTask.local(site, invocation, slot));
    }

    @Override
    public void lead(LogAppender appender) {
        leader = new OracleLeader(site, service);
    }

    @Override
    public void follow() {
        if (leader != null) {
            leader.close();
            leader = null;
        }
    }
}
