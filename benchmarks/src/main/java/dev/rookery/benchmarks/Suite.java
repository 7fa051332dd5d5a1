package dev.rookery.benchmarks;

import java.util.List;
import java.util.Set;

/** A named group of benchmark cases. {@code rookery bench} finds suites with {@link java.util.ServiceLoader}. */
public interface Suite {

    String name();

    /** One line for {@code rookery bench --list}. */
    String description();

    /** The names of the cases, in the order in which they run. */
    List<String> cases();

    /** The cases of a quick run when none is named. Together they must take less than ten minutes. */
    default List<String> quickCases() {
        return cases();
    }

    /** Whether {@code rookery bench} runs this suite when none is named. */
    default boolean runsByDefault() {
        return true;
    }

    /** The names of the options in {@link CaseRun#state()} that the suite follows. */
    default Set<String> stateOptions() {
        return Set.of();
    }

    /**
     * Measures one of the {@link #cases()} and reports its figures to {@code run}.
     *
     * @throws BenchmarkFailedException if the subject misbehaved; what was reported before is still printed
     */
    void run(CaseRun run) throws Exception;
}
