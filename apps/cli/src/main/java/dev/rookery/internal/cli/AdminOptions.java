package dev.rookery.internal.cli;

import dev.rookery.Admin;
import dev.rookery.ClusterConfig;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options and helpers of the commands that administer a running cluster. */
final class AdminOptions {
    @Spec(Spec.Target.MIXEE)
    CommandSpec spec;

    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The cluster's cluster.yaml.")
    Path file;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "How long to wait for a leader or a node. Default: 60s.")
    Duration timeout = Duration.ofMinutes(1);

    @Option(names = "--json", description = "Prints one JSON object.")
    boolean json;

    ClusterConfig config() {
        ClusterConfig config = ArgumentChecks.config(file);
        return config.toBuilder().identity(config.identity().orElse("admin")).build();
    }

    <T> T ask(Function<Admin, T> call) {
        try {
            return ArgumentChecks.checked(() -> call.apply(Admin.of(config()).withTimeout(timeout)));
        } catch (IllegalStateException | UncheckedIOException e) {
            throw CliException.of(e);
        }
    }

    void execute(Consumer<Admin> call) {
        ask(admin -> {
            call.accept(admin);
            return admin;
        });
    }

    void progress(String sentence) {
        spec.commandLine().getErr().println(sentence);
    }

    /** Prints the report as JSON or as text, and returns the exit status. */
    int print(Object report, String text) {
        spec.commandLine().getOut().println(json ? Json.write(report) : text);
        return 0;
    }
}
