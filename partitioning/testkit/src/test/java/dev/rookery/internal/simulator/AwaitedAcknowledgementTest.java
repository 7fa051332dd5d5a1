package dev.rookery.internal.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.PartitioningOracle;
import dev.rookery.StateMachine;
import dev.rookery.scheduling.Footprint;
import dev.rookery.testkit.Workload;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Commands with small shares, whose results fill the byte budget until the shares are acknowledged. */
class AwaitedAcknowledgementTest {
    /** Gives a budget of 256 KiB, which eight results fill. */
    private static final int CAPACITY = 256;

    private static final int RESULT_BYTES = 32 << 10;
    private static final int SHARE_BYTES = 100;
    private static final int USERS = 16;
    private static final int COMMANDS = 64;
    private static final Duration LEADER_TIMEOUT = Duration.ofSeconds(8);

    static final class Note extends PRObject {
        String text = "";
    }

    record Copy(String from, String to, int resultBytes) implements Command<String> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from, to);
        }
    }

    static final class Notes extends StateMachine {
        Notes() {
            stores(Note.class);
            on(Copy.class, copy -> {
                write(Note.class, copy.from()).text = "n".repeat(SHARE_BYTES);
                write(Note.class, copy.to()).text = "n".repeat(SHARE_BYTES);
                return "r".repeat(copy.resultBytes());
            });
        }

        @Override
        public PartitioningOracle oracle() {
            return key -> key.charAt(0) - 'a';
        }
    }

    /** An acknowledgement that nothing waits for is logged after an eighth of the leader timeout, or later. */
    @Test
    void commandsThatWaitForTheBudgetDoNotWaitForADelayedAcknowledgement() {
        ClusterConfig config = ClusterConfig.builder()
                .engine("bft-smart")
                .leaderTimeout(LEADER_TIMEOUT)
                .workers(1)
                .nodes(Scenario.nodes(2, 1))
                .build();
        Scenario scenario =
                new Scenario(1, config, new Scenario.Pace(50, 100, 5, 1 << 20), CAPACITY, 1, USERS, COMMANDS, 0);

        assertThat(SimulationRun.run(scenario, Notes::new, new Users()).duration())
                .isLessThan(LEADER_TIMEOUT.dividedBy(8));
    }

    private record Users() implements Workload {
        @Override
        public List<Command<?>> setUp() {
            return List.of(new Copy("a", "b", 0));
        }

        @Override
        public int users() {
            return USERS;
        }

        @Override
        public User user(int index, long seed) {
            return () -> new Copy("a" + index, "b" + index, RESULT_BYTES);
        }
    }
}
