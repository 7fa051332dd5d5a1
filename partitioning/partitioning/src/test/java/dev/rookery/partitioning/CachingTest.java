package dev.rookery.partitioning;

import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Caching;
import dev.rookery.Client;
import dev.rookery.Gate;
import dev.rookery.ListKeys;
import dev.rookery.ProxiedCluster;
import dev.rookery.internal.testsupport.TcpProxy;
import dev.rookery.partitioning.Documents.Cite;
import dev.rookery.partitioning.Documents.Edit;
import dev.rookery.scheduling.SchedulerKind;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Partition 0 cites partition 1's documents, and the proxies count what that takes. */
@ParameterizedClass
@EnumSource(names = {"CONSERVATIVE", "SPECULATIVE"})
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CachingTest {
    private static final int CACHED_OBJECTS = 2;

    @Parameter
    Caching.Mode mode;

    private final Gate gate = new Gate();
    private final Queue<String> runs = new ConcurrentLinkedQueue<>();
    private ProxiedCluster cluster;
    private Client client;

    @BeforeParameterizedClassInvocation
    void start() {
        runs.clear();
        cluster = ProxiedCluster.start(
                2,
                node -> new Documents(gate, runs::add),
                // Under auto, a handler that waits at the gate might hold up its replica's loop.
                settings -> settings.scheduler(SchedulerKind.LATE)
                        .caching(new Caching(mode, CACHED_OBJECTS, 2 * Documents.BYTES)));
        client = cluster.directClient().connect();
    }

    @AfterEach
    void openGate() {
        gate.open();
    }

    @AfterParameterizedClassInvocation
    void replicasAgreeInTheEnd() {
        try (ProxiedCluster closing = cluster) {
            client.close();
            closing.awaitAgreement();
        }
    }

    @Test
    void anObjectCrossesOnceUntilItChanges() {
        edit("1plain");
        assertCrossesWhole("1plain", 1);
        assertCrossesInFewBytes("1plain", 1, 1);

        edit("1plain");
        assertCrossesWhole("1plain", 1, 1, 2);
    }

    @Test
    void anObjectWithADiffSendsOnlyItsChanges() {
        edit("1diff");
        assertCrossesWhole("1diff", 1);

        edit("1diff");
        edit("1diff");
        assertCrossesInFewBytes("1diff", 1, 3);
    }

    @Test
    void aDiffThatDoesNotGiveTheObjectIsNotUsed() {
        edit("1wrong");
        assertCrossesWhole("1wrong", 1);

        edit("1wrong");
        assertCrossesWhole("1wrong", 1, 2);
    }

    @Test
    void whatASharedCommandWroteNeedNotCross() {
        client.call(new Edit("1shared", true));

        assertCrossesInFewBytes("1shared", 1);
    }

    @Test
    void theObjectThatWasUsedLeastRecentlyIsDropped() {
        Stream.of("1a", "1b", "1c").forEach(this::edit);
        Stream.of("1a", "1b", "1a", "1c").forEach(key -> client.call(new Cite(key)));

        assertCrossesInFewBytes("1a", 1, 1, 1);
        assertCrossesWhole("1b", 1, 1);
    }

    @Test
    void replicasThatWereRestoredOnBothSidesStillHaveTheCopy() {
        edit("1durable");
        assertCrossesWhole("1durable", 1);

        cluster.restoreEachReplica(0);
        cluster.restoreEachReplica(1);
        edit("1durable");

        assertCrossesInFewBytes("1durable", 1, 2);
    }

    @Test
    void onlySpeculationRunsOnAStaleCopyAndThatRunLeavesNoTrace() {

        edit("1stale");
        client.call(new Cite("1stale"));
        cluster.awaitAgreement();
        runs.clear();
        int arrivals = gate.shut().arrivals();
        CompletableFuture<Integer> edit = client.submit(new Edit("1stale", false));
        eventually(() -> gate.arrivals() == arrivals + 3);

        CompletableFuture<List<Integer>> cite = client.submit(new Cite("1stale"));
        if (mode == Caching.Mode.SPECULATIVE) {
            eventually(() -> runs.contains("1stale@1"));
        } else {
            // Workers take commands in order: once a later one is at the gate, they have tried the citation.
            awaitScheduledCommand(cluster.leader(0));
            CompletableFuture<Integer> later = client.submit(new Edit("0later", false));
            eventually(() -> gate.arrivals() == arrivals + 6);
            assertThat(runs).isEmpty();
            assertThat(later).isNotDone();
        }
        assertThat(cite).isNotDone();
        gate.open();

        assertThat(edit.join()).isEqualTo(2);
        assertThat(cite.join()).containsExactly(1, 2);
    }

    private void awaitScheduledCommand(String node) {
        MeterRegistry meters = new SimpleMeterRegistry();
        cluster.server(node).publishMetrics(meters);
        eventually(() ->
                meters.get("rookery.queue").tag("queue", "scheduler").gauge().value() > 0);
    }

    private void edit(String key) {
        client.call(new Edit(key, false));
    }

    private void assertCrossesWhole(String key, Integer... versions) {
        assertThat(bytesToCite(key, versions)).isGreaterThan(Documents.BYTES);
    }

    private void assertCrossesInFewBytes(String key, Integer... versions) {
        assertThat(bytesToCite(key, versions)).isLessThan(Documents.BYTES / 10);
    }

    private long bytesToCite(String key, Integer... versions) {
        // A new connection carries again what is not acknowledged. Once these are through both logs, nothing large is.
        client.call(new ListKeys("", 1));
        client.call(new ListKeys("", 1));
        long before = TcpProxy.bytes(cluster.between(1, 0));
        assertThat(client.call(new Cite(key))).containsExactly(versions);
        return TcpProxy.bytes(cluster.between(1, 0)) - before;
    }
}
