package dev.rookery.internal.replica;

import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.divergence.DivergenceDetector;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.leader.LeaderState;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.read.ReadGrant;
import dev.rookery.internal.release.ReleaseState;

/** Decides whether a replica may serve reads and backups, which skip the log. For the event loop only. */
final class ReadGate {
    private final ReplicaContext context;
    private final LeaderRole role;
    private final ReleaseState release;
    private final DivergenceDetector divergence;
    private final ReadGrant grant;

    /** Whether this replica has begun, and has finished, to compare its replay before it serves as a follower. */
    private boolean comparesReplay;

    private boolean hasComparedReplay;

    ReadGate(
            ReplicaContext context,
            LeaderRole role,
            ReleaseState release,
            DivergenceDetector divergence,
            ReadGrant grant) {
        this.context = context;
        this.role = role;
        this.release = release;
        this.divergence = divergence;
        this.grant = grant;
    }

    /** Whether this replica serves the request for reads, given the current leader. */
    boolean serves(Frame.Reads request, int leader) {
        return divergence.isConfirmed()
                && (leader == context.self().replica()
                        || (request.fromFollowers() && !release.isStandby() && leader != EngineListener.NO_LEADER));
    }

    /** Whether the {@link ServingHistory} lets this replica serve reads and backups now. */
    boolean mayServe() {
        LeaderState leaderState = role.term();
        if (leaderState != null && leaderState.isEstablished()) {
            return true;
        } else if (!divergence.isConfirmed() || !grant.acquire()) {
            return false;
        } else if (!comparesReplay) {
            comparesReplay = true;
            divergence.whenCompared(() -> hasComparedReplay = true);
        }
        return hasComparedReplay;
    }
}
