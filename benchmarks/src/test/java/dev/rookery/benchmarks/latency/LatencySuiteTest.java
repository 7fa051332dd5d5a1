package dev.rookery.benchmarks.latency;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.load.ArrivalProcess;
import dev.rookery.benchmarks.load.Latency;
import dev.rookery.benchmarks.peers.PeerComparison;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LatencySuiteTest {
    private static final Duration TURN = Duration.ofMillis(10);
    private static final PeerComparison.Plan ONE_WARM_UP_AND_THREE_ROUNDS = new PeerComparison.Plan(TURN, 1, 1, 3);

    private record Offer(ArrivalProcess arrivals, double perSecond) {}

    private final Map<String, Double> figures = new HashMap<>();
    private final CaseRun run = new CaseRun(
            "latency", "half-load", true, result -> figures.put(result.subject(), result.value()), line -> {});

    @Test
    void everyTurnOffersPoissonArrivalsAtHalfTheRateOfTheBestWindow() throws Exception {
        List<Offer> offers = new ArrayList<>();

        LatencySuite.measureAtHalfLoad(
                run,
                ONE_WARM_UP_AND_THREE_ROUNDS,
                "store",
                (outstanding, turn) -> outstanding == 4096 ? 8000 : 3000,
                (arrivals, perSecond, turn) -> {
                    offers.add(new Offer(arrivals, perSecond));
                    return new Latency(1, 2, 3);
                });

        assertThat(offers).hasSize(4).containsOnly(new Offer(ArrivalProcess.POISSON, 4000));
        assertThat(figures).containsEntry("store, peak", 8000.0).containsEntry("store, offered", 4000.0);
    }

    @Test
    void eachPercentileIsItsMedianOverTheTurnsAfterTheWarmUp() throws Exception {
        Iterator<Latency> turns = List.of(
                        new Latency(90_000, 90_000, 90_000),
                        new Latency(200, 900, 1000),
                        new Latency(100, 600, 7000),
                        new Latency(450, 500, 2000))
                .iterator();

        LatencySuite.measureAtHalfLoad(
                run,
                ONE_WARM_UP_AND_THREE_ROUNDS,
                "store",
                (outstanding, turn) -> 1000,
                (arrivals, perSecond, turn) -> turns.next());

        assertThat(figures)
                .containsEntry("store, p50", 200.0)
                .containsEntry("store, p99", 600.0)
                .containsEntry("store, p99.9", 2000.0)
                .containsEntry("p99 over p50", 3.0);
    }

    @Test
    void aRealClusterYieldsEveryFigure() throws Exception {
        LatencySuite.measureAtHalfLoad(run, new PeerComparison.Plan(TURN, 0, 1, 1), "bft-smart");

        assertThat(figures)
                .containsOnlyKeys(
                        "rookery-bft-smart, peak",
                        "rookery-bft-smart, offered",
                        "rookery-bft-smart, p50",
                        "rookery-bft-smart, p99",
                        "rookery-bft-smart, p99.9",
                        "p99 over p50")
                .allSatisfy(
                        (name, value) -> assertThat(value).as(name).isFinite().isPositive());
    }
}
