package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Caching;
import dev.rookery.Client;
import dev.rookery.CommandFailedException;
import dev.rookery.Load;
import dev.rookery.NotRunException;
import dev.rookery.Ordering;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.ProxiedCluster;
import dev.rookery.Seeds;
import dev.rookery.Settling;
import dev.rookery.partitioning.Registers.Op;
import dev.rookery.partitioning.Registers.Raise;
import dev.rookery.partitioning.Registers.RaiseEach;
import dev.rookery.partitioning.Registers.Read;
import dev.rookery.partitioning.Registers.Rotate;
import dev.rookery.partitioning.Registers.Shelve;
import dev.rookery.partitioning.Registers.Spoil;
import dev.rookery.partitioning.Registers.Survey;
import dev.rookery.partitioning.Registers.Swap;
import dev.rookery.partitioning.Registers.Total;
import dev.rookery.partitioning.Registers.Unshelve;
import dev.rookery.scheduling.SchedulerKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What clients see of three real groups. The seed picks the commands and the faults; the timing is the machine's. */
class HistoriesTest {
    private static final int PARTITIONS = 3;
    private static final List<String> KEYS = List.of("0a", "0b", "1a", "1b", "2a", "2b", "*a");

    /** Each call without an answer multiplies the orders that the check must try. */
    private static final int MAX_UNANSWERED = 2;

    private final AtomicLong clock = new AtomicLong();
    private final AtomicInteger unanswered = new AtomicInteger();
    private final Queue<Call> recorded = new ConcurrentLinkedQueue<>();

    @ParameterizedTest
    @CsvSource({
        "SEQUENTIAL, DELAYED_REPLY, 2, CONSERVATIVE",
        "EARLY, DELAYED_EXECUTION, 0, SPECULATIVE",
        "LATE, DELAYED_REPLY, 0, SPECULATIVE",
        "HYBRID, DELAYED_EXECUTION, 2, OFF"
    })
    void historiesUnderLeaderKillsAndALaggingPartitionAreLinearizable(
            SchedulerKind scheduler, Settling settling, int roundsAhead, Caching.Mode caching) {
        Seeds.forAll(1, random -> {
            try (ProxiedCluster cluster = ProxiedCluster.start(
                    PARTITIONS,
                    node -> new Registers(),
                    it -> it.scheduler(scheduler)
                            .settling(settling)
                            .ordering(new Ordering(Duration.ofMillis(2), roundsAhead))
                            .caching(Caching.of(caching)))) {
                runWithFaults(cluster, random);
                cluster.awaitAgreement();
            }
            List<Call> history = new ArrayList<>(recorded);

            assertThat(Linearizability.violation(history)).isEmpty();
            assertThat(Linearizability.violation(withOneStaleRead(history)))
                    .as("the same history with one result altered")
                    .isPresent();
        });
    }

    private void runWithFaults(ProxiedCluster cluster, Random random) {
        try (Client first = cluster.directClient().connect();
                Client second = cluster.directClient().connect();
                Client hasty =
                        cluster.directClient().timeout(Duration.ofMillis(300)).connect()) {
            record(first, new Swap(KEYS, 1));
            try (Load load = new Load(6, thread -> {
                Random own = new Random(random.nextLong());
                Client patient = thread % 2 == 0 ? first : second;
                return () -> record(thread == 0 && unanswered.get() < MAX_UNANSWERED ? hasty : patient, anyOp(own));
            })) {
                int lagging = random.nextInt(PARTITIONS);
                int other = (lagging + 1) % PARTITIONS;
                load.awaitSteps(100);

                // It hears late from one partition, and agrees slowly within.
                cluster.between(other, lagging).forEach(proxy -> proxy.lag(Duration.ofMillis(20)));
                cluster.within(lagging).forEach(proxy -> proxy.lag(Duration.ofMillis(3)));
                load.awaitSteps(60);
                killLeader(cluster, other, load);
                killLeader(cluster, lagging, load);

                cluster.heal();
                load.awaitSteps(100);
            }
            record(first, new Read(KEYS));
        }
    }

    private static void killLeader(ProxiedCluster cluster, int partition, Load load) {
        String leader = cluster.leader(partition);
        cluster.crash(leader);
        load.awaitSteps(30);
        cluster.restore(leader);
    }

    private void record(Client client, Op op) {
        long start = clock.incrementAndGet();
        try {
            List<Long> result = client.call(op);
            recorded.add(new Call(op, start, clock.incrementAndGet(), result));
        } catch (CommandFailedException e) {
            assertThat(e.reason()).isEqualTo("on purpose");
            recorded.add(new Call(op, start, clock.incrementAndGet(), Model.THROWN));
        } catch (OutcomeUnknownException e) {
            assertThat(unanswered.incrementAndGet()).as("%s", e).isLessThanOrEqualTo(MAX_UNANSWERED);
            recorded.add(Call.mayHaveRun(op, start));
        } catch (NotRunException e) {
            // It is left out, so the check fails if it had an effect.
            assertThat(e).hasMessageContaining("did not answer in time");
        }
    }

    private Op anyOp(Random random) {
        List<String> keys = new ArrayList<>(KEYS);
        Collections.shuffle(keys, random);
        List<String> some = List.copyOf(keys.subList(0, 1 + random.nextInt(3)));
        return switch (random.nextInt(19)) {
            case 0 -> new Rotate(List.copyOf(keys.subList(0, 3)));
            case 1 -> new Survey(some);
            case 2 -> new Spoil(some);
            case 3, 4 -> new Shelve(keys.get(0), keys.get(1), "n" + random.nextInt(3));
            case 5 -> new Unshelve(keys.get(0), keys.get(1));
            case 6 -> new Raise(some);
            case 7, 8, 9 -> new Swap(some, 1000 * clock.incrementAndGet());
            case 10, 11 -> new Read(some);
            case 12, 13 ->
                new RaiseEach(some.stream().filter(key -> !key.startsWith("*")).toList());
            case 14 -> new Total();
            // Local reads are the first to show a partition that runs ahead of another.
            default -> new Read(List.of(keys.get(0)));
        };
    }

    /** Has one read find what its key held before the history's first write. No later command can bring 0 back. */
    private static List<Call> withOneStaleRead(List<Call> history) {
        List<Call> altered = new ArrayList<>(history);
        Call read = history.stream()
                .skip(50)
                .filter(call -> call.isAnswered() && call.op() instanceof Read)
                .findFirst()
                .orElseThrow();
        List<Long> stale = new ArrayList<>(read.result());
        stale.set(0, 0L);
        altered.set(history.indexOf(read), new Call(read.op(), read.start(), read.end(), stale));
        return altered;
    }
}
