package dev.rookery.internal.cli;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.config.Names;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that shape a new cluster. */
final class ClusterOptions {
    @Option(
            names = "--engine",
            paramLabel = "NAME",
            description = "What orders commands: bft-smart, which keeps data in memory only.")
    String engine = "bft-smart";

    @Option(names = "--faults", paramLabel = "MODEL", description = "The faults to survive: crash.")
    String faults = "crash";

    @Option(
            names = "--replicas",
            paramLabel = "N",
            description = "Replicas in each partition; 2f + 1 survive f crashes. Default: 3.")
    int replicas = 3;

    @Option(names = "--partitions", paramLabel = "N", description = "Default: 1.")
    int partitions = 1;

    @Option(names = "--placement", paramLabel = "KIND", description = "How keys are placed on partitions: static.")
    String placement = "static";

    @Option(
            names = "--scheduler",
            paramLabel = "NAME",
            description = "sequential, early, late or hybrid. Default: late.")
    @Nullable
    String scheduler;

    @Option(
            names = "--workers",
            paramLabel = "N",
            description = "Threads that run commands in each replica. Default: one for each processor.")
    @Nullable
    Integer workers;

    /** Checks every option, and sets all but the nodes. */
    ClusterConfig.Builder applyTo(ClusterConfig.Builder builder) {
        Input.inRange("--replicas", replicas, 1, 15);
        Input.inRange("--partitions", partitions, 1, 128);
        return Input.checked(() -> {
            builder.engine(Engines.named(engine).name());
            Names.choose("fault model", faults, List.of("crash"));
            Names.choose("placement", placement, List.of("static"));
            if (scheduler != null) {
                builder.scheduler(Names.scheduler(scheduler));
            }
            return workers == null ? builder : builder.workers(workers);
        });
    }
}
