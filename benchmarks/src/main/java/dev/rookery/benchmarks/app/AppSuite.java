package dev.rookery.benchmarks.app;

import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.CommandFailedException;
import dev.rookery.LocalCluster;
import dev.rookery.PartitioningOracle;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.Plot;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.cluster.WorkloadDriver;
import dev.rookery.benchmarks.load.Latency;
import dev.rookery.benchmarks.load.WorkloadLoad;
import dev.rookery.testkit.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One workload on one cluster, second by second. The first half of the time is the warm-up. */
final class AppSuite implements Suite {
    private static final Duration LAP = Duration.ofSeconds(1);

    /**
     * What the user asked for.
     *
     * @param seconds of each half; null for the default
     */
    record Trial(
            String app,
            PartitioningOracle oracle,
            Workload workload,
            boolean setsUp,
            @Nullable Integer seconds) {
        WorkloadDriver connect(ClusterConfig config) {
            return new WorkloadDriver(config, oracle, workload);
        }
    }

    @FunctionalInterface
    private interface Experiment {
        void run(CaseRun run) throws InterruptedException;
    }

    private final String app;
    private final String description;
    private final Experiment experiment;

    private AppSuite(String app, String description, Experiment experiment) {
        this.app = app;
        this.description = description;
        this.experiment = experiment;
    }

    static Suite onNewCluster(Trial trial, LocalCluster.Builder builder) {
        return new AppSuite(
                trial.app(),
                "A closed loop of the workload's users, on a cluster in the command's own process.",
                run -> {
                    run.progress("starting the cluster");
                    try (LocalCluster cluster = builder.start();
                            WorkloadDriver driver = trial.connect(cluster.config())) {
                        measure(run, trial, driver, cluster.config());
                        driver.requireEqualDigests();
                    }
                });
    }

    /** Compares no digests, since other clients may be writing too. */
    static Suite onRunningCluster(Trial trial, ClusterConfig config) {
        String description = "A closed loop of the workload's users, on the running cluster " + config.name()
                + ". The hardware above is that of the client.";
        return new AppSuite(trial.app(), description, run -> {
            if (!ClusterStatus.fetch(config).canServe()) {
                throw new BenchmarkFailedException(
                        "The cluster " + config.name() + " cannot serve; start its nodes, and see `rookery status`.");
            }
            try (WorkloadDriver driver = trial.connect(config)) {
                measure(run, trial, driver, config);
            }
        });
    }

    @Override
    public String name() {
        return "app";
    }

    @Override
    public String description() {
        return description;
    }

    @Override
    public List<String> cases() {
        return List.of(app);
    }

    @Override
    public void run(CaseRun run) throws InterruptedException {
        try {
            experiment.run(run);
        } catch (BenchmarkFailedException e) {
            throw e;
        } catch (RuntimeException | AssertionError | LinkageError e) {
            // The service and its workload are the user's code.
            throw new BenchmarkFailedException(e.toString(), e);
        }
    }

    private static void measure(CaseRun run, Trial trial, WorkloadDriver driver, ClusterConfig config)
            throws InterruptedException {
        if (trial.setsUp()) {
            setUp(run, driver);
        }
        int seconds = Objects.requireNonNullElse(trial.seconds(), run.quick() ? 10 : 30);
        double[] rates = new double[2 * seconds];
        List<Latency> latencies = new ArrayList<>();
        try (WorkloadLoad load = driver.start()) {
            for (int second = 0; second < rates.length; second++) {
                WorkloadLoad.Lap lap = load.lap(LAP);
                rates[second] = lap.commandsPerSecond();
                if (second >= seconds && lap.commandsPerSecond() > 0) {
                    latencies.add(lap.latency());
                }
                run.progress(Comparison.label(second, seconds, seconds) + ": " + BenchmarkResult.format(rates[second])
                        + " commands/s, " + lap.latency().inWords());
            }
        }
        if (latencies.isEmpty()) {
            throw new BenchmarkFailedException("No command ended while it was measured; give it more --seconds.");
        }
        String subject = "rookery-" + config.engine();
        run.report(subject, Comparison.median(Arrays.copyOfRange(rates, seconds, rates.length)), "commands/s");
        Latency.medianOf(latencies).report(run, subject);
        BitSet measured = new BitSet();
        measured.set(seconds, rates.length);
        run.plot(new Plot(
                "commands/s of " + trial.workload().users() + " users; dots mark the seconds after the warm-up",
                LAP.toSeconds(),
                Map.of(subject, new Plot.Line(rates, measured))));
        driver.requireInvariant();
    }

    private static void setUp(CaseRun run, WorkloadDriver driver) {
        run.progress("setting the service up");
        try {
            driver.setUp();
        } catch (CommandFailedException e) {
            throw new BenchmarkFailedException(
                    "The set-up failed (" + e.getMessage() + "); if a running cluster has had it, add --skip-set-up.",
                    e);
        }
    }
}
