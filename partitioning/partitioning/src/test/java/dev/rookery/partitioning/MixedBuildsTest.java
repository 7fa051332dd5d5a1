package dev.rookery.partitioning;

import static dev.rookery.Clusters.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Client;
import dev.rookery.DurableCluster;
import dev.rookery.ListKeys;
import dev.rookery.NotRunException;
import dev.rookery.StateMachine;
import dev.rookery.StepFailedException;
import dev.rookery.partitioning.TwoReleases.Add;
import dev.rookery.partitioning.TwoReleases.AddEach;
import dev.rookery.partitioning.TwoReleases.AddLater;
import dev.rookery.partitioning.TwoReleases.Award;
import dev.rookery.partitioning.TwoReleases.AwardLater;
import dev.rookery.partitioning.TwoReleases.Bury;
import dev.rookery.partitioning.TwoReleases.CountPartitions;
import dev.rookery.partitioning.TwoReleases.OldPay;
import dev.rookery.partitioning.TwoReleases.Show;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Partition 0 has the first of {@link TwoReleases} and partition 1 the second, until the last test. The partition of a
 * command's lowest key coordinates it.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MixedBuildsTest {
    private TwoReleases.Second second;
    private boolean isReleased;
    private DurableCluster cluster;
    private Client client;

    @BeforeAll
    void start(@TempDir Path data) {
        second = new TwoReleases.Second();
        cluster = DurableCluster.start(data, 2, 1, this::serviceOf);
        client = cluster.client().connect();
    }

    @AfterAll
    void stop() {
        client.close();
        cluster.close();
    }

    @Test
    void theBuildThatReadsBothSchemasRunsTheWholeCommandWhicheverPartitionCoordinates() {
        client.call(new Add(List.of("0a")));
        Queue<String> events = new ConcurrentLinkedQueue<>();
        try (Client subscriber = cluster.client().connect()) {
            subscriber.subscribe("0a", String.class, events::add);

            assertThat(client.call(new Add(List.of("0a", "0b", "1a")))).isEqualTo(301);
            assertThat(client.call(new Add(List.of("1a", "2a")))).isEqualTo(300);

            assertThat(List.of(show("0a"), show("1a"), show("2a"))).containsExactly("101", "200 new", "100");
            eventually(() -> List.copyOf(events).equals(List.of("added to 0a")));
        }
    }

    @Test
    void anIndependentCommandHasOneBehaviourAndOnlyItsFailedStepsAreUndone() {
        assertThat(client.call(new AddEach(List.of("0c", "0d", "1c")))).containsExactly(100L, 100L, 100L);
        assertThatThrownBy(() -> client.call(new AddEach(List.of("0bad", "0c", "0d", "1bad", "1c"))))
                .isInstanceOf(StepFailedException.class)
                .hasMessageContaining("The key is bad.");

        assertThat(List.of("0bad", "0c", "0d", "1bad", "1c"))
                .map(key -> client.call(new Show(key, "row")))
                .containsExactly("none", "200", "200", "none", "200 new");
    }

    @Test
    void theStepsOfSmallKeysRunOnce() {
        List<String> keys =
                IntStream.range(0, 100).mapToObj(i -> i % 2 + "step" + i).toList();
        client.call(new AddEach(keys));

        assertThat(client.call(new AddEach(keys))).containsOnly(200L);
        assertThat(keys).map(second.runs::get).containsOnly(2);
    }

    @Test
    void aCommandThatOnlyTheBorrowersBuildRejectsIsRefused() {
        assertThatThrownBy(() -> client.call(new OldPay("0p", "1bad")))
                .isInstanceOf(NotRunException.class)
                .hasMessageContaining("The payee is bad.");

        assertThat(client.call(new OldPay("0p", "1p"))).isEqualTo(200);
    }

    @Test
    void aCommandWaitsWhileItReadsAnObjectOfAClassThatTheBorrowerHasRemoved() {
        client.call(new Bury("0relic", true));
        CompletableFuture<Long> added = client.submit(new Add(List.of("0relic", "1relic")));
        eventually(() -> second.runs.getOrDefault("0relic", 0) >= 2);
        assertThat(added).isNotDone();

        client.call(new Bury("0relic", false));

        assertThat(added.join()).isEqualTo(200);
    }

    @Test
    void aTimerOfTheOlderPartitionFiresOnceAtTheNewerOne() {
        client.call(new AddLater("0e", new Add(List.of("0e", "1e"))));

        eventually(() -> show("0e").equals("100"));
        assertThat(client.call(new Add(List.of("0e", "1e")))).isEqualTo(400);
    }

    @Test
    void aKeyThatIsPlacedEverywhereIsWrittenAlikeEverywhere() {
        client.call(new Add(List.of("*")));

        assertThat(client.call(new Add(List.of("*", "0f")))).isEqualTo(300);
        assertThat(show("*")).startsWith("200");
    }

    @Test
    void aCommandThatTheOlderPartitionLacksRunsIfItsWritesThereFit() {
        client.call(new Award(List.of("2g", "3g", "1g")));

        assertThat(show("2g")).isEqualTo("100");
        assertThat(client.call(new ListKeys("2g", 1))).containsExactly("2g");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void whatTheOlderPartitionCannotStoreOrRunWaitsForItsReleaseAndThenRunsOnce() {
        client.call(new Add(List.of("0kept", "1kept")));
        client.call(new Add(List.of("0kept")));

        List<CompletableFuture<?>> waiting = List.of(
                client.submit(new Award(List.of("1x", "2x"))),
                client.submit(new AwardLater(List.of("1x", "2z"))),
                client.submit(new CountPartitions()));
        eventually(() -> second.runs.getOrDefault("2x", 0) >= 3);
        assertThat(waiting).noneMatch(CompletableFuture::isDone);
        assertThat(List.of(show("1x"), show("2x"))).containsOnly("none");

        isReleased = true;
        cluster.stopCleanly("p0r0");
        cluster.start("p0r0");

        waiting.forEach(CompletableFuture::join);
        eventually(() -> show("2z").equals("100 new"));
        assertThat(List.of(show("1x"), show("2x"))).containsOnly("100 new");
        assertThat(show("0kept"))
                .as("a new field that the older build has rewritten")
                .isEqualTo("101 new");
    }

    private StateMachine serviceOf(String node) {
        if (node.equals("p1r0")) {
            return second;
        }
        return isReleased ? new TwoReleases.Second() : new TwoReleases.First();
    }

    private String show(String key) {
        return client.call(new Show(key, ""));
    }
}
