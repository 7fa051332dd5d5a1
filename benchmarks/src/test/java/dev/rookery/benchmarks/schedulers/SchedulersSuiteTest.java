package dev.rookery.benchmarks.schedulers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.internal.scheduling.Sharding;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SchedulersSuiteTest {
    @Test
    void aCaseReportsEveryScheduler() throws Exception {
        List<BenchmarkResult> results = new ArrayList<>();
        new SchedulersSuite(0).run(new CaseRun("schedulers", "lists-cross-5", true, results::add, line -> {}));
        assertThat(results)
                .extracting(BenchmarkResult::subject)
                .containsExactly(
                        "auto",
                        "sequential",
                        "early",
                        "late-paper",
                        "late",
                        "hybrid",
                        "balanced",
                        "auto / best fixed",
                        "auto / sequential");
        assertThat(results).allMatch(result -> result.value() > 0);
    }

    @Test
    void thePairwiseSchedulerSeesTheSameConflictsAsTheOthers() {
        List<SyntheticCommand> commands = List.of(
                        SchedulerCase.named("lists-cross-5").workload().commands(new Work(0)))
                .subList(0, 500);
        for (SyntheticCommand one : commands) {
            assertThat(commands)
                    .allMatch(
                            other -> one.conflictsWith(other) == one.footprint().conflictsWith(other.footprint()));
        }
    }

    @Test
    void aWorkloadHasTheMixThatItStates() {
        SyntheticCommand[] commands =
                SchedulerCase.named("lists-skew-50").workload().commands(new Work(0));
        assertThat(percent(commands, footprint -> !footprint.isReadOnly())).isCloseTo(10, within(1.0));
        assertThat(percent(commands, footprint -> footprint.keyCount() == 2)).isCloseTo(5, within(1.0));
        assertThat(percent(
                        commands, footprint -> footprint.keyCount() == 1 && Sharding.shardOf(footprint.key(0), 4) == 0))
                .isCloseTo(0.95 * 50, within(1.0));
    }

    private static double percent(SyntheticCommand[] commands, Predicate<Footprint> condition) {
        return 100.0
                * Stream.of(commands)
                        .map(SyntheticCommand::footprint)
                        .filter(condition)
                        .count()
                / commands.length;
    }
}
