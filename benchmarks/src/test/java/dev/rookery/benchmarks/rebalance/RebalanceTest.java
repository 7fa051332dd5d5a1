package dev.rookery.benchmarks.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.scheduling.Task;
import java.io.StringReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToDoubleFunction;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.xml.sax.InputSource;

class RebalanceTest {
    private static final Duration LONG = Duration.ofMinutes(1);

    @Test
    void everySubjectGivesTheSequentialResultsAndIsReportedAndPlotted() throws Exception {
        List<BenchmarkResult> results = new ArrayList<>();
        CaseRun run = new CaseRun("rebalance", "ycsb-e", true, results::add, line -> {});
        String plot = new SchedulerComparison(run, RebalanceCase.named("ycsb-e"), Trace.ycsbE(100, 400))
                .measure(1)
                .svg();
        assertThat(results)
                .filteredOn(result -> result.unit().equals("commands/s") && result.value() > 0)
                .extracting(BenchmarkResult::subject)
                .contains("balanced", "stop-the-world", "round-robin", "sequential");
        assertThat(DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(new InputSource(new StringReader(plot)))
                        .getElementsByTagName("polyline")
                        .getLength())
                .isEqualTo(4);
    }

    @Test
    void aSubjectThatSwapsTwoUpdatesFails() {
        Trace trace = Trace.ycsbA(2, 100);
        Table table = new Table(2);
        long[] expected = TraceRun.expectedSums(trace, table);
        try (RebalancingSubject swapper = new RebalancingSubject(new RoundRobin(1, List.of()).algorithm()) {
            private TraceRun.TraceTask held;

            @Override
            void submit(TraceRun.TraceTask job) throws InterruptedException {
                if (held == null) {
                    held = job;
                } else {
                    super.submit(job);
                    super.submit(held);
                    held = null;
                }
            }
        }) {
            assertThatThrownBy(() -> new TraceRun(trace, table, Duration.ZERO).play(swapper, LONG, expected))
                    .isInstanceOf(BenchmarkFailedException.class);
        }
    }

    @Test
    void stoppingTheWorldGivesMostScansOneWorker() throws Exception {
        Trace trace = Trace.ycsbE(500, 2000);
        Table table = new Table(500);
        RoundRobin map = new RoundRobin(4, trace.keys());
        ToDoubleFunction<Operation> workers = one -> map.workersFor(Task.of(one.footprint(), () -> {})).length;
        assertThat(trace.operations.stream().mapToDouble(workers).average().orElseThrow())
                .isGreaterThan(3);
        try (RebalancingSubject subject = new StopTheWorld(map, 4, 500, 900)) {
            long[] expected = TraceRun.expectedSums(trace, table);
            assertThat(new TraceRun(trace, table, Duration.ZERO)
                            .play(subject, LONG, expected)
                            .switches())
                    .isEqualTo(2);
        }
        assertThat(trace.operations.stream().mapToDouble(workers).average().orElseThrow())
                .isLessThan(1.3);
    }

    @Test
    void theTracesHaveThePapersMixes() {
        assertThat(percentWrites(Trace.ycsbA(1000, 20_000))).isCloseTo(50, within(2.0));
        Trace inserts = Trace.ycsbD(1000, 20_000);
        assertThat(percentWrites(inserts)).isCloseTo(5, within(1.0));
        assertThat(inserts.operations)
                .filteredOn(Operation::writes)
                .hasSize(inserts.keys().size() - 1000);
        Trace scans = Trace.ycsbE(1000, 20_000);
        assertThat(percentWrites(scans)).isCloseTo(5, within(1.0));
        assertThat(scans.operations.stream()
                        .filter(one -> !one.writes())
                        .map(one -> one.footprint().keyCount())
                        .distinct())
                .containsExactlyInAnyOrder(2, 3, 4, 5, 6, 7, 8);
    }

    @Test
    void theIntervalsNextToASwitchCountAsAroundIt() {
        BitSet switching = new BitSet();
        switching.set(3);
        Timeline timeline = new Timeline(0, new double[] {10, 100, 100, 100, 60, 100, 100}, switching, 1);
        assertThat(timeline.worstAroundASwitch()).hasValue(60);
        assertThat(timeline.worst()).hasValue(10);
    }

    private static double percentWrites(Trace trace) {
        return 100.0 * trace.operations.stream().filter(Operation::writes).count() / trace.operations.size();
    }
}
