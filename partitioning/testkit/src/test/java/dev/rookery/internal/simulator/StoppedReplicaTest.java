package dev.rookery.internal.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.PlacementKind;
import dev.rookery.internal.dispatch.AbortTable.RanAbortedError;
import dev.rookery.internal.execution.ReplicaFatalError;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the simulated operator makes of a replica that stops itself, and whose version the cluster may refuse. */
class StoppedReplicaTest {
    private final Scenario scenario =
            Scenario.draw(1, 1, 3, 0, config -> config.engine("raft").placement(PlacementKind.STATIC));
    private final ServiceVersion newer = version(2, 1);
    private final SimulationContext context =
            SimulationContext.of(scenario, new ReleasePlan(List.of(newer), List.of(), newer.oracle, true));
    private final SimulatedLog log = new SimulatedLog(context, 0);
    private final List<ServiceVersion> refused = new ArrayList<>();

    @BeforeEach
    void goBackOnOneNode() {
        log.onRefusal(version -> {
            refused.add(version);
            return newer;
        });
        log.install(log.members.get(1), version(1, 0));
        log.crash(log.members.get(1), 1);
        context.events().passMicros(1_000_000);
    }

    @Test
    void aStopOverTheDataIsARefusalOfTheVersion() {
        stop(new ReplicaFatalError("It cannot read what the partition stores.", null));

        assertThat(refused).hasSize(1);
    }

    @Test
    void aStopAfterAnAbortedCommandIsNoRefusal() {
        log.members.get(1).checker.inDoubt = true;

        stop(new RanAbortedError(1));

        assertThat(refused).isEmpty();
    }

    @Test
    void suchAStopFailsTheRunIfTheReplicaHadNoCause() {
        assertThatThrownBy(() -> stop(new RanAbortedError(1))).isInstanceOf(RanAbortedError.class);
    }

    private void stop(ReplicaFatalError error) {
        log.members.get(1).process.execute(() -> {
            throw error;
        });
        context.events().passMicros(1000);
    }

    private ServiceVersion version(int number, int level) {
        return new ServiceVersion(
                number, level, AllFeaturesService::new, new AllFeaturesWorkload(1), scenario.config());
    }
}
