package dev.rookery.benchmarks.app;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.LocalCluster;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.StoreKind;
import dev.rookery.benchmarks.Suite;
import dev.rookery.benchmarks.load.CommandLoad;
import dev.rookery.internal.cli.ArgumentChecks;
import dev.rookery.internal.cli.ClusterOptions;
import dev.rookery.internal.cli.ServiceFinder;
import dev.rookery.internal.cli.UsageException;
import dev.rookery.internal.cli.WorkloadOption;
import dev.rookery.testkit.Workload;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of {@code rookery bench} that choose a service and a cluster. They are checked before anything starts. */
public final class AppOptions {
    private static final String SHAPE = "shape";

    @Option(
            names = "--app",
            paramLabel = "APP",
            description =
                    "In place of suites, loads this service on a cluster in this process: a bundled app, or the name of your StateMachine class.")
    private @Nullable String app;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description =
                    "In place of suites, loads the running cluster of this cluster.yaml. The workload changes its data.")
    private @Nullable Path file;

    @Mixin
    private final ServiceFinder services = new ServiceFinder();

    @Mixin
    private final WorkloadOption workloadOption = new WorkloadOption();

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "How long the service is measured, after as long a warm-up. Default: 30, or 10 with --quick.")
    private @Nullable Integer seconds;

    @Option(names = "--skip-set-up", description = "With --config: the cluster holds the workload's data already.")
    private boolean skipSetUp;

    @Mixin(name = SHAPE)
    private final ClusterOptions shape = new ClusterOptions();

    @Spec
    private @Nullable CommandSpec spec;

    @Spec(Spec.Target.MIXEE)
    private @Nullable CommandSpec command;

    /** The suite that the options ask for, if any. */
    public Optional<Suite> suite() {
        CommandSpec own = requireNonNull(spec);
        if (seconds != null) {
            ArgumentChecks.inRange("--seconds", seconds, 1, 86_400);
        }
        if (file != null) {
            refuse(
                    requireNonNull(own.mixins().get(SHAPE)),
                    "shapes a new cluster, and that of --config is running; leave it out.",
                    Set.of());
            return Optional.of(running(file));
        }
        if (app == null) {
            refuse(
                    own,
                    "has no effect on the suites; leave it out, or choose a service with --app or --config.",
                    Set.of("--store"));
            return Optional.empty();
        }
        if (skipSetUp) {
            throw new UsageException("A new cluster is empty, so it needs the set-up; leave out --skip-set-up.");
        }
        return Optional.of(local(app));
    }

    public Optional<StoreKind> store() {
        return shape.store();
    }

    private Suite local(String name) {
        requireNonNull(shape.check());
        Supplier<StateMachine> service = services.service(name);
        LocalCluster.Builder cluster = LocalCluster.of(service)
                .configure(shape::applyTo)
                .partitions(shape.partitions)
                .replicas(shape.replicas());
        return AppSuite.onNewCluster(trial(name, service.get().oracle(), shape.partitions), cluster);
    }

    private Suite running(Path settings) {
        ClusterConfig config = ArgumentChecks.config(settings);
        String name = config.app()
                .or(() -> Optional.ofNullable(app))
                .orElseThrow(() -> new UsageException(settings + " names no service; name it with --app."));
        if (app != null && !app.equalsIgnoreCase(name)) {
            throw new UsageException(
                    "The cluster of " + settings + " runs " + name + ", not " + app + "; leave out --app.");
        }
        return AppSuite.onRunningCluster(
                trial(name, services.service(name).get().oracle(), config.partitionBound()), config);
    }

    private AppSuite.Trial trial(String name, PartitioningOracle oracle, int partitions) {
        Workload workload = services.workloads(name, workloadOption.className).apply(partitions);
        int users = usersOf(workload);
        if (users < 1 || users > CommandLoad.MAX_OUTSTANDING) {
            throw new UsageException(
                    "The workload has " + users + " users; give it 1 to " + CommandLoad.MAX_OUTSTANDING + ".");
        }
        return new AppSuite.Trial(name, oracle, workload, !skipSetUp, seconds);
    }

    private static int usersOf(Workload workload) {
        try {
            return workload.users();
        } catch (RuntimeException e) {
            throw new UsageException("The workload cannot count its users: " + e);
        }
    }

    private void refuse(CommandSpec options, String why, Set<String> allowed) {
        for (OptionSpec option : options.options()) {
            if (!allowed.contains(option.longestName())
                    && requireNonNull(command).commandLine().getParseResult().hasMatchedOption(option.longestName())) {
                throw new UsageException(option.longestName() + " " + why);
            }
        }
    }
}
