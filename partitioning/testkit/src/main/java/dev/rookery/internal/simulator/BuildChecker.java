package dev.rookery.internal.simulator;

import dev.rookery.ListKeys;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.simulator.ExecutionHistory.SequencedCommand;
import java.util.List;
import java.util.Set;

/** Checks that each partition changes its build at one point of its order, and that each command has one build. */
final class BuildChecker {
    private static final Set<String> LISTINGS = Set.of(
            CommandType.of(ListKeys.class).name(),
            CommandType.of(ListKeys.WithPrefix.class).name());

    private BuildChecker() {}

    /** Checks one partition's commands. */
    static void checkOrder(ReleasePlan plan, List<SequencedCommand> order) {
        for (SequencedCommand command : order) {
            if (runsHandler(command) && command.build != command.activeBuild) {
                throw new Violation(ExecutionHistory.describe(command.invocation) + " ran with "
                        + plan.withBuild(command.build) + " on " + command.node.name() + ", after the switch to "
                        + plan.withBuild(command.activeBuild) + ".");
            }
        }
    }

    /** The version that ran a command, given its runs at all destinations. */
    static ServiceVersion versionOf(ReleasePlan plan, List<SequencedCommand> runs) {
        List<ServiceVersion> versions = runs.stream()
                .filter(BuildChecker::runsHandler)
                .map(run -> plan.withBuild(run.build))
                .distinct()
                .toList();
        if (versions.size() > 1 && !isAuditOfOneCode(runs, versions)) {
            throw new Violation(ExecutionHistory.describe(runs.get(0).invocation) + " is split between "
                    + versions.get(0) + " and " + versions.get(1) + ".");
        }
        return versions.isEmpty() ? plan.withBuild(runs.get(0).activeBuild) : versions.get(0);
    }

    /** An audit does not wait for settings to be equal. */
    private static boolean isAuditOfOneCode(List<SequencedCommand> runs, List<ServiceVersion> versions) {
        ServiceVersion first = versions.get(0);
        return versions.stream().allMatch(version -> BuildId.haveSameCode(version.build(), first.build()))
                && first.executor.executionKind(runs.get(0).invocation.envelope())
                        == CommandType.ExecutionKind.PER_PARTITION;
    }

    /** Whether the partition put the command off because of a release, so that it changed nothing. */
    static boolean isPutOff(SequencedCommand run) {
        return run.effect != null && run.effect.outcome().kind() == Outcome.Kind.BUSY;
    }

    /** The library's own commands, such as a listing of keys, are the same in every build. */
    private static boolean runsHandler(SequencedCommand run) {
        return run.build != ActiveBuild.NONE
                && run.build != ActiveBuild.SUSPENDED
                && !run.invocation.envelope().runsNoHandler()
                && !LISTINGS.contains(run.invocation.envelope().type())
                && !isPutOff(run);
    }
}
