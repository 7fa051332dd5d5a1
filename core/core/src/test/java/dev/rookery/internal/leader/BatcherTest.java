package dev.rookery.internal.leader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.log.Batch;
import dev.rookery.internal.log.LogRecord;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatcherTest {
    private static final long TIMEOUT_MILLIS =
            DelayedLeader.CONFIG.leaderTimeout().toMillis();
    private static final int FULL_BATCH = DelayedLeader.CAPACITY / 4;

    private final List<Object> results = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(longs = {2, 10, 20, 60})
    void aClosedLoopOfOneCommandMakesOneEntryForEach(long roundTripMillis) {
        DelayedLeader leader = new DelayedLeader(roundTripMillis);

        addForever(leader);
        leader.loop.pass(100 * 2 * roundTripMillis);

        assertThat(results).hasSize(100);
        assertThat(commandCounts(leader)).hasSize(100).containsOnly(1);
    }

    @Test
    void anIdleLeaderLogsTheLastDigestAndAcknowledgement() {
        DelayedLeader leader = new DelayedLeader(2);

        add(leader, 1);
        leader.loop.pass(100);

        assertThat(leader.proposed.stream().skip(1).flatMap(batch -> batch.records().stream()))
                .hasAtLeastOneElementOfType(LogRecord.Digests.class)
                .hasAtLeastOneElementOfType(LogRecord.Submit.class);
    }

    @Test
    void framesThatArriveTogetherShareABatch() {
        DelayedLeader leader = new DelayedLeader(2);

        for (int i = 0; i < 32; i++) {
            add(leader, 1);
            leader.loop.pass(0);
        }
        leader.loop.pass(4);

        assertThat(commandCounts(leader)).containsExactly(32);
    }

    @Test
    void aLeaderWithNearPeersGathersCommandsUntilTheCommit() {
        DelayedLeader leader = new DelayedLeader(2);
        leader.fates.add(List.of(30L));

        addEvery(leader, 4, 5);
        leader.loop.pass(15);

        assertThat(commandCounts(leader)).containsExactly(1, 4);
    }

    @Test
    void aLeaderWithDistantPeersDoesNotWaitForTheCommit() {
        DelayedLeader leader = new DelayedLeader(20);

        addEvery(leader, 1, 16);
        leader.loop.pass(42);

        assertThat(results).hasSize(16);
        assertThat(commandCounts(leader)).containsExactly(1, 2, 2, 2, 2, 2, 2, 2, 1);
    }

    @Test
    void anEngineThatDecidesOneEntryAtATimeGetsNoQueueOfSmallBatches() {
        DelayedLeader leader = new DelayedLeader(20);
        leader.isPipelined = false;

        addEvery(leader, 1, 16);
        leader.loop.pass(20);

        assertThat(commandCounts(leader)).containsExactly(1, 15);
    }

    @Test
    void commandsInFlightCountAgainstTheSchedulersRoom() {
        DelayedLeader leader = new DelayedLeader(2);
        for (int i = 0; i < 8; i++) {
            leader.fates.add(List.of(50L));
        }

        for (int i = 0; i < 8; i++) {
            add(leader, FULL_BATCH);
            leader.loop.pass(1);
        }
        leader.loop.pass(10);
        assertThat(commandCounts(leader)).containsExactly(FULL_BATCH, FULL_BATCH, FULL_BATCH, FULL_BATCH);

        leader.loop.pass(200);
        assertThat(results).hasSize(8 * FULL_BATCH);
    }

    @Test
    void theBytesInFlightAreBounded() {
        DelayedLeader leader = new DelayedLeader(2);
        for (int i = 0; i < 12; i++) {
            leader.fates.add(List.of(50L));
            leader.submit(new Counters.Fill("blob", "x".repeat(BatchWindow.MAX_BYTES / 8), 1), results::add);
            leader.loop.pass(0);
        }

        leader.loop.pass(10);
        assertThat(leader.proposed).hasSize(8);

        leader.loop.pass(200);
        assertThat(results).hasSize(12);
    }

    @Test
    void theSuccessorsOfALostBatchRunAfterItWithoutATimeout() {
        DelayedLeader leader = new DelayedLeader(20);
        leader.fates.add(List.of());

        addEvery(leader, 4, 3);
        leader.loop.pass(60);

        assertThat(results).containsExactly(1L, 2L, 3L);
    }

    @Test
    void reorderedAndRepeatedBatchesRunOnceAndInOrder() {
        DelayedLeader leader = new DelayedLeader(20);
        leader.fates.addAll(List.of(List.of(35L, 50L), List.of(25L), List.of(10L, 11L), List.of(), List.of(60L)));

        addEvery(leader, 4, 3);
        leader.loop.pass(2 * TIMEOUT_MILLIS);

        assertThat(results).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aWindowThatIsLostWholeIsProposedAgain() {
        DelayedLeader leader = new DelayedLeader(20);
        leader.fates.addAll(List.of(List.of(), List.of(), List.of()));

        addEvery(leader, 4, 3);
        leader.loop.pass(2 * TIMEOUT_MILLIS);

        assertThat(results).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aLeaderWhoseEpochIsTakenClaimsTheNext() {
        DelayedLeader leader = new DelayedLeader(20);
        long epoch = leader.replica.state().batches().epoch();
        leader.replica.leaderChanged(EngineListener.NO_LEADER);
        leader.replica.leaderChanged(0);
        leader.loop.pass(1);

        Batch.Header rival = new Batch.Header(Batch.VERSION, epoch + 1, 7, 0, true, 0);
        leader.deliver(new Batch(rival, List.of(new LogRecord.Lead(1, 1))).toBytes());
        add(leader, 1);
        leader.loop.pass(TIMEOUT_MILLIS);

        assertThat(leader.replica.state().batches().epoch()).isEqualTo(epoch + 2);
        assertThat(results).containsExactly(1L);
    }

    private void add(DelayedLeader leader, int times) {
        for (int i = 0; i < times; i++) {
            leader.submit(new Counters.Add("n", 1), results::add);
        }
    }

    private void addEvery(DelayedLeader leader, long millis, int times) {
        for (int i = 0; i < times; i++) {
            add(leader, 1);
            leader.loop.pass(millis);
        }
    }

    private void addForever(DelayedLeader leader) {
        leader.submit(new Counters.Add("n", 1), result -> {
            results.add(result);
            leader.loop.execute(() -> addForever(leader));
        });
    }

    private static List<Integer> commandCounts(DelayedLeader leader) {
        return leader.proposed.stream()
                .map(batch -> batch.records().stream()
                        .mapToInt(RecordQueue::commandsIn)
                        .sum())
                .toList();
    }
}
