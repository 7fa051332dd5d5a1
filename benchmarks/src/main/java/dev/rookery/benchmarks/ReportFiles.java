package dev.rookery.benchmarks;

import dev.rookery.cli.BadCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The directory that holds a run's JSON and its page. */
final class ReportFiles {
    private final Path directory;

    private ReportFiles(Path directory) {
        this.directory = directory;
    }

    /** Writes them at once, since a run takes minutes. Without a directory, it makes a temporary one. */
    static ReportFiles create(@Nullable Path directory, Findings findings) {
        try {
            ReportFiles files = new ReportFiles(
                    directory == null
                            ? Files.createTempDirectory("rookery-report-")
                            : Files.createDirectories(directory));
            files.write(findings);
            return files;
        } catch (IOException e) {
            throw new BadCall("Cannot write the report in "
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

    void write(Findings findings) throws IOException {
        Files.writeString(json(), Report.asJson(findings));
        Files.writeString(page(), Page.of(findings));
    }
}
