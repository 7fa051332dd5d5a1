package dev.rookery.benchmarks.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.cli.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The directory that holds a run's JSON and its page, and a copy of each plot for use elsewhere. */
final class ReportFiles {
    private final Path directory;

    private ReportFiles(Path directory) {
        this.directory = directory;
    }

    /**
     * Writes the files at once, so that an unwritable directory is found before a long run. Without a directory,
     * creates a temporary one.
     */
    static ReportFiles create(@Nullable Path directory, BenchmarkResults benchmarkResults) {
        try {
            ReportFiles files = new ReportFiles(
                    directory == null
                            ? Files.createTempDirectory("rookery-report-")
                            : Files.createDirectories(directory));
            files.write(benchmarkResults);
            return files;
        } catch (IOException e) {
            throw new UsageException("Cannot write the report in "
                    + Objects.requireNonNullElse(directory, "the temporary directory")
                    + "; give --output a directory that you can write to.");
        }
    }

    Path page() {
        return directory.resolve("report.html");
    }

    Path json() {
        return directory.resolve("results.json");
    }

    void write(BenchmarkResults benchmarkResults) throws IOException {
        write(json(), TextReport.asJson(benchmarkResults));
        write(page(), HtmlReport.of(benchmarkResults));
        for (BenchmarkResults.Case each : benchmarkResults.cases()) {
            for (int i = 0; i < each.plots().size(); i++) {
                String name = (each.suite().name() + "-" + each.name()).replaceAll("\\W", "-");
                write(
                        directory.resolve(name + "-" + (i + 1) + ".svg"),
                        each.plots().get(i).svg());
            }
        }
    }

    /** Unlike {@link Files#writeString}, accepts text with half a surrogate pair. */
    private static void write(Path file, String text) throws IOException {
        Files.write(file, text.getBytes(UTF_8));
    }
}
