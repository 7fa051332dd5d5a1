package dev.rookery.internal.divergence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Command;
import dev.rookery.Counters;
import dev.rookery.internal.environment.DivergedException;
import dev.rookery.internal.execution.LocalView;
import dev.rookery.internal.replica.ThreeReplicas;
import org.junit.jupiter.api.Test;

class DivergenceDetectorTest {
    /** Returns the replica's quirk, and stores nothing. */
    record Tell() implements Command<Integer> {}

    /** Stores the replica's quirk. */
    record Keep() implements Command<Void> {}

    private static final class Quirky extends Counters {
        private final int version;

        Quirky(int quirk, int version) {
            this.version = version;
            on(Tell.class, tell -> quirk);
            onVoid(Keep.class, keep -> write(Counter.class, "kept").value = quirk);
        }

        @Override
        protected int serviceVersion() {
            return version;
        }
    }

    @Test
    void aDoubtEndsSoonIfTheObjectsAgreeThoughNoCommandFollows() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Quirky(replica, 0));
        // Once they are known to be this large, the objects are compared only every 50 leader timeouts.
        trio.call(new Counters.Fill("large", "", 1_000_000));
        trio.pass(7);

        trio.call(new Tell());
        trio.pass(1);
        assertThat(trio.problems()).allMatch(problem -> problem.contains("no majority agrees"));

        trio.pass(7);
        assertThat(trio.problems()).containsOnly("");
    }

    @Test
    void aDoubtOutlastsCommandsThatAgreeWhileTheObjectsDiffer() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Quirky(replica, 0));
        trio.call(new Keep());

        for (int timeouts = 0; timeouts < 10; timeouts++) {
            trio.pass(1);
            assertThat(trio.problems()).allMatch(problem -> problem.contains("no majority agrees"));
            trio.call(new Counters.Add("n", 1));
        }
    }

    @Test
    void aReplicaWhoseObjectsDifferWaitsForSlowPeersToOutvoteIt() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Quirky(0, 0));
        trio.slowDown(1, 20);
        trio.slowDown(2, 20);
        trio.call(new Keep());

        LocalView altered = new LocalView(trio.replica(0).state().store());
        altered.set("kept", "", null);
        altered.commit();

        // The commands go on, so a comparison that is given up cannot be made again.
        assertThatThrownBy(() -> {
                    for (int timeouts = 0; timeouts < 100; timeouts++) {
                        trio.call(new Counters.Add("n", 1));
                        trio.pass(1);
                    }
                })
                .isInstanceOf(DivergedException.class)
                .hasMessageContaining("p0r0 has diverged: p0r1 and p0r2 agree with each other on the objects");
    }

    @Test
    void theFirstReplicaOfAReleaseThatChangesAResultStops() {
        ThreeReplicas trio = new ThreeReplicas(replica -> replica == 2 ? new Quirky(1, 0) : new Quirky(0, 0));

        trio.call(new Tell());

        assertThatThrownBy(() -> trio.pass(10))
                .isInstanceOf(DivergedException.class)
                .hasMessageStartingWith("p0r2");
    }

    @Test
    void aReleaseThatRaisesTheServiceVersionMayChangeAResult() {
        ThreeReplicas trio = new ThreeReplicas(replica -> replica == 2 ? new Quirky(1, 1) : new Quirky(0, 0));

        trio.call(new Tell());
        trio.pass(10);

        assertThat(trio.problems()).containsOnly("");
    }
}
