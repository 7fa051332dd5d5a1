package dev.rookery.internal.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codehash.BuildId;
import dev.rookery.internal.log.LogRecord;
import dev.rookery.internal.release.Ledger.Deposit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Releases that change what the service's constructor is given, and services with a value that differs by node. */
class SettingsReleaseTest {
    static final class Configured extends Ledger {
        final String node;
        final int fee;
        private final int version;

        Configured(int version, int fee, String node) {
            super(fee);
            this.version = version;
            this.fee = fee;
            this.node = node;
        }

        @Override
        protected int serviceVersion() {
            return version;
        }
    }

    @Test
    void anotherFeeIsReleasedLikeOtherCode() {
        RollingCluster cluster = new RollingCluster(() -> new Configured(1, 0, ""));

        restart(cluster, 1, new Configured(1, 1, ""));
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(10L);
        assertThat(cluster.replica(1).status().builds().isStandby()).isTrue();
        restart(cluster, 2, new Configured(1, 1, ""));
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(19L);

        assertThat(cluster.objects(0)).isEqualTo(cluster.objects(1)).isEqualTo(cluster.objects(2));
        assertThat(IntStream.range(0, 3))
                .allMatch(node -> cluster.replica(node).status().ready());
    }

    @Test
    void twoNodesWithDifferentNewFeesStayStandbys() {
        RollingCluster cluster = new RollingCluster(() -> new Configured(1, 0, ""));

        restart(cluster, 1, new Configured(1, 1, ""));
        restart(cluster, 2, new Configured(1, 2, ""));

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(10L);
        assertThat(BuildId.allowsAnySettings(cluster.activeBuild().id())).isFalse();
    }

    @Test
    void newCodeWithTwoFeesKeepsItsFeeInTheBuild() {
        RollingCluster cluster = new RollingCluster(() -> new Configured(1, 0, ""));

        restart(cluster, 1, new Configured(2, 1, ""));
        restart(cluster, 2, new Configured(2, 2, ""));

        assertThat(cluster.call(new Deposit("a", 10))).isIn(9L, 8L);
        assertThat(IntStream.range(0, 3).filter(cluster::isActive)).hasSize(1);
    }

    @Test
    void aReleaseThatAddsANameToEachNodeEndsWithAnySettings() {
        RollingCluster cluster = new RollingCluster(() -> new Configured(1, 0, ""));

        IntStream.range(0, 3).forEach(node -> restart(cluster, node, new Configured(2, 1, "node " + node)));
        cluster.pass(6 * RollingCluster.TIMEOUT_MILLIS);

        assertThat(BuildId.allowsAnySettings(cluster.activeBuild().id())).isTrue();
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(9L);
    }

    @Test
    void nodesThatEachHoldTheirOwnNameAreNoStandbysAndReplaceEachOther() {
        RollingCluster cluster = withNames();
        cluster.call(new Deposit("a", 10));
        assertThat(cluster.activeBuild().logsEffects()).isFalse();

        cluster.drop(record -> record instanceof LogRecord.Digests);
        cluster.call(new Deposit("a", 10));
        cluster.crash(cluster.leader());

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(30L);
    }

    @Test
    void nodesThatEachHoldTheirOwnNameSwitchToNewCodeWithAMajority() {
        RollingCluster cluster = withNames();

        restart(cluster, 1, new Configured(2, 1, "b"));
        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(10L);
        restart(cluster, 2, new Configured(2, 1, "c"));

        assertThat(cluster.call(new Deposit("a", 10))).isEqualTo(19L);
        assertThat(BuildId.allowsAnySettings(cluster.activeBuild().id())).isTrue();
    }

    @Test
    void settingsCountAgainOnceAMajorityHasTheSame() {
        RollingCluster cluster = withNames();

        IntStream.range(0, 3).forEach(node -> restart(cluster, node, new Configured(1, 0, "")));

        assertThat(IntStream.range(0, 3)).allMatch(cluster::isActive);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void settingsThatAMajorityHasSharedStillCountUnderANewLeader(boolean sharedFromTheStart) {
        AtomicInteger nodes = new AtomicInteger();
        RollingCluster cluster = new RollingCluster(
                () -> new Configured(1, sharedFromTheStart || nodes.getAndIncrement() == 0 ? 0 : 5, ""));
        cluster.pass(2 * RollingCluster.TIMEOUT_MILLIS);
        restart(cluster, 1, new Configured(1, 1, ""));
        restart(cluster, 2, new Configured(1, 2, ""));
        restart(cluster, 0, new Configured(1, 0, ""));
        cluster.pass(6 * RollingCluster.TIMEOUT_MILLIS);

        assertThat(BuildId.allowsAnySettings(cluster.activeBuild().id())).isFalse();
        assertThat(IntStream.range(0, 3).filter(node -> !cluster.isActive(node)))
                .hasSize(2)
                .allSatisfy(node -> assertThat(cluster.replica(node).status().problem())
                        .contains("only the settings differ: SettingsReleaseTest$Configured.fee.", "No majority"));

        IntStream.range(1, 3).forEach(node -> restart(cluster, node, new Configured(1, 0, "")));
        assertThat(IntStream.range(0, 3))
                .allMatch(node -> cluster.replica(node).status().problem().isEmpty());
    }

    @Test
    void aMajorityThatFormsAfterTheActivationIsLoggedAndSaved() {
        RollingCluster cluster = new RollingCluster(() -> new Configured(1, 0, ""));
        cluster.crash(2);
        restart(cluster, 1, new Configured(2, 0, ""));
        cluster.crash(0);
        cluster.pass(6 * RollingCluster.TIMEOUT_MILLIS);
        assertThat(cluster.isActive(1)).isTrue();
        assertThat(cluster.activeBuild().hasSharedSettings()).isFalse();

        restart(cluster, 2, new Configured(2, 0, ""));
        Encoder out = new Encoder();
        cluster.activeBuild().save(out);
        ActiveBuild loaded = new ActiveBuild();
        loaded.load(new Decoder(out.done()));

        assertThat(loaded.hasSharedSettings()).isTrue();
        assertThat(loaded.settings())
                .isEqualTo(cluster.replica(1).state().executor().settings());
    }

    @Test
    void aReplicaThatCannotConfirmItsLogNamesTheSettingAndTheCure() {
        RollingCluster cluster = new RollingCluster(() -> new Configured(1, 0, "first start"));
        cluster.lose(LogRecord.Digests.class::isInstance);
        cluster.call(new Deposit("a", 10));
        IntStream.range(0, 3).forEach(cluster::crash);
        cluster.lose(record -> false);
        cluster.pass(10);
        IntStream.range(0, 3).forEach(node -> cluster.start(node, new Configured(1, 0, "second start")));
        cluster.pass(4 * RollingCluster.TIMEOUT_MILLIS);

        assertThat(cluster.replica(1).status().problem())
                .contains("only the settings differ: SettingsReleaseTest$Configured.node.", "transient")
                .doesNotContain("second start");
    }

    private static RollingCluster withNames() {
        AtomicInteger nodes = new AtomicInteger();
        RollingCluster cluster = new RollingCluster(() -> new Configured(1, 0, "node " + nodes.incrementAndGet()));
        cluster.pass(2 * RollingCluster.TIMEOUT_MILLIS);
        return cluster;
    }

    private static void restart(RollingCluster cluster, int node, Ledger service) {
        cluster.restart(node, service);
        cluster.pass(2 * RollingCluster.TIMEOUT_MILLIS);
    }
}
