package dev.rookery.benchmarks.command;

import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.Plot;
import dev.rookery.benchmarks.Suite;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The results so far of one run of {@code rookery bench}.
 *
 * @param command the command line, quoted for a shell
 * @param cases the finished cases, in order
 */
record BenchmarkResults(String command, boolean quick, Instant started, MachineDescription machine, List<Case> cases) {
    /**
     * The results of one case.
     *
     * @param failure why it failed, if it did
     */
    record Case(
            Suite suite,
            String name,
            Duration took,
            List<BenchmarkResult> results,
            List<Plot> plots,
            @Nullable String failure) {}

    static BenchmarkResults begin(List<String> command, boolean quick) {
        return new BenchmarkResults(
                command.stream().map(BenchmarkResults::quote).collect(Collectors.joining(" ")),
                quick,
                Instant.now().truncatedTo(ChronoUnit.SECONDS),
                MachineDescription.here(),
                List.of());
    }

    BenchmarkResults and(Case next) {
        return new BenchmarkResults(
                command,
                quick,
                started,
                machine,
                Stream.concat(cases.stream(), Stream.of(next)).toList());
    }

    List<BenchmarkResult> results() {
        return cases.stream().flatMap(each -> each.results().stream()).toList();
    }

    List<Case> failed() {
        return cases.stream().filter(each -> each.failure() != null).toList();
    }

    private static String quote(String word) {
        return word.matches("[\\w./:=,+@%-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
