package dev.rookery.internal.simulator;

import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.testkit.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/**
 * The versions of a run's service, and the order in which the operator tries them.
 *
 * @param versions all nodes begin with the first
 * @param clientOracle the oracle of the clients that have one, which places the keys of every version's workload
 * @param isAllFeatures whether the service is {@link AllFeaturesService}, which also tolerates errors in its handlers,
 *     full stores, a log time that goes back, and a replica that computes a wrong result
 */
public record ReleasePlan(
        List<ServiceVersion> versions, List<Release> releases, PartitioningOracle clientOracle, boolean isAllFeatures) {
    /**
     * @param isAbandoned whether the operator goes on to the next release before all nodes have this one
     * @param movesKeys whether the version's oracle puts every key elsewhere. Only stored keys can show that, so the
     *     operator tries it only where there are some.
     */
    record Release(ServiceVersion version, boolean isAbandoned, boolean movesKeys) {
        Release(ServiceVersion version, boolean isAbandoned) {
            this(version, isAbandoned, false);
        }
    }

    /** A run without releases. */
    static ReleasePlan of(Scenario scenario, Supplier<? extends StateMachine> service, Workload workload) {
        ServiceVersion only = new ServiceVersion(1, 0, service, workload, scenario.config());
        return new ReleasePlan(List.of(only), List.of(), only.oracle, service.get() instanceof AllFeaturesService);
    }

    /**
     * Releases the versions in turn. One release in four is rolled back, whole or half done, and then made again.
     *
     * @throws IllegalArgumentException if two versions have the same build
     */
    public static ReleasePlan through(long seed, List<ServiceVersion> versions) {
        SplittableRandom random = new SplittableRandom(seed ^ 0x4E1EA5E);
        List<Release> releases = new ArrayList<>();
        for (int index = 1; index < versions.size(); index++) {
            ServiceVersion next = versions.get(index);
            for (ServiceVersion earlier : versions.subList(0, index)) {
                if (earlier.build() == next.build()) {
                    throw new IllegalArgumentException("Versions " + earlier.number + " and " + next.number
                            + " have the same code and settings, so a cluster cannot tell them apart. Let"
                            + " serviceVersion() differ.");
                }
            }
            if (random.nextInt(4) == 0) {
                releases.add(new Release(next, random.nextBoolean()));
                releases.add(new Release(versions.get(index - 1), false));
            }
            releases.add(new Release(next, false));
        }
        return new ReleasePlan(versions, releases, versions.get(versions.size() - 1).oracle, false);
    }

    ServiceVersion first() {
        return versions.get(0);
    }

    /** The last version that is not wrong. */
    ServiceVersion newest() {
        return versions.stream()
                .filter(version -> version.level != ServiceVersion.WRONG)
                .reduce(first(), (earlier, later) -> later);
    }

    boolean hasReleases() {
        return !releases.isEmpty();
    }

    /**
     * The version with that build, or else with its code, since a service may hold a value that differs by instance. A
     * command that names no build runs with the first.
     */
    ServiceVersion withBuild(long build) {
        ServiceVersion withCode = null;
        for (ServiceVersion version : versions) {
            if (build == ActiveBuild.NONE || version.build() == build) {
                return version;
            } else if (BuildId.haveSameCode(version.build(), build)) {
                withCode = version;
            }
        }
        if (withCode == null) {
            throw new Violation("The log names the build " + Long.toHexString(build) + ", which no node has had.");
        }
        return withCode;
    }
}
