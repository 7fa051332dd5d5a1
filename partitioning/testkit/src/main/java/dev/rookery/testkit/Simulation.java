package dev.rookery.testkit;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.StateMachine;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.simulator.ReleasePlan;
import dev.rookery.internal.simulator.Scenario;
import dev.rookery.internal.simulator.ServiceVersion;
import dev.rookery.internal.simulator.SimulationRun;
import dev.rookery.internal.simulator.Violation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;

/**
 * Runs a service's whole cluster on one thread, under faults, and checks that it behaves as one copy of the service would.
 * A seed picks the cluster, its settings, the load, every delay and every fault. Immutable.
 *
 * <pre>{@code
 * @TestFactory
 * Stream<DynamicTest> theBankSurvivesFaults() {
 *     return Simulation.of(Bank::new, Workload.of(deposits, Transfers::draw, Transfers::checkTotal)).tests(200);
 * }
 * }</pre>
 */
public final class Simulation {
    /** Statistics of a run that passed. Immutable. Only the library implements this interface. */
    public interface Report {
        /** A description of the run's cluster and settings. */
        String setting();

        /** How many of the users' commands gave a result. */
        int results();

        /** How many commands ran on several partitions. */
        int crossPartition();

        /** How many faults were injected. */
        int faults();

        /** How often a replica loaded a snapshot. */
        int restores();

        /** How many placement changes took effect. */
        long steps();

        /** How many partitions were added or removed. */
        int resizes();

        /** How often a partition switched from one version of the service to another. */
        int switches();

        /** How long the users took, in simulated time. */
        Duration duration();

        /** A hash of all that happened, which is the same whenever this release runs the seed. */
        long trace();
    }

    /** A version that has no workload of its own keeps that of the version before it. */
    private record Version(
            Supplier<? extends StateMachine> service,
            @Nullable IntFunction<? extends Workload> workloads) {
        Version {
            requireNonNull(service, "service");
        }
    }

    private static final int UNSET = 0;
    /** The schema does not depend on the limits. */
    private static final SizeLimits LIMITS = new SizeLimits(1 << 20);

    /** The versions of the service, in the order of their releases. */
    private final List<Version> versions;

    private final int partitions;
    private final int replicas;
    private final int commands;
    private final Consumer<ClusterConfig.Builder> settings;

    private Simulation(
            List<Version> versions,
            int partitions,
            int replicas,
            int commands,
            Consumer<ClusterConfig.Builder> settings) {
        this.versions = versions;
        this.partitions = partitions;
        this.replicas = replicas;
        this.commands = commands;
        this.settings = settings;
    }

    /** Creates a simulation. The supplier must return a new service on each call. All runs share the workload. */
    public static Simulation of(Supplier<? extends StateMachine> service, Workload workload) {
        return of(service, (int partitions) -> workload);
    }

    /** Creates a simulation whose workload is made for each run, from the run's number of partitions. */
    public static Simulation of(Supplier<? extends StateMachine> service, IntFunction<? extends Workload> workloads) {
        return new Simulation(List.of(new Version(service, workloads)), UNSET, UNSET, UNSET, config -> {});
    }

    /**
     * Adds a release: each run takes the cluster from the version before to this one, under load and faults. The seed
     * picks the order of the nodes, which of them crash, and whether the release is rolled back and made again. The
     * users keep their workload, as clients that have not been upgraded do.
     */
    public Simulation withRelease(Supplier<? extends StateMachine> next) {
        return with(new Version(next, null));
    }

    /**
     * As {@link #withRelease(Supplier)}, with the workload of the new version's clients. Its users replace those with
     * the same index, one by one, from the start of the release. Its set-up does not run, and its check replaces the
     * earlier one.
     */
    public Simulation withRelease(Supplier<? extends StateMachine> next, Workload workload) {
        requireNonNull(workload, "workload");
        return with(new Version(next, partitionCount -> workload));
    }

    /**
     * What the schema check would say of these releases: one message for each change that a cluster refuses whatever
     * it stores. If there is any, every run fails.
     */
    public List<String> schemaProblems() {
        List<String> problems = new ArrayList<>();
        ServiceSchema stored = ServiceSchema.EMPTY;
        for (int index = 0; index < versions.size(); index++) {
            CommandExecutor code =
                    new CommandExecutor(versions.get(index).service().get(), LIMITS);
            for (String problem : code.compatibility().problems(stored)) {
                problems.add("Version " + (index + 1) + ": " + problem);
            }
            stored = stored.after(code.serviceSchema());
        }
        return problems;
    }

    /** Sets the initial number of partitions. By default the seed picks 1 to 8. */
    public Simulation withPartitions(int count) {
        return new Simulation(versions, inRange(count, 128, "partitions"), replicas, commands, settings);
    }

