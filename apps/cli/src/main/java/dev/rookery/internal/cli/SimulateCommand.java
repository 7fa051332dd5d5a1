package dev.rookery.internal.cli;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.simulator.AllFeaturesService;
import dev.rookery.internal.simulator.AllFeaturesWorkload;
import dev.rookery.testkit.CostReport;
import dev.rookery.testkit.Simulation;
import dev.rookery.testkit.SimulationFailure;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "simulate",
        description = {
            "Runs a whole cluster on one thread under faults, and checks it, once for each seed.",
            "The seed picks each cluster option that is not given, whatever its default."
        },
        sortOptions = false)
final class SimulateCommand implements Callable<Integer> {
    private static final String MEDLEY = "medley";
    private static final int PROGRESS_RUNS = 1000;

    /**
     * The totals of the runs that passed.
     *
     * @param trace the same whenever these seeds run
     */
    record Report(
            String app,
            long firstSeed,
            long runs,
            boolean passed,
            @Nullable Long failedSeed,
            @Nullable String failure,
            long commands,
            long crossPartitionCommands,
            long faults,
            long restores,
            long steps,
            long resizes,
            long switches,
            String trace) {}

    @Spec
    CommandSpec spec;

    @Parameters(
            paramLabel = "APP",
            description =
                    "list, kv, authkv, coin, tpcc, chirper, exchange, volery, the name of your StateMachine class, or medley, which uses every feature of the library.")
    String app = "";

    @Mixin
    final ServiceFinder services = new ServiceFinder();

    @Mixin
    final WorkloadOption workloadOption = new WorkloadOption();

    @Option(names = "--seed", paramLabel = "N", description = "The first seed. Default: 1.")
    long seed = 1;

    @Option(
            names = "--runs",
            paramLabel = "N",
            description = "How many seeds, counting up. Default: 100, or 1 with --seed.")
    @Nullable
    Integer runs;

    @Option(names = "--commands", paramLabel = "N", description = "In each run. Default: 80.")
    @Nullable
    Integer commands;

    @Option(
            names = "--costs",
            description = "Makes one run without faults, and prints the runs and round trips of each kind of command."
                    + " It has 4 partitions, 1,000 commands and the default settings, unless they are given.")
    boolean costs;

    @Mixin
    final ClusterOptions options = new ClusterOptions();

    @Option(names = "--json", description = "Prints one JSON object.")
    boolean json;

    @Override
    public Integer call() {
        int count = Objects.requireNonNullElse(runs, isGiven("--seed") ? 1 : 100);
        ArgumentChecks.inRange("--runs", count, 1, Integer.MAX_VALUE);
        // Replicas would log every fault that the simulation injects.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.dev.rookery.internal", "off");
        Simulation simulation = simulation();
        if (costs) {
            printCosts(simulation);
            return 0;
        }
        Totals totals = new Totals();
        // In blocks, so that the lowest failing seed is the one reported, however threads are timed.
        for (long done = 0; done < count && totals.failure == null; done += PROGRESS_RUNS) {
            if (done > 0) {
                spec.commandLine().getErr().println(done + " seeds have passed.");
            }
            totals.run(simulation, seed + done, (int) Math.min(PROGRESS_RUNS, count - done));
        }
        Report report = totals.report();
        if (json || report.passed()) {
            spec.commandLine().getOut().println(json ? Json.write(report) : summary(report, totals.setting));
        }
        if (!report.passed()) {
            throw new CliException(report.failure() + " To replay it, give the same options with --seed "
                    + report.failedSeed() + " --runs 1.");
        }
        return 0;
    }

    private void printCosts(Simulation simulation) {
        if (runs != null || isGiven("--placement")) {
            throw new UsageException("--costs makes one run with static placement; leave out --runs and --placement.");
        }
        try {
            CostReport report = simulation.costs(seed);
            spec.commandLine().getOut().println(json ? Json.write(report) : report);
        } catch (SimulationFailure e) {
            throw new CliException(requireNonNull(e.getMessage()));
        }
    }

    private Simulation simulation() {
        requireNonNull(options.check());
        Simulation simulation = app.equalsIgnoreCase(MEDLEY) && workloadOption.className == null
                ? Simulation.of(AllFeaturesService::new, AllFeaturesWorkload::new)
                : Simulation.of(services.service(app), services.workloads(app, workloadOption.className));
        simulation = simulation.withSettings(options::applyTo);
        simulation = isGiven("--partitions") ? simulation.withPartitions(options.partitions) : simulation;
        simulation = isGiven("--replicas") ? simulation.withReplicas(options.replicas()) : simulation;
        if (commands == null) {
            return simulation;
        }
        ArgumentChecks.inRange("--commands", commands, 1, 100_000);
        return simulation.withCommands(commands);
    }

    private boolean isGiven(String option) {
        return spec.commandLine().getParseResult().hasMatchedOption(option);
    }

    private static String summary(Report report, String setting) {
        return String.format(
                Locale.ROOT,
                "%s%n%,d commands gave a result; %,d ran across partitions; %,d faults; %,d restores from snapshots%n%,d steps of placement; %,d partitions added or removed; %,d switches of a partition to another version%nTrace %s",
                report.runs() == 1
                        ? "Seed " + report.firstSeed() + " of " + report.app() + " passes (" + setting + ")."
                        : String.format(
                                Locale.ROOT,
                                "%,d seeds of %s pass, from seed %d.",
                                report.runs(),
                                report.app(),
                                report.firstSeed()),
                report.commands(),
                report.crossPartitionCommands(),
                report.faults(),
                report.restores(),
                report.steps(),
                report.resizes(),
                report.switches(),
                report.trace());
    }

    private final class Totals {
        @Nullable
        SimulationFailure failure;

        String setting = "";
        private long passed;
        private long results;
        private long crossPartition;
        private long faults;
        private long restores;
        private long steps;
        private long resizes;
        private long switches;
        private long trace;

        /** Runs the seeds in parallel, up to the first seed that fails. */
        void run(Simulation simulation, long firstSeed, int count) {
            Simulation.Report[] reports = new Simulation.Report[count];
            SimulationFailure[] failures = new SimulationFailure[count];
            int failed = IntStream.range(0, count)
                    .parallel()
                    .filter(index -> {
                        try {
                            reports[index] = simulation.run(firstSeed + index);
                            return false;
                        } catch (SimulationFailure e) {
                            failures[index] = e;
                            return true;
                        }
                    })
                    .findFirst()
                    .orElse(count);
            Arrays.stream(reports, 0, failed).forEach(this::add);
            failure = failed < count ? failures[failed] : null;
        }

        Report report() {
            return new Report(
                    app,
                    seed,
                    passed,
                    failure == null,
                    failure == null ? null : failure.seed(),
                    failure == null ? null : failure.getMessage(),
                    results,
                    crossPartition,
                    faults,
                    restores,
                    steps,
                    resizes,
                    switches,
                    HexFormat.of().toHexDigits(trace));
        }

        private void add(Simulation.Report run) {
            setting = run.setting();
            passed++;
            results += run.results();
            crossPartition += run.crossPartition();
            faults += run.faults();
            restores += run.restores();
            steps += run.steps();
            resizes += run.resizes();
            switches += run.switches();
            trace = 31 * trace + run.trace();
        }
    }
}
