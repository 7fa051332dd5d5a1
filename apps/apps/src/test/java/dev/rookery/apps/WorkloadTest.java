package dev.rookery.apps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rookery.Client;
import dev.rookery.ClusterStatus;
import dev.rookery.Command;
import dev.rookery.LocalCluster;
import dev.rookery.RookeryException;
import dev.rookery.apps.coin.Ledger;
import dev.rookery.scheduling.SchedulerKind;
import dev.rookery.testkit.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkloadTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @ParameterizedTest
    @EnumSource
    void anAppKeepsItsInvariantUnderLoadAndARestartedReplicaCatchesUp(App app) {
        Workload workload = app.workload(2);
        try (LocalCluster cluster = LocalCluster.of(app::newService)
                        .partitions(2)
                        .configure(settings -> settings.scheduler(SchedulerKind.HYBRID))
                        .start();
                Client client = cluster.client()) {
            workload.setUp().forEach(client::call);
            try (Load load = Load.start(workload, client, 7)) {
                await().atMost(PATIENCE).until(() -> load.commands() >= 3L * workload.users() || !load.running());
                workload.check(client::call);
            }
            cluster.restart(cluster.leader(1).equals("p1r2") ? "p1r1" : "p1r2");
            workload.check(client::call);
            await().atMost(PATIENCE).until(cluster::status, ClusterStatus::replicasAgree);
        }
    }

    @Test
    void aLoadEndsWithTheReasonWhenACommandFails() {
        try (LocalCluster cluster = LocalCluster.of(Ledger::new).replicas(1).start();
                Client client = cluster.client()) {
            Load load = Load.start(App.KV.workload(1), client, 7);
            await().atMost(PATIENCE).until(() -> !load.running());
            assertThatThrownBy(load::close)
                    .isInstanceOf(IllegalStateException.class)
                    .hasCauseInstanceOf(RookeryException.class);
            assertThat(load.commands()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"LIST", "KV", "AUTHKV", "TPCC", "CHIRPER", "EXCHANGE"})
    void theSeedAndTheUserDecideTheCommands(App app) {
        Workload workload = app.workload(2);
        assertThat(first(workload.user(0, 1)))
                .isEqualTo(first(app.workload(2).user(0, 1)))
                .isNotEqualTo(first(workload.user(0, 2)))
                .isNotEqualTo(first(workload.user(1, 1)));
    }

    @Test
    void aMixGivesTheSharesThatItNames() {
        Mix mix = new Mix(4, 10, 20, 50);
        RandomGenerator random = new SplittableRandom(1);
        List<List<Integer>> draws =
                Stream.generate(() -> mix.nextShards(random)).limit(10_000).toList();

        assertThat(draws.stream().filter(shards -> shards.size() == 2).count()).isBetween(1650L, 1950L);
        assertThat(draws.stream().filter(shards -> shards.size() == 4).count()).isBetween(150L, 250L);
        assertThat(draws.stream().filter(List.of(0)::equals).count()).isBetween(3800L, 4200L);
        assertThat(draws).allMatch(shards -> Set.copyOf(shards).size() == shards.size());
        assertThat(draws.stream().filter(draw -> mix.nextWrites(random)).count())
                .isBetween(900L, 1100L);
    }

    private static List<Command<?>> first(Workload.User user) {
        return Stream.<Command<?>>generate(user::next).limit(10).toList();
    }
}