    /** Sets the number of replicas in each partition. By default the seed picks 1 to 5. */
    public Simulation withReplicas(int count) {
        return new Simulation(versions, partitions, inRange(count, 15, "replicas in a partition"), commands, settings);
    }

    /**
     * Sets how many commands the users send in each run. Default: 80, because many short runs find more bugs than a few
     * long runs.
     */
    public Simulation withCommands(int count) {
        return new Simulation(versions, partitions, replicas, inRange(count, 100_000, "commands"), settings);
    }

    /**
     * Fixes settings that the seed would pick, as in {@code withSettings(c -> c.workers(4))}. The engine setting only
     * decides whether replicas have disks and whether reads skip the log. The nodes are ignored.
     */
    public Simulation withSettings(Consumer<ClusterConfig.Builder> change) {
        return new Simulation(versions, partitions, replicas, commands, settings.andThen(change));
    }

    /**
     * Runs one seed. Several threads may each run their own.
     *
     * @throws SimulationFailure if a check fails
     */
    public Report run(long seed) {
        Scenario scenario = draw(seed);
        try {
            if (versions.size() == 1) {
                return SimulationRun.run(scenario, versions.get(0).service(), firstWorkload(scenario));
            }
            List<String> problems = schemaProblems();
            if (!problems.isEmpty()) {
                throw new SimulationFailure(
                        seed, "The schema check refuses a release. " + String.join(" ", problems), null);
            }
            return SimulationRun.run(scenario, ReleasePlan.through(seed, versionsFor(scenario)));
        } catch (Violation e) {
            throw failure(scenario, e);
        }
    }

    /**
     * Runs the workload once without faults, and reports the runs and round trips of each kind of command. The cluster
     * has static placement and the default settings, and up to 64 users send commands at once. Unless they are set,
     * there are 4 partitions of 1 replica, and 1,000 commands. Releases are left out.
     *
     * @throws SimulationFailure if a check fails
     */
    public CostReport costs(long seed) {
        Scenario scenario =
                Scenario.faultless(seed, orElse(partitions, 4), orElse(replicas, 1), orElse(commands, 1000), settings);
        try {
            return SimulationRun.costs(scenario, versions.get(0).service(), firstWorkload(scenario));
        } catch (Violation e) {
            throw failure(scenario, e);
        }
    }

    /**
     * A JUnit 5 test for each of the seeds from 1 to {@code count}; or for the one in the system property
     * {@code rookery.seed}.
     */
    public Stream<DynamicTest> tests(int count) {
        Long chosen = Long.getLong("rookery.seed");
        LongStream seeds = chosen == null
                ? LongStream.rangeClosed(1, inRange(count, Integer.MAX_VALUE, "seeds"))
                : LongStream.of(chosen);
        return seeds.mapToObj(seed -> DynamicTest.dynamicTest("seed " + seed, () -> run(seed)));
    }

    private Workload firstWorkload(Scenario scenario) {
        return requireNonNull(versions.get(0).workloads())
                .apply(scenario.config().initialPartitions());
    }

    private static SimulationFailure failure(Scenario scenario, Violation violation) {
        return new SimulationFailure(
                scenario.seed(),
                "Seed " + scenario.seed() + " fails (" + scenario + "). " + violation.getMessage(),
                violation.getCause());
    }

    private Simulation with(Version next) {
        return new Simulation(
                Stream.concat(versions.stream(), Stream.of(next)).toList(), partitions, replicas, commands, settings);
    }

    /** A cluster that could not survive its releases gets disks or, if the settings name the engine, more replicas. */
    private Scenario draw(long seed) {
        int length = orElse(commands, 80);
        Scenario drawn = Scenario.draw(seed, partitions, replicas, length, settings);
        if (versions.size() == 1 || drawn.allowsReleases()) {
            return drawn;
        }
        Consumer<ClusterConfig.Builder> durable = config -> config.engine("raft");
        return IntStream.of(replicas, orElse(replicas, 3))
                .mapToObj(count -> Scenario.draw(seed, partitions, count, length, durable.andThen(settings)))
                .filter(Scenario::allowsReleases)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "A release needs the engine raft, or at least 3 replicas in a partition."));
    }

    private List<ServiceVersion> versionsFor(Scenario scenario) {
        List<ServiceVersion> made = new ArrayList<>();
        Workload workload = null;
        for (Version version : versions) {
            if (version.workloads() != null) {
                workload = version.workloads().apply(scenario.config().initialPartitions());
            }
            made.add(new ServiceVersion(
                    made.size() + 1, made.size(), version.service(), requireNonNull(workload), scenario.config()));
        }
        return made;
    }

    private static int orElse(int count, int otherwise) {
        return count == UNSET ? otherwise : count;
    }

    private static int inRange(int count, int most, String what) {
        if (count < 1 || count > most) {
            throw new IllegalArgumentException("A simulation has 1 to " + most + " " + what + ", not " + count + ".");
        }
        return count;
    }
}
