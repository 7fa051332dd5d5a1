package dev.rookery.internal.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rookery.Admin;
import dev.rookery.ClusterConfig;
import dev.rookery.RecoveryReport;
import dev.rookery.internal.admin.SchemaProbe;
import dev.rookery.internal.admin.backup.BackupFile;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.execution.Transaction;
import dev.rookery.internal.json.JsonNodes;
import dev.rookery.internal.json.StoredJson;
import dev.rookery.internal.recovery.Recoverer;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.snapshot.SnapshotSink;
import dev.rookery.internal.storage.DurableFiles;
import dev.rookery.internal.store.Timer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "inspect",
        description =
                "Shows objects, timers or the schema as JSON: of a running cluster, of data directories, or of a backup.",
        sortOptions = false)
final class InspectCommand implements Callable<Integer> {
    enum Subject {
        OBJECTS,
        TIMERS,
        SCHEMA
    }

    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "WHAT", description = "objects, timers or schema.")
    String what;

    @Option(names = "--config", paramLabel = "FILE", description = "The cluster's cluster.yaml.")
    @Nullable
    Path file;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Reads a stopped node's data directory, or a directory that holds several. Can be repeated.")
    List<Path> directories = new ArrayList<>();

    @Option(names = "--backup", paramLabel = "FILE", description = "Reads a backup, and needs no --config.")
    @Nullable
    Path backup;

    @Option(names = "--key", paramLabel = "KEY", description = "Shows only this key.")
    @Nullable
    String onlyKey;

    @Option(names = "--prefix", paramLabel = "TEXT", description = "Shows only keys that start with this.")
    String prefix = "";

    @Option(names = "--timeout", paramLabel = "DURATION", description = "How long to wait for a node. Default: 60s.")
    Duration timeout = Duration.ofMinutes(1);

    @Option(names = "--json", description = "Prints one JSON object, in place of one a line.")
    boolean json;

    @Mixin
    final ServiceFinder services = new ServiceFinder();

    @Override
    public Integer call() {
        Subject subject = ArgumentChecks.checked(() -> EnumNames.constant("subject", what, Subject.class));
        if ((file == null) == (backup == null) || (backup != null && !directories.isEmpty())) {
            throw new UsageException(
                    "Name one source: --config for a running cluster, --config with --data, or --backup.");
        } else if (subject == Subject.SCHEMA && (onlyKey != null || !prefix.isEmpty())) {
            throw new UsageException("A schema has no keys; leave out --key and --prefix.");
        }
        Printer printer = new Printer(subject, spec.commandLine().getOut());
        try {
            ArgumentChecks.checked(() -> {
                read(printer);
                return printer;
            });
        } catch (IllegalStateException | UncheckedIOException e) {
            throw CliException.of(e);
        }
        printer.end();
        return 0;
    }

    private void read(Printer printer) {
        if (file == null) {
            BackupFile.read(requireNonNull(backup), printer);
            return;
        }
        ClusterConfig config = ArgumentChecks.config(file);
        if (!directories.isEmpty()) {
            warnOfGaps(Recoverer.read(config, directories, services.serviceOf(config, file), printer));
        } else if (printer.subject == Subject.SCHEMA) {
            printer.schema(SchemaProbe.ask(config, timeout));
        } else {
            readRunning(Admin.of(config).withTimeout(timeout), printer);
        }
    }

    /** Goes through a file, since a backup that fails half way starts again, and printed lines cannot be taken back. */
    private static void readRunning(Admin admin, Printer printer) {
        Path directory;
        try {
            directory = Files.createTempDirectory("rookery-inspect-");
        } catch (IOException e) {
            throw new CliException("Cannot make a temporary directory: " + DurableFiles.reason(e) + ".");
        }
        Thread onSignal = new Thread(() -> delete(directory), "rookery-shutdown");
        Runtime.getRuntime().addShutdownHook(onSignal);
        try {
            admin.backup(directory.resolve("backup"));
            BackupFile.read(directory.resolve("backup"), printer);
        } finally {
            delete(directory);
            Runtime.getRuntime().removeShutdownHook(onSignal);
        }
    }

    private static void delete(Path directory) {
        try {
            DurableFiles.deleteTree(directory);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot delete the copy of the state: " + DurableFiles.reason(e) + ".", e);
        }
    }

    private void warnOfGaps(RecoveryReport report) {
        PrintWriter err = spec.commandLine().getErr();
        for (RecoveryReport.Partition partition : report.partitions()) {
            if (partition.survivor() == null) {
                err.println(
                        "No directory has data of partition " + partition.partition() + ", so its keys are missing.");
            } else if (!partition.complete()) {
                err.println("Partition " + partition.partition()
                        + " may lack its latest commands, since a majority of its directories was not read.");
            }
        }
    }

    /** Prints each object or timer as it comes, so that a state of any size can be shown. */
    private final class Printer implements SnapshotSink {
        private final Subject subject;
        private final PrintWriter out;
        private StoredJson stored = new StoredJson(ServiceSchema.EMPTY);
        private boolean hasSchema;
        private boolean hasPrinted;

        Printer(Subject subject, PrintWriter out) {
            this.subject = subject;
            this.out = out;
        }

        @Override
        public void schema(ServiceSchema schema) {
            // A partition that has never had a leader has neither a schema nor objects.
            if (!schema.equals(ServiceSchema.EMPTY)) {
                stored = new StoredJson(schema);
                hasSchema = true;
            }
        }

        @Override
        public void object(String key, String name, ByteSlice encoded) {
            if (subject == Subject.SCHEMA || !key.startsWith(prefix) || (onlyKey != null && !onlyKey.equals(key))) {
                return;
            }
            try {
                Timer timer = Timer.decode(name, encoded);
                if (timer == null && subject == Subject.OBJECTS) {
                    print(stored.object(key, name, encoded));
                } else if (timer != null && subject == Subject.TIMERS) {
                    print(stored.timer(key, name, timer));
                }
            } catch (CodecException e) {
                throw new CliException(
                        "Cannot show what is at " + Transaction.describe(key, name) + ". " + e.getMessage());
            }
        }

        void end() {
            if (subject != Subject.SCHEMA) {
                out.print(json ? (hasPrinted ? "" : opening()) + "]}" + System.lineSeparator() : "");
                out.flush();
            } else if (hasSchema) {
                out.println(JsonNodes.write(stored.schema()));
            } else {
                throw new CliException("That data has no schema; \"rookery schema APP\" prints a service's.");
            }
        }

        private void print(ObjectNode entry) {
            out.print(
                    json
                            ? (hasPrinted ? "," : opening()) + JsonNodes.write(entry)
                            : JsonNodes.write(entry) + System.lineSeparator());
            hasPrinted = true;
            if (out.checkError()) {
                throw new CliException("Cannot write to standard output, so the rest is not shown.");
            }
        }

        private String opening() {
            return "{\"" + EnumNames.of(subject) + "\":[";
        }
    }
}
