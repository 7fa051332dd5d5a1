package dev.rookery.internal.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.PlacementKind;
import dev.rookery.internal.bytes.ByteSlice;
import java.io.UncheckedIOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The isolation that hides a wrong result must not keep a replica from getting a good state. */
class IsolatedReplicaTest {
    private static final long SECOND_MICROS = 1_000_000;

    @ParameterizedTest
    @ValueSource(strings = {"raft", "bft-smart"})
    void itInstallsAPeersSnapshotButSavesNoneOfItsOwn(String engine) {
        Scenario scenario =
                Scenario.draw(1, 1, 2, 0, config -> config.engine(engine).placement(PlacementKind.STATIC));
        SimulationContext context = SimulationContext.of(
                scenario, ReleasePlan.of(scenario, AllFeaturesService::new, new AllFeaturesWorkload(1)));
        SimulatedReplica follower = new SimulatedLog(context, 0).members.get(1);
        context.events().passMicros(SECOND_MICROS);

        follower.isolate(true);
        follower.restore();
        context.events().passMicros(SECOND_MICROS);

        assertThat(follower.isUpAndRestored()).isTrue();
        assertThatThrownBy(() -> follower.disk.newSpool().append(ByteSlice.EMPTY))
                .isInstanceOf(UncheckedIOException.class);
    }
}
