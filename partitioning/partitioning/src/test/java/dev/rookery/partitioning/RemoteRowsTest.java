package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Execution;
import dev.rookery.PlacementKind;
import dev.rookery.partitioning.ManyRows.Access;
import dev.rookery.partitioning.ManyRows.Fill;
import dev.rookery.partitioning.ManyRows.Reach;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Counts a handler's runs. A partition waits for an answer only after a run, so they also bound the round trips. Each
 * result must be the one that a single partition gives.
 */
class RemoteRowsTest {
    private static final int ROWS = 1000;
    private static final List<String> REMOTE = List.of("1a");
    private static final List<String> BOTH = List.of("0b", "1b");

    private final ManyRows first = new ManyRows(0);
    private final VirtualPartitions single = new VirtualPartitions(PlacementKind.STATIC, new ManyRows(0));
    private ManyRows second = new ManyRows(0);
    private VirtualPartitions cluster;

    @ParameterizedTest
    @EnumSource(Execution.class)
    void aThousandRowsTakeAtMostTenRunsOfBothPartitionsTogether(Execution execution) {
        start(execution);
        int size = 1500;
        for (List<String> keys : List.of(REMOTE, BOTH)) {
            fill(keys, size, 0);
            for (Access access : EnumSet.range(Access.NEIGHBOURS, Access.APPENDED)) {
                reach(new Reach(access, keys, size, ROWS / keys.size(), true));
                assertThat(first.runs + second.runs)
                        .as("%s of %s", access, keys)
                        .isLessThanOrEqualTo(10);
                // No table has come whole within both limits, so the counts hold for tables of any size.
                assertThat(Math.max(first.runs, second.runs)).isLessThanOrEqualTo(6);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Execution.class)
    void aRowUnderEachOfAThousandKeysTakesAtMostTenRuns(Execution execution) {
        start(execution);
        List<String> keys =
                IntStream.range(0, ROWS).mapToObj(key -> key % 2 + "k" + key).toList();
        fill(keys, 3, 0);

        for (Access access : List.of(Access.CREATED, Access.APPENDED, Access.NEIGHBOURS, Access.FIRST_THEN_DELETE)) {
            reach(new Reach(access, keys, 3, 1, true));
            assertThat(first.runs + second.runs).as("%s", access).isLessThanOrEqualTo(10);
        }
    }

    @ParameterizedTest
    @EnumSource(Execution.class)
    void emptyingAHundredKeysOneAfterTheOtherTakesAtMostTenRuns(Execution execution) {
        start(execution);
        List<String> keys =
                IntStream.range(0, 100).mapToObj(key -> key % 2 + "k" + key).toList();
        fill(keys, 20, 0);

        reach(new Reach(Access.EMPTIED, keys, 20, 1, true));

        assertThat(first.runs + second.runs).isLessThanOrEqualTo(10);
    }

    @ParameterizedTest
    @EnumSource(Execution.class)
    void aChainOfNeighboursOrThroughASmallTableTakesAtMostTenRunsAtEachPartition(Execution execution) {
        start(execution);
        // In the larger table, each row links to its neighbour.
        for (int size : List.of(4000, ManyRows.STRIDE - 1)) {
            fill(BOTH, size, 0);
            for (Reach reach : List.of(
                    new Reach(Access.CHAIN, List.of("1b"), size, ROWS, true),
                    new Reach(Access.CHAIN, BOTH, size, ROWS / 2, true),
                    new Reach(Access.ALTERNATING_CHAIN, BOTH, size, ROWS / 2, true))) {
                reach(reach);

                assertThat(Math.max(first.runs, second.runs)).as("%s", reach).isLessThanOrEqualTo(10);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Execution.class)
    void aTransferLogsNoMoreAsItsStatementsGrow(Execution execution) {
        start(execution);
        List<String> keys = List.of("0a", "1a", "0b", "1b", "0c", "1c");
        long[] logged = new long[2];
        for (int turn = 0; turn < logged.length; turn++) {
            fill(keys, turn == 0 ? 100 : 1000, 100);
            long before = cluster.loggedBytes();
            reach(new Reach(Access.APPENDED, keys, 1, 1, true));
            logged[turn] = cluster.loggedBytes() - before;
        }

        assertThat(logged[1]).isLessThan(logged[0] * 11 / 10);
    }

    @Test
    void anOwnerThatMeetsAnErrorAmongItsAnswersFailsTheCommandEverywhere() {
        start(Execution.EXCHANGE);
        fill(REMOTE, 50, 0);
        second.onRow = name -> {
            if (name == 40) {
                throw new AssertionError("The row is poisoned.");
            }
        };

        assertThat(cluster.call(new Reach(Access.NEIGHBOURS, REMOTE, 50, 50, true)))
                .contains("The row is poisoned.");

        reach(new Reach(Access.NEIGHBOURS, REMOTE, 50, 10, true));
    }

    @Test
    void aShortChainThroughALargeTableFetchesFewOtherRows() {
        start(Execution.BORROW);
        fill(REMOTE, 5000, 100);
        long before = cluster.loggedBytes();

        reach(new Reach(Access.CHAIN, REMOTE, 5000, 10, true));

        assertThat(cluster.loggedBytes() - before).isLessThan(100_000);
    }

    @ParameterizedTest
    @EnumSource(Execution.class)
    void rowsThatDoNotFitOneAnswerComeInSeveral(Execution execution) {
        start(execution);
        fill(BOTH, 12, 600_000);
        fill(REMOTE, 12, 100_000);

        for (List<String> keys : List.of(BOTH, REMOTE)) {
            for (Access access : List.of(Access.SCATTERED, Access.LOOP)) {
                reach(new Reach(access, keys, 12, 12, true));
                assertThat(first.runs).isLessThanOrEqualTo(8);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Execution.class)
    void aHandlerThatLoopsOrThrowsOnAGuessStillGivesItsResult(Execution execution) {
        start(execution);
        fill(BOTH, 50, 0);
        List<Consumer<Runnable>> reactions = List.of(
                readAgain -> {
                    while (true) {
                        readAgain.run();
                    }
                },
                readAgain -> {
                    throw new AssertionError("The row is another.");
                },
                readAgain -> recurse());

        for (Consumer<Runnable> reaction : reactions) {
            int[] standIns = {0};
            first.onStandIn = readAgain -> {
                standIns[0]++;
                reaction.accept(readAgain);
            };
            second.onStandIn = first.onStandIn;
            reach(new Reach(Access.SCATTERED, BOTH, 50, 50, true));
            assertThat(standIns[0]).isPositive();
        }
    }

    @ParameterizedTest
    @EnumSource(Execution.class)
    void aLoopOverTheTimeTheCallerOrRandomNumbersIsStoppedOnAGuess(Execution execution) {
        start(execution);
        fill(BOTH, 50, 0);

        for (int kind = 0; kind < 4; kind++) {
            int index = kind;
            int[] started = {0};
            int[] finished = {0};
            for (ManyRows service : List.of(first, second)) {
                service.onStandIn = readAgain -> {
                    Runnable call = service.callsWithoutReads().get(index);
                    started[0]++;
                    for (int turn = 0; turn < 1_000_000; turn++) {
                        call.run();
                    }
                    finished[0]++;
                };
            }
            reach(new Reach(Access.SCATTERED, BOTH, 50, 50, true));
            assertThat(started[0]).isPositive();
            assertThat(finished[0]).as("call %d", kind).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(Execution.class)
    void aCommandSeesNoGuessIfItSaysSoOrNeedsTwoRoundTrips(Execution execution) {
        start(execution);
        fill(BOTH, ROWS, 0);
        int[] standIns = {0};
        first.onStandIn = readAgain -> standIns[0]++;
        second.onStandIn = first.onStandIn;

        reach(new Reach(Access.NEIGHBOURS, BOTH, ROWS, ROWS, false));
        assertThat(first.runs).isLessThanOrEqualTo(10);
        reach(new Reach(Access.SCATTERED, List.of("1b"), ROWS, 2, true));

        assertThat(standIns[0]).isZero();
    }

    @ParameterizedTest
    @EnumSource(Execution.class)
    void aReplicaThatReplaysItsLogNeedsNoOtherPartition(Execution execution) {
        start(execution);
        fill(BOTH, 300, 0);
        reach(new Reach(Access.FIRST_THEN_DELETE, BOTH, 300, 200, true));

        cluster.crash(1);
        cluster.replay(0, new ManyRows(0));
        assertThat(cluster.call(new Reach(Access.LOOP, List.of("0b"), 300, 300, true)))
                .isEqualTo(single.call(new Reach(Access.LOOP, List.of("0b"), 300, 300, true)));
    }

    @Test
    void partitionsWithDifferentBuildsLookAheadToo() {
        second = new ManyRows(1);
        start(Execution.EXCHANGE);
        fill(BOTH, 2000, 0);

        reach(new Reach(Access.SCATTERED, BOTH, 2000, ROWS, true));

        assertThat(List.of(first.runs, second.runs)).containsExactlyInAnyOrder(0, 4);
    }

    private void start(Execution execution) {
        cluster = new VirtualPartitions(PlacementKind.STATIC, execution, first, second);
    }

    private void fill(List<String> keys, int size, int bodyBytes) {
        for (VirtualPartitions each : List.of(single, cluster)) {
            for (String partition : List.of("0", "1")) {
                List<String> own =
                        keys.stream().filter(key -> key.startsWith(partition)).toList();
                assertThat(each.call(new Fill(own, size, bodyBytes))).isEqualTo("null");
            }
        }
    }

    private void reach(Reach reach) {
        first.runs = 0;
        second.runs = 0;
        assertThat(cluster.call(reach))
                .as("%s", reach.access())
                .matches("-?\\d+")
                .isEqualTo(single.call(reach));
    }

    @SuppressWarnings("InfiniteRecursion")
    private static void recurse() {
        recurse();
    }
}
