package dev.rookery.internal.release;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.PollFrame.Readiness;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The leader's decisions about releases. A leader of the active build suspends new commands when a majority has
 * another build, and gives way once a replica of that build is ready. That replica then activates its own build. For
 * the event loop only.
 */
public final class SwitchCoordinator {
    /** What the coordinator needs of the leader. */
    public interface Leader {
        /** Logs a record, at once or with the next batch. */
        void append(LogRecord record, boolean atOnce);

        /** {@link ReleaseState#mayServe} or {@link ReleaseState#mayAdmit} may have become true. */
        void resume();
    }

    private static final Logger LOG = LoggerFactory.getLogger(SwitchCoordinator.class);

    /** After each switch that fails, the wait for the next doubles, up to this many leader timeouts. */
    private static final int MAX_BACKOFF_TIMEOUTS = 64;

    private enum Phase {
        SERVING,
        DRAINING,
        HANDING_OVER
    }

    private final ReleaseState state;
    private final ReplicaContext context;
    private final ActiveBuild active;
    private final PeerBuilds builds;
    private final Leader leader;

    /** The decision that is on its way into the log. */
    private LogRecord.@Nullable OfRelease proposed;

    /** The build that this replica would activate, as of the present decision. */
    private long wanted;

    private Phase phase = Phase.SERVING;

    /** While serving, when the next switch may begin. In the other phases, when the switch is given up. */
    private long deadlineMillis;

    private int backoffTimeouts = 1;

    SwitchCoordinator(ReleaseState state, Leader leader) {
        this.state = state;
        this.context = state.context;
        this.active = state.active;
        this.builds = state.builds;
        this.leader = leader;
        this.deadlineMillis = context.loop().monotonicMillis();
    }

    boolean isSuspending() {
        return proposed instanceof LogRecord.Suspend;
    }

    /** Called when the sequencer reaches a decision, which may be an earlier leader's. */
    void decisionRead() {
        proposed = null;
    }

    void advance() {
        if (state.mayServe()) {
            state.effects.startLogging(record -> leader.append(record, active.isSuspended() || isSuspending()));
        } else {
            state.effects.stopLogging();
        }
        if (proposed == null) {
            proposed = decide();
            if (proposed != null) {
                leader.append(proposed, true);
            }
        }
        leader.resume();
    }

    private LogRecord.@Nullable OfRelease decide() {
        wanted = builds.toActivate();
        boolean needsEffects = builds.needEffects();
        // Only the active build knows that effects are no longer needed.
        if (needsEffects != active.logsEffects() && (needsEffects || !state.isStandby())) {
            return new LogRecord.LogEffects(active.release(), needsEffects);
        } else if (active.id() == ActiveBuild.NONE) {
            return activation();
        } else if (state.isStandby()) {
            return decideAsStandby();
        }
        return active.isSuspended() ? decideWhileSuspended() : decideWhileServing();
    }

    private LogRecord.@Nullable OfRelease decideAsStandby() {
        if (!state.isSuccessor()) {
            return null;
        } else if (!active.isSuspended()) {
            // A late batch of the last leader could otherwise come between the drain and the activation.
            return new LogRecord.Suspend(active.release());
        } else if (state.readiness() == Readiness.READY) {
            LOG.info("{} activates its build of the service", context.self().name());
            return activation();
        }
        return !state.effects.isEmpty() && builds.lackActiveBuild()
                ? new LogRecord.EffectsGap(state.nextSequenceNumber())
                : null;
    }

    private LogRecord.@Nullable OfRelease decideWhileServing() {
        if (phase != Phase.SERVING) {
            enter(Phase.SERVING, backoffTimeouts);
            backoffTimeouts = Math.min(2 * backoffTimeouts, MAX_BACKOFF_TIMEOUTS);
        }
        long maxLag = context.environment().capacity() / 4;
        if (isPastDeadline() && builds.haveSuccessorBuild(state.finishedCommands() - maxLag)) {
            LOG.info(
                    "{} suspends new commands, since a majority has another build",
                    context.self().name());
            enter(Phase.DRAINING, 1);
            return new LogRecord.Suspend(active.release());
        }
        if (isPastDeadline() && wanted != active.id()) {
            enter(Phase.DRAINING, 1);
            return new LogRecord.Suspend(active.release());
        }
        if (state.isAboutToStop()) {
            return new LogRecord.Suspend(active.release());
        }
        return !active.hasSharedSettings() && builds.shareSettingsOf(active.id())
                ? new LogRecord.SettingsShared(active.release())
                : null;
    }

    private LogRecord.@Nullable OfRelease decideWhileSuspended() {
        boolean hasSuccessor = builds.include(Readiness.READY);
        if (state.isAboutToStop() || !state.confirmation.isConfirmed()) {
            return null;
        } else if (!hasSuccessor && !builds.haveSuccessorBuild(0) && (wanted == active.id() || state.isDrained())) {
            return activation();
        }
        if (hasSuccessor && state.isDrained() && phase != Phase.HANDING_OVER) {
            enter(Phase.HANDING_OVER, 1);
        } else if (phase == Phase.SERVING
                || (isPastDeadline() && !hasSuccessor && builds.include(Readiness.SCANNING))) {
            enter(Phase.DRAINING, 1);
        }
        if (!isPastDeadline()) {
            return null;
        }
        LOG.warn(
                "{} goes on with the active build for now, since {}",
                context.self().name(),
                !state.isDrained()
                        ? "its open commands have not finished"
                        : "no replica of the other build has taken over in time");
        return activation();
    }

    private LogRecord.Activate activation() {
        // Open commands keep the build that they have.
        long build = active.id() == ActiveBuild.NONE || state.isDrained() ? wanted : active.id();
        if (build != active.id() && BuildId.allowsAnySettings(build)) {
            LOG.warn(
                    "{} finds that the service's settings differ by node, so they do not count as part of its build."
                            + " It has counted {}. The other nodes' logs name those that differ. {}",
                    context.self().name(),
                    state.executor.settings().describe(),
                    SettingsReporter.CURE);
        }
        return new LogRecord.Activate(
                active.release(),
                build,
                BuildId.haveSameCode(build, active.id())
                        ? ByteSlice.EMPTY
                        : state.executor.serviceSchema().toBytes(),
                build == active.id() ? active.settings() : state.executor.settings(),
                builds.shareSettingsOf(build));
    }

    private void enter(Phase next, int timeouts) {
        long millis = timeouts * context.leaderTimeoutMillis();
        phase = next;
        deadlineMillis = context.loop().monotonicMillis() + millis;
        context.loop().schedule(millis, state::requestUpdate);
    }

    private boolean isPastDeadline() {
        return context.loop().monotonicMillis() - deadlineMillis >= 0;
    }
}
