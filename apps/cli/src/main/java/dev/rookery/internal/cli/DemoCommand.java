package dev.rookery.internal.cli;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.ClusterStatus;
import dev.rookery.LocalCluster;
import dev.rookery.RookeryException;
import dev.rookery.apps.App;
import dev.rookery.apps.Load;
import dev.rookery.internal.config.CrossPartitionSettings;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.plugins.Engines;
import dev.rookery.testkit.Workload;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "demo",
        description =
                "Loads a cluster in this process, crashes a leader half way, brings it back, and compares the replicas.",
        sortOptions = false)
final class DemoCommand implements Callable<Integer> {
    private static final Duration CATCH_UP_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration POLL = Duration.ofMillis(50);

    /**
     * The demo's result.
     *
     * @param seconds how long the load ran, with the failover
     * @param crashed the node, or null if the partition could not spare one
     */
    record Report(
            String app,
            String engine,
            String scheduler,
            String ordering,
            String settling,
            String caching,
            String execution,
            String placement,
            long epoch,
            double multiPartitionShare,
            int partitions,
            int replicas,
            double seconds,
            long commands,
            long commandsPerSecond,
            @Nullable String crashed,
            boolean replicasAgree) {}

    @Spec
    CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "APP",
            description =
                    "list, kv, authkv, coin, tpcc, chirper, exchange, volery, or the name of your StateMachine class. Default: kv.")
    String app = App.KV.id();

    @Mixin
    final ServiceFinder services = new ServiceFinder();

    @Mixin
    final WorkloadOption workloadOption = new WorkloadOption();

    @Mixin
    final GraphOption graphOption = new GraphOption();

    @Mixin
    final ClusterOptions options = new ClusterOptions();

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "How long the load runs; longer if the crashed node is not back by then. Default: 10.")
    int seconds = 10;

    @Option(names = "--seed", paramLabel = "N", description = "For the workload's choices. Default: 1.")
    long seed = 1;

    @Option(names = "--json", description = "Prints one JSON object.")
    boolean json;

    @Override
    public Integer call() throws InterruptedException {
        ArgumentChecks.inRange("--seconds", seconds, 1, 86_400);
        ClusterConfig checked = options.checkWithTls();
        String engine = Objects.requireNonNullElse(options.engine, "bft-smart");
        LocalCluster.Builder builder = LocalCluster.of(services.service(app))
                .configure(settings -> options.applyTo(settings.engine(engine)))
                .partitions(options.partitions)
                .replicas(options.replicas());
        Workload workload = graphOption
                .workload(app, workloadOption)
                .orElseGet(
                        () -> services.workloads(app, workloadOption.className).apply(options.partitions));
        progress("Starting " + count(options.partitions, "partition") + " of " + count(options.replicas(), "replica")
                + ". " + Engines.guarantees(checked));
        Report report;
        try (TemporaryCertificates certificates = options.isByzantine()
                        ? new TemporaryCertificates(options.partitions, options.replicas())
                        : null;
                LocalCluster cluster =
                        (certificates == null ? builder : builder.configure(certificates::applyTo)).start();
                Client client = cluster.client()) {
            report = run(cluster, client, workload);
        } catch (IllegalStateException | RookeryException | UncheckedIOException e) {
            throw CliException.of(e);
        }
        spec.commandLine().getOut().println(json ? Json.write(report) : summary(report));
        if (!report.replicasAgree()) {
            throw new CliException(
                    "The replicas have computed different results; check that the service's handlers are deterministic.");
        }
        return 0;
    }

    private Report run(LocalCluster cluster, Client client, Workload workload) throws InterruptedException {
        workload.setUp().forEach(client::call);
        progress("Running " + app + " with " + count(workload.users(), "user") + " for " + seconds + " s.");
        long lengthNanos = TimeUnit.SECONDS.toNanos(seconds);
        Load load = Load.start(workload, client, seed);
        long startNanos = System.nanoTime();
        String crashed;
        try (load) {
            runUntil(load, startNanos + lengthNanos / 2);
            crashed = load.running() ? crashAndRestart(cluster) : null;
            runUntil(load, startNanos + lengthNanos);
        }
        double elapsedSeconds = Duration.ofNanos(System.nanoTime() - startNanos).toMillis() / 1000.0;
        ClusterStatus loaded = cluster.status();
        workload.check(client::call);
        ClusterConfig config = cluster.config();
        return new Report(
                app,
                config.engine(),
                EnumNames.of(config.scheduler()),
                CrossPartitionSettings.nameOf(config.ordering()),
                EnumNames.of(config.settling()),
                EnumNames.of(config.caching().mode()),
                EnumNames.of(config.execution()),
                EnumNames.of(config.placement()),
                loaded.epoch(),
                loaded.multiPartitionShare(),
                options.partitions,
                options.replicas(),
                elapsedSeconds,
                load.commands(),
                Math.round(load.commands() / elapsedSeconds),
                crashed,
                replicasAgree(cluster));
    }

    private @Nullable String crashAndRestart(LocalCluster cluster) {
        if (options.replicas() < 3) {
            progress("Crashing nothing, since a partition needs three replicas to survive that.");
            return null;
        }
        String leader = cluster.leader(0);
        progress("Crashing " + leader + ", the leader of partition 0.");
        cluster.crash(leader);
        progress(cluster.leader(0) + " leads now. Restarting " + leader + " with an empty memory.");
        cluster.restart(leader);
        progress(leader + " is back.");
        return leader;
    }

    private static void runUntil(Load load, long deadlineNanos) throws InterruptedException {
        while (load.running() && System.nanoTime() - deadlineNanos < 0) {
            Thread.sleep(POLL.toMillis());
        }
    }

    /**
     * Polls until each partition's replicas report digests at the same position, since followers may still be catching
     * up.
     */
    private static boolean replicasAgree(LocalCluster cluster) throws InterruptedException {
        long startNanos = System.nanoTime();
        ClusterStatus status = cluster.status();
        while (!comparable(status)) {
            if (System.nanoTime() - startNanos > CATCH_UP_TIMEOUT.toNanos()) {
                throw new CliException("The replicas did not reach one position within a minute: " + status.nodes());
            }
            Thread.sleep(POLL.toMillis());
            status = cluster.status();
        }
        // A replica that has differed soon has a peer's state, and then the same digest.
        return status.replicasAgree() && status.nodes().stream().allMatch(node -> node.repairs() == 0);
    }

    private static boolean comparable(ClusterStatus status) {
        Map<Integer, Long> positions = new HashMap<>();
        return status.nodes().stream()
                .allMatch(node -> node.digest() != null
                        && positions.computeIfAbsent(node.partition(), partition -> node.position())
                                == node.position());
    }

    private static String summary(Report report) {
        return String.format(
                Locale.ROOT,
                "%s on %s of %s (%s, %s scheduler)%n%s%,d commands in %.1f s: %,d commands/s, and none failed%n%s%s",
                report.app(),
                count(report.partitions(), "partition"),
                count(report.replicas(), "replica"),
                report.engine(),
                report.scheduler(),
                report.partitions() == 1
                        ? ""
                        : String.format(
                                Locale.ROOT,
                                "Across partitions: %s, %s, caching %s, %s%nPlacement: %s, epoch %d; at the end, %.1f%% of the commands spanned partitions%n",
                                report.ordering(),
                                report.settling(),
                                report.caching(),
                                report.execution(),
                                report.placement(),
                                report.epoch(),
                                100 * report.multiPartitionShare()),
                report.commands(),
                report.seconds(),
                report.commandsPerSecond(),
                report.crashed() == null
                        ? ""
                        : report.crashed() + " crashed and recovered its state from its peers" + System.lineSeparator(),
                report.replicasAgree() ? "The replicas agree." : "The replicas DIFFER.");
    }

    private static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    private void progress(String line) {
        spec.commandLine().getErr().println(line);
    }
}
