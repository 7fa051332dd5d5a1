package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Client;
import dev.rookery.Clusters;
import dev.rookery.CommandFailedException;
import dev.rookery.Execution;
import dev.rookery.LocalCluster;
import dev.rookery.NotRunException;
import dev.rookery.partitioning.Registers.Inflate;
import dev.rookery.partitioning.Registers.Raise;
import dev.rookery.partitioning.Registers.Read;
import dev.rookery.partitioning.Registers.Rotate;
import dev.rookery.partitioning.Registers.Shelve;
import dev.rookery.partitioning.Registers.Spoil;
import dev.rookery.partitioning.Registers.Stamp;
import dev.rookery.partitioning.Registers.Swap;
import dev.rookery.partitioning.Registers.Unshelve;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Commands that span healthy partitions. Each test has keys of its own. */
@ParameterizedClass
@EnumSource(Execution.class)
class MultiPartitionCommandsTest {
    private static LocalCluster cluster;
    private static Client client;

    @Parameter
    Execution execution;

    @BeforeParameterizedClassInvocation
    static void start(Execution way) {
        cluster = Clusters.of(Registers::new)
                .partitions(3)
                .configure(settings -> settings.execution(way))
                .start();
        client = Clusters.patientClient(cluster);
    }

    @AfterParameterizedClassInvocation
    static void replicasAgreeInTheEnd() {
        try (LocalCluster closing = cluster) {
            client.close();
            Clusters.awaitAgreement(closing);
        }
    }

    @Test
    void aCommandWithTheDefaultFootprintReachesAnyPartition() {
        client.call(new Swap(List.of("0r"), 10));
        client.call(new Swap(List.of("1r"), 11));
        client.call(new Swap(List.of("2r"), 12));

        assertThat(client.call(new Rotate(List.of("0r", "1r", "2r")))).containsExactly(10L, 11L, 12L);
        assertThat(atTheirOwners("0r", "1r", "2r")).containsExactly(11L, 12L, 10L);
    }

    @Test
    void everyDestinationHasTheSameTimeAndChance() {
        long stamp = client.call(new Stamp(List.of("0t", "1t", "2t")));

        assertThat(atTheirOwners("0t", "1t", "2t")).containsOnly(stamp);
    }

    @Test
    void aCommandThatThrowsIsUndoneAtEveryDestination() {
        client.call(new Swap(List.of("0u", "1u"), 5));
        client.call(new Shelve("0u", "1u", "kept"));

        assertThatThrownBy(() -> client.call(new Spoil(List.of("0u", "1u", "2u"))))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContaining("on purpose");

        assertThat(atTheirOwners("0u", "1u", "2u")).containsExactly(5L, 5L, 0L);
        assertThat(Stream.of("0u", "1u", "2u").map(key -> client.call(new Unshelve(key, key))))
                .containsExactly(List.of(), List.of(5L), List.of());
    }

    @Test
    void anObjectTooLargeToCrossFailsTheCommandAlikeEverywhere() {
        client.call(new Inflate("1huge", "", 5 << 20));

        // Whether its owner coordinates or not, and whether it is reached first or last. What a borrower has need not
        // cross.
        List<String> first = execution == Execution.BORROW ? List.of("1huge", "2h", "2i") : List.of("1huge", "2h");
        for (List<String> keys : List.of(List.of("0h", "2h", "1huge"), first)) {
            assertThatThrownBy(() -> client.call(new Raise(keys)))
                    .isInstanceOf(CommandFailedException.class)
                    .hasMessageContainingAll("\"1huge\"", "over the limit");
        }

        assertThat(atTheirOwners("0h", "1huge", "2h")).containsOnly(0L);
        client.call(new Inflate("1huge", "", 0));
    }

    @Test
    void aScanTooLargeToCrossFailsAlikeEverywhereThoughItsObjectsCanCrossSingly() {
        client.call(new Swap(List.of("0s"), 5));
        client.call(new Inflate("1s", "x", 2_200_000));
        client.call(new Inflate("1s", "y", 2_200_000));

        assertThatThrownBy(() -> client.call(new Unshelve("1s", "0s")))
                .isInstanceOf(CommandFailedException.class)
                .hasMessageContainingAll("\"1s\"", "scan", "over the limit");

        assertThat(client.call(new Shelve("0s", "1s", "y"))).containsExactly(0L, 5L);
        assertThat(client.call(new Unshelve("1s", "1s"))).containsExactly(0L, 5L);
    }

    @Test
    void objectsThatDoNotFitInOneMessageStillCross() {
        client.call(new Inflate("1x", "", 2_200_000));
        client.call(new Inflate("1y", "", 2_200_000));

        client.call(new Raise(List.of("0x", "1x", "1y")));

        assertThat(atTheirOwners("0x", "1x", "1y")).containsOnly(1L);
    }

    @Test
    void aClientWithTheWrongOracleIsRerouted() {
        try (Client lost = cluster.clientBuilder()
                .oracle(key -> 0)
                .timeout(Clusters.PATIENCE)
                .connect()) {
            assertThat(lost.call(new Raise(List.of("2w")))).containsExactly(0L);
            assertThat(lost.call(new Raise(List.of("1w", "2w")))).containsExactly(0L, 1L);
        }
        assertThat(atTheirOwners("1w", "2w")).containsExactly(1L, 2L);
    }

    @Test
    void aKeyThatTheOracleCannotPlaceIsRefused() {
        try (Client trusting = cluster.clientBuilder()
                .oracle(key -> 0)
                .timeout(Clusters.PATIENCE)
                .connect()) {
            assertThatThrownBy(() -> trusting.call(new Raise(List.of("0o", "nowhere"))))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContaining("oracle");
        }
        assertThatThrownBy(() -> client.call(new Rotate(List.of("0o", "1o", "nowhere"))))
                .isInstanceOf(CommandFailedException.class);
        assertThat(atTheirOwners("0o", "1o")).containsOnly(0L);
    }

    @Test
    void pipelinedCommandsFromEveryCoordinatorEachRunOnce() {
        List<List<String>> pairs = List.of(List.of("0p", "1p"), List.of("1p", "2p"), List.of("0p", "2p"));

        IntStream.range(0, 3000)
                .mapToObj(i -> client.submit(new Raise(pairs.get(i % 3))))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(atTheirOwners("0p", "1p", "2p")).containsOnly(2000L);
    }

    private static List<Long> atTheirOwners(String... keys) {
        return Stream.of(keys)
                .map(key -> client.call(new Read(List.of(key))).get(0))
                .toList();
    }
}
