package dev.rookery.internal.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.release.Ledger.Deposit;
import org.junit.jupiter.api.Test;

/** A rolling restart stops the next node when the last one is ready. */
class RolloutStatusTest {
    private final RollingCluster cluster = new RollingCluster(() -> new Ledger(0));

    @Test
    void aStandbyNamesBothBuildsAndIsReadyOnceItHasCaughtUp() {
        cluster.call(new Deposit("a", 10));
        cluster.restart(1, new Ledger(1));
        cluster.pass(RollingCluster.TIMEOUT_MILLIS);

        assertThat(status(1).ready()).isTrue();
        assertThat(status(1).builds().isStandby()).isTrue();
        assertThat(status(1).builds().active()).isEqualTo(status(0).builds().own());
        assertThat(status(0).builds().isStandby()).isFalse();
    }

    @Test
    void aStandbyIsNotReadyWhileTheLogHasNoEffectsForIt() {
        cluster.lose(record -> record instanceof LogRecord.LogEffects);
        cluster.restart(1, new Ledger(1));
        cluster.pass(RollingCluster.TIMEOUT_MILLIS / 2);

        assertThat(status(1).ready()).isFalse();
    }

    @Test
    void theStandbyThatCompletesAMajorityIsReadyOnlyAfterTheSwitch() {
        cluster.restart(1, new Ledger(1));
        cluster.transferLeadership(false);
        cluster.restart(2, new Ledger(1));
        cluster.pass(RollingCluster.TIMEOUT_MILLIS * 3 / 2);
        assertThat(status(2).ready()).isFalse();

        cluster.transferLeadership(true);
        cluster.pass(2 * RollingCluster.TIMEOUT_MILLIS);

        assertThat(status(2).ready()).isTrue();
        assertThat(status(2).builds().isStandby()).isFalse();
        assertThat(status(0).ready()).isTrue();
        assertThat(status(0).builds().isStandby()).isTrue();
    }

    private ReplicaStatus status(int replica) {
        return cluster.replica(replica).status();
    }
}
