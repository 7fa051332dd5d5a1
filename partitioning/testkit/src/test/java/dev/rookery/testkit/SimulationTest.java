package dev.rookery.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Caching;
import dev.rookery.ClusterConfig;
import dev.rookery.PlacementKind;
import dev.rookery.Settling;
import dev.rookery.internal.simulator.AllFeaturesService;
import dev.rookery.internal.simulator.AllFeaturesWorkload;
import dev.rookery.internal.simulator.Scenario;
import dev.rookery.scheduling.SchedulerKind;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class SimulationTest {
    private static final int SEEDS = 200;
    private static final Simulation MEDLEY = Simulation.of(AllFeaturesService::new, AllFeaturesWorkload::new);

    @TestFactory
    Stream<DynamicTest> everyFeatureSurvivesFaults() {
        return MEDLEY.tests(SEEDS);
    }

    @Test
    void aSeedReplaysExactlyAndTwoSeedsDiffer() {
        List<Simulation.Report> first =
                LongStream.range(0, 20).mapToObj(MEDLEY::run).toList();

        assertThat(LongStream.range(0, 20).parallel().mapToObj(MEDLEY::run)).containsExactlyElementsOf(first);
        assertThat(first).extracting(Simulation.Report::trace).doesNotHaveDuplicates();
        assertThat(first)
                .anyMatch(report -> report.restores() > 0 && report.crossPartition() > 0 && report.results() > 0)
                .anyMatch(report -> report.steps() > 0 && report.resizes() > 0 && report.faults() > 0)
                .anyMatch(report -> report.switches() > 0 && report.steps() > 0 && report.faults() > 0);
    }

    @Test
    void theSeedsOfTheBuildCoverEverySizeAndEveryWayAcrossPartitionsOnEveryScheduler() {
        List<ClusterConfig> drawn = LongStream.rangeClosed(1, SEEDS)
                .mapToObj(seed -> Scenario.draw(seed, 0, 0, 1, config -> {}).config())
                .toList();

        assertThat(drawn.stream().map(ClusterConfig::initialPartitions).distinct())
                .hasSize(8);
        assertThat(drawn.stream()
                        .filter(config -> config.partitionBound() > 1)
                        .map(config ->
                                List.of(config.scheduler(), config.ordering().roundsAhead() > 0, config.settling()))
                        .distinct())
                .hasSize(SchedulerKind.values().length * 2 * Settling.values().length);
        assertThat(drawn.stream()
                        .filter(config -> config.partitionBound() > 1)
                        .map(config -> List.of(
                                config.placement(),
                                config.execution(),
                                config.caching().mode()))
                        .distinct())
                .as("a borrower has no cache")
                .hasSize(PlacementKind.values().length * (Caching.Mode.values().length + 1));
    }

    @Test
    void settingsThatAreGivenHoldForEverySeed() {
        Simulation fixed = MEDLEY.withPartitions(3)
                .withReplicas(2)
                .withCommands(10)
                .withSettings(c -> c.scheduler(SchedulerKind.HYBRID))
                .withSettings(c -> c.workers(7).engine("raft"));

        assertThat(LongStream.range(0, 5).mapToObj(fixed::run))
                .allMatch(report -> report.setting().startsWith("3 x 2 replicas on raft, hybrid with 7 workers")
                        && report.results() <= 10);
        assertThatThrownBy(() -> MEDLEY.withPartitions(0)).hasMessageContaining("1 to 128 partitions");
    }
}
