package dev.rookery.internal.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Chooses the load for the commands that drive a service. */
public final class WorkloadOption {
    @Option(
            names = "--workload",
            paramLabel = "CLASS",
            description = "Your dev.rookery.testkit.Workload. Default: the bundled app's.")
    @Nullable
    public String className;
}
