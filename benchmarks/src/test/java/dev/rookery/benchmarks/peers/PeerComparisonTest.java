package dev.rookery.benchmarks.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.benchmarks.BenchmarkResult;
import dev.rookery.benchmarks.CaseRun;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class PeerComparisonTest {
    private static final PeerComparison.Plan PLAN = new PeerComparison.Plan(Duration.ofSeconds(1), 2, 1, 3);
    private static final List<Integer> WINDOWS = List.of(1, 2, 4);

    private final List<BenchmarkResult> results = new ArrayList<>();
    private final CaseRun run = new CaseRun("peers", "put", false, results::add, line -> {});

    @Test
    void eachSubjectIsMeasuredAtItsOwnBestWindowAfterTheSameWarmUp() throws Exception {
        List<Integer> askedOfNarrow = new ArrayList<>();
        List<Integer> askedOfWide = new ArrayList<>();
        PeerComparison peers = new PeerComparison(run, PLAN);
        peers.addSubject("narrow", WINDOWS, (window, duration) -> {
            askedOfNarrow.add(window);
            return window == 2 ? 50 : 10;
        });
        peers.addSubject("wide", List.of(10, 20, 40), (window, duration) -> {
            askedOfWide.add(window);
            return 10.0 * window;
        });

        peers.compare();

        assertThat(askedOfNarrow).containsExactly(1, 2, 4, 1, 2, 4, 1, 2, 4, 2, 2, 2);
        assertThat(askedOfWide).containsExactly(10, 20, 40, 10, 20, 40, 10, 20, 40, 40, 40, 40);
        assertThat(results)
                .containsExactly(
                        new BenchmarkResult("peers", "put", "narrow", 50, "commands/s"),
                        new BenchmarkResult("peers", "put", "wide", 400, "commands/s"));
    }

    @Test
    void theWarmUpPicksNothingAndALuckyTurnOfTheSweepIsNotReported() throws Exception {
        Iterator<Integer> rates =
                List.of(9000, 1, 1, 9000, 1, 1, 10, 800, 10, 21, 23, 22).iterator();
        List<Integer> asked = new ArrayList<>();
        PeerComparison.ClosedLoop noisy = (window, duration) -> {
            asked.add(window);
            return rates.next();
        };

        new PeerComparison(run, PLAN).addSubject("noisy", WINDOWS, noisy).compare();

        assertThat(asked).endsWith(2, 2, 2);
        assertThat(results).extracting(BenchmarkResult::value).containsExactly(22.0);
    }
}
