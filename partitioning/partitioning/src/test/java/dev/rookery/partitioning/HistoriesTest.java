package dev.rookery.partitioning;

import dev.rookery.BackgroundLoad;
import dev.rookery.Caching;
import dev.rookery.Client;
import dev.rookery.Execution;
import dev.rookery.Ordering;
import dev.rookery.ProxiedCluster;
import dev.rookery.Settling;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.SchedulerKind;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What clients see of three real groups. The seed picks the commands and the faults; the timing is the machine's. */
class HistoriesTest {
    private static final int PARTITIONS = 3;
    private static final List<String> KEYS = List.of("0a", "0b", "1a", "1b", "2a", "2b", "*a");

    @ParameterizedTest
    @CsvSource({
        "SEQUENTIAL, DELAYED_REPLY, 2, CONSERVATIVE",
        "EARLY, DELAYED_EXECUTION, 0, SPECULATIVE",
        "LATE, DELAYED_REPLY, 0, SPECULATIVE",
        "HYBRID, DELAYED_EXECUTION, 2, OFF"
    })
    void historiesUnderLeaderKillsAndALaggingPartitionAreLinearizable(
            SchedulerKind scheduler, Settling settling, int roundsAhead, Caching.Mode caching) {
        Seeds.forEach(1, random -> {
            try (ProxiedCluster cluster = ProxiedCluster.start(
                    PARTITIONS,
                    node -> new Registers(),
                    it -> it.scheduler(scheduler)
                            .settling(settling)
                            .ordering(new Ordering(Duration.ofMillis(2), roundsAhead))
                            .caching(Caching.of(caching))
                            .execution(caching == Caching.Mode.OFF ? Execution.BORROW : Execution.EXCHANGE))) {
                History history = runWithFaults(cluster, random);
                cluster.awaitAgreement();
                history.assertLinearizable();
            }
        });
    }

    private static History runWithFaults(ProxiedCluster cluster, Random random) {
        try (Client first = cluster.directClient().connect();
                Client second = cluster.directClient().connect();
                Client hasty =
                        cluster.directClient().timeout(Duration.ofMillis(300)).connect()) {
            History history = new History(KEYS, first);
            try (BackgroundLoad load = new BackgroundLoad(6, thread -> {
                Random own = new Random(random.nextLong());
                Client patient = thread % 2 == 0 ? first : second;
                return () -> history.record(
                        thread == 0 && history.hasRoomForUnanswered() ? hasty : patient, history.anyOp(own));
            })) {
                int lagging = random.nextInt(PARTITIONS);
                int other = (lagging + 1) % PARTITIONS;
                load.awaitSteps(100);

                // It hears late from one partition, and agrees slowly within.
                cluster.between(other, lagging).forEach(proxy -> proxy.delay(Duration.ofMillis(20)));
                cluster.within(lagging).forEach(proxy -> proxy.delay(Duration.ofMillis(3)));
                load.awaitSteps(60);
                killLeader(cluster, other, load);
                killLeader(cluster, lagging, load);

                cluster.heal();
                load.awaitSteps(100);
            }
            history.readEverything(first);
            return history;
        }
    }

    private static void killLeader(ProxiedCluster cluster, int partition, BackgroundLoad load) {
        String leader = cluster.leader(partition);
        cluster.crash(leader);
        load.awaitSteps(30);
        cluster.restore(leader);
    }
}
