package dev.rookery.internal.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.rookery.ClusterConfig;
import dev.rookery.Recovery;
import dev.rookery.RecoveryReport;
import dev.rookery.StateMachine;
import dev.rookery.internal.util.MessageText;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "recover",
        description =
                "Makes a backup from the surviving data directories of a stopped cluster. Without --confirm, it only reports what may be missing.",
        sortOptions = false)
final class RecoverCommand implements Callable<Integer> {
    /** The backup is null if nothing was changed. */
    record Report(@Nullable Path backup, @JsonUnwrapped RecoveryReport report) {}

    record Fenced(List<Path> fenced) {}

    @Spec
    CommandSpec spec;

    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The old cluster's cluster.yaml.")
    Path file;

    @Parameters(paramLabel = "BACKUP", arity = "0..1", description = "The file to write, for \"rookery restore\".")
    @Nullable
    Path backup;

    @Option(
            names = "--from",
            paramLabel = "DIR",
            description =
                    "A node's data directory, or a directory that holds several. Can be repeated. Default: \"data\" in cluster.yaml.")
    List<Path> from = new ArrayList<>();

    @Option(names = "--confirm", description = "Fences the directories for good, and writes the backup.")
    boolean confirm;

    @Option(
            names = "--fence-only",
            description = "Writes no backup: for the originals of copied directories, and those that turn up later.")
    boolean fenceOnly;

    @Option(names = "--json", description = "Prints one JSON object.")
    boolean json;

    @Mixin
    final ServiceFinder services = new ServiceFinder();

    @Override
    public Integer call() {
        ClusterConfig config = ArgumentChecks.config(file);
        Recovery recovery = Recovery.of(config).withDirectories(from);
        if (fenceOnly) {
            return fence(recovery);
        }
        Path target = confirm ? backup : null;
        if (confirm && target == null) {
            throw new UsageException(
                    "--confirm needs the name of the backup to write; add one, such as recovered.backup.");
        }
        StateMachine service = services.serviceOf(config, file);
        RecoveryReport report =
                checked(() -> target == null ? recovery.plan(service) : recovery.recover(target, service));
        return print(new Report(target, report), RecoveryText.of(report, target));
    }

    private int fence(Recovery recovery) {
        if (backup != null) {
            throw new UsageException("--fence-only writes no backup; leave out one of the two.");
        }
        if (!confirm) {
            throw new UsageException(
                    "After --fence-only, no node of the cluster starts on those directories again; add --confirm if you mean that.");
        }
        List<Path> fenced = checked(recovery::fence);
        return print(
                new Fenced(fenced),
                fenced.stream().map(path -> "Fenced " + path + ".").toList());
    }

    private static <T> T checked(Supplier<T> step) {
        try {
            return ArgumentChecks.checked(step);
        } catch (UncheckedIOException e) {
            throw CliException.of(e);
        }
    }

    private int print(Object report, List<String> lines) {
        (json
                        ? List.of(Json.write(report))
                        : lines.stream().map(MessageText::line).toList())
                .forEach(spec.commandLine().getOut()::println);
        return 0;
    }
}
