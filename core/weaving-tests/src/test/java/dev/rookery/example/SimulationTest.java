package dev.rookery.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.BrokenRuleException;
import dev.rookery.Command;
import dev.rookery.example.Boxes.Act;
import dev.rookery.example.Boxes.Reach;
import dev.rookery.testkit.Simulation;
import dev.rookery.testkit.Workload;
import java.util.EnumSet;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final int SEEDS = Integer.getInteger("rookery.seeds", 8);
    /** Leaves out the action that starts a thread, and the action after which others would fail in a cast. */
    private static final List<Act> ACTS =
            List.copyOf(EnumSet.complementOf(EnumSet.of(Act.USE_ON_OTHER_THREAD, Act.STORE_TALLY)));

    @Test
    void aRingBehavesAsOnOneMachineUnderFaults() {
        run(Simulation.of(Ring::new, Workload.of(SimulationTest::ringCommand)).withCommands(40));
    }

    @Test
    void everyUseAndMisuseOfAReferenceEndsAlikeOnAllReplicas() {
        run(Simulation.of(
                Boxes::new,
                Workload.of(SimulationTest::boxCommand)
                        .expecting(BrokenRuleException.class)
                        .expecting(NullPointerException.class)));
    }

    private static void run(Simulation simulation) {
        List<Simulation.Report> reports =
                LongStream.rangeClosed(1, SEEDS).mapToObj(simulation::run).toList();

        assertThat(reports).anyMatch(run -> run.results() > 0 && run.crossPartition() > 0 && run.restores() > 0);
    }

    private static Command<?> ringCommand(RandomGenerator random) {
        return switch (random.nextInt(3)) {
            case 0 -> new Ring.Add(List.of(random.nextInt(8), random.nextInt(8)));
            case 1 -> new Ring.Remove(random.nextInt(8));
            default -> new Ring.Walk();
        };
    }

    private static Command<?> boxCommand(RandomGenerator random) {
        String id = "box" + random.nextInt(2);
        return random.nextInt(5) == 0
                ? new Boxes.Try(Act.SET_UP, Reach.WRITE_BOTH, id)
                : new Boxes.Try(
                        ACTS.get(random.nextInt(ACTS.size())),
                        List.of(Reach.values()).get(random.nextInt(4)),
                        id);
    }
}
