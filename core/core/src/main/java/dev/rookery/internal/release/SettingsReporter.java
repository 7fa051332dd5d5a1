package dev.rookery.internal.release;

import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.environment.ReplicaContext;
import dev.rookery.internal.execution.CommandExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the operator in which settings a replica of the active code differs. For the event loop only. */
final class SettingsReporter {
    static final String CURE =
            "If a value differs by node or by start, read it in main and keep it in a transient field.";

    private static final Logger LOG = LoggerFactory.getLogger(SettingsReporter.class);

    private final ReplicaContext context;
    private final CommandExecutor executor;
    private final ActiveBuild active;
    private final PeerBuilds builds;
    private final StartupSchemaCheck start;
    private boolean hasWarned;

    SettingsReporter(
            ReplicaContext context,
            CommandExecutor executor,
            ActiveBuild active,
            PeerBuilds builds,
            StartupSchemaCheck start) {
        this.context = context;
        this.executor = executor;
        this.active = active;
        this.builds = builds;
        this.start = start;
    }

    void update(boolean isConfirmed) {
        boolean hasActiveCode = BuildId.haveSameCode(active.id(), executor.build());
        boolean isStandby = hasActiveCode && active.isOtherThan(executor.build());
        if (!hasWarned && start.hasJoined() && hasActiveCode) {
            hasWarned = isStandby ? !start.hasBeenActive() : !active.settings().equals(executor.settings());
            if (hasWarned) {
                LOG.warn("{}: {} {}", context.self().name(), difference(), CURE);
            }
        }
        context.environment().problems().set(Problems.Kind.SETTINGS, isStandby ? problem(isConfirmed) : "");
    }

    private String problem(boolean isConfirmed) {
        if (!isConfirmed && builds.lackActiveBuild()) {
            return difference() + " Start it once with the earlier values. If they cannot be repeated and no result"
                    + " depends on them, start it once with -Drookery.accept-new-results=true. " + CURE;
        } else if (active.hasSharedSettings() && builds.haveNoCommonSettings()) {
            return difference() + " No majority has the same settings, so a crash of the leader may stop the"
                    + " partition. Give all its nodes the same. " + CURE;
        }
        return "";
    }

    private String difference() {
        return "It has the active build's code, and only the settings differ: "
                + executor.settings().describeDifference(active.settings()) + ".";
    }
}
