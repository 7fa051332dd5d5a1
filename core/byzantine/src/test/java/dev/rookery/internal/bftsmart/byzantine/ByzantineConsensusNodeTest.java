package dev.rookery.internal.bftsmart.byzantine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.bftsmart.byzantine.ByzantineMessage.Kind;
import dev.rookery.internal.bftsmart.byzantine.SimulatedByzantineGroup.Seat;
import dev.rookery.internal.consensus.EngineListener;
import dev.rookery.internal.testsupport.Seeds;
import java.util.Collections;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("ReferenceEquality") // Seats are told apart by identity.
class ByzantineConsensusNodeTest {
    /** Room for three decisions. */
    private static final long SHORT_LOG_BYTES = 400;

    static Stream<Arguments> runs() {
        return Seeds.fixed(1, 12).mapToObj(seed -> Arguments.of(seed, seed % 8 == 0 ? 7 : 4));
    }

    @ParameterizedTest(name = "seed {0}, {1} replicas")
    @MethodSource("runs")
    void honestReplicasAgreeOnValidEntriesWhateverLiarsDoAndGoOnWithoutThem(long seed, int size) {
        SimulatedByzantineGroup group =
                new SimulatedByzantineGroup(seed, size, seed % 3 == 0 ? SHORT_LOG_BYTES : Long.MAX_VALUE);
        Random random = new Random(~seed);
        group.rewire(0);
        group.run(3);
        group.lying = true;
        for (int phase = 0; phase < 30; phase++) {
            group.loss = random.nextInt(3) * 0.1;
            if (seed % 2 == 0 && random.nextInt(6) == 0) {
                group.restartOne();
            }
            group.rewire(random.nextInt(3) * 0.1);
            group.run(1 + random.nextInt(8));
        }
        group.lying = false;
        group.loss = 0;
        group.rewire(0);
        // One that has restarted is a further fault, so it needs the liars to let it back in.
        for (int tries = 0; !group.honest().stream().allMatch(seat -> seat.member); tries++) {
            assertThat(tries).as("tries until all vote").isLessThan(100);
            group.rewire(0);
            group.run(10);
        }
        group.liarsAreSilent = true;
        long goal = Collections.max(group.decisions.keySet()) + 5;
        for (int ticks = 0; group.honest().stream().anyMatch(seat -> seat.position < goal); ticks++) {
            assertThat(ticks).as("ticks until all have come further").isLessThan(1000);
            group.run(1);
        }
    }

    @Test
    void aReplicaThatNeedsASnapshotBringsPeersThatStandOneApartTogether() {
        SimulatedByzantineGroup group = new SimulatedByzantineGroup(1, 4, SHORT_LOG_BYTES);
        group.rewire(0);
        group.run(3);
        Seat ahead = group.honest().get(0);
        Seat second = group.honest().get(1);
        Seat lagging = group.honest().get(2);
        group.filter = (from, to, kind) -> from == lagging || to == lagging;
        group.run(30);
        group.filter = (from, to, kind) -> from == lagging
                || to == lagging
                || (to == second && from != ahead && (kind == Kind.COMMIT || kind == Kind.DECIDED));
        group.run(10);
        assertThat(ahead.position).isEqualTo(second.position + 1);

        long stuck = ahead.position;
        group.filter = (from, to, kind) -> false;
        group.liarsAreSilent = true;
        group.run(60);
        assertThat(group.honest()).allMatch(seat -> seat.position > stuck);
        assertThat(group.snapshots).isPositive();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReplicaThatRestartsTakesASnapshotAndVotesAgain(boolean aPeerWantsAnotherLeader) {
        SimulatedByzantineGroup group = new SimulatedByzantineGroup(1, 4, Long.MAX_VALUE);
        group.rewire(0);
        group.run(40);
        int before = group.snapshots;
        group.restartOne();
        group.rewire(0);
        if (aPeerWantsAnotherLeader) {
            group.honest().stream()
                    .filter(seat -> seat.member)
                    .findFirst()
                    .orElseThrow()
                    .node
                    .suspect();
        }
        assertThat(group.honest()).anyMatch(seat -> !seat.member);
        group.run(30);
        assertThat(group.snapshots).isGreaterThan(before);
        assertThat(group.honest()).allMatch(seat -> seat.member && seat.node.leader() != EngineListener.NO_LEADER);
    }
}
