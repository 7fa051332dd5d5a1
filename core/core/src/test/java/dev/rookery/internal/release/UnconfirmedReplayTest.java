package dev.rookery.internal.release;

import static dev.rookery.internal.release.RollingCluster.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.release.Ledger.Attach;
import dev.rookery.internal.release.Ledger.Deposit;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No replica of the active build is left to confirm what a build that takes a fee makes of its commands. */
class UnconfirmedReplayTest {
    private final RollingCluster cluster = new RollingCluster(() -> new Ledger(0));

    @Test
    void aBuildWhoseReplayMatchesTakesOver() {
        cluster.call(new Attach(10));
        cluster.pass(100);

        crashAndRelease();

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(9L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneStartOfTheEarlierBuildSavesTheAcknowledgedResult(boolean digestIsLogged) {
        depositAndRelease(digestIsLogged);
        List<Outcome> outcomes = cluster.submit(new Attach(10));
        cluster.pass(TIMEOUT_MILLIS);
        assertThat(outcomes).isEmpty();
        assertThat(cluster.replica(1).status().problem()).contains("Start a replica with the build");

        cluster.restart(2, new Ledger(0));
        cluster.pass(6 * TIMEOUT_MILLIS);

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(109L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theOperatorsWordAtAFollowerReplacesTheAcknowledgedResult(boolean digestIsLogged) {
        depositAndRelease(digestIsLogged);

        cluster.giveOperatorsWord(2);
        cluster.pass(6 * TIMEOUT_MILLIS);

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(108L);
        assertThat(cluster.logged(LogRecord.AcceptResults.class)).hasSize(1);
        assertThat(List.of(0, 1, 2))
                .allMatch(replica -> cluster.replica(replica).isConfirmed());
    }

    @Test
    void standbysDoNotWaitForAReplicaOfTheActiveBuildThatCannotBeRepaired() {
        cluster.restart(1, new Ledger(1));
        cluster.restart(2, new Ledger(2));
        cluster.lose(LogRecord.Effects.class::isInstance);
        cluster.call(new Attach(10));

        cluster.replica(0).divergence().cannotConfirm("It is damaged.");
        cluster.pass(1);
        cluster.lose(record -> false);
        cluster.giveOperatorsWord(1);
        cluster.pass(10 * TIMEOUT_MILLIS);

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(9L);
    }

    private void depositAndRelease(boolean digestIsLogged) {
        cluster.call(new Attach(10));
        cluster.pass(100);
        cluster.lose(record -> !digestIsLogged && record instanceof LogRecord.Digests);
        cluster.call(new Deposit("a", 100));
        cluster.pass(100);
        crashAndRelease();
    }

    private void crashAndRelease() {
        IntStream.range(0, 3).forEach(cluster::crash);
        cluster.lose(record -> false);
        cluster.pass(10);
        IntStream.range(0, 3).forEach(replica -> cluster.start(replica, new Ledger(1)));
        cluster.pass(4 * TIMEOUT_MILLIS);
    }
}
