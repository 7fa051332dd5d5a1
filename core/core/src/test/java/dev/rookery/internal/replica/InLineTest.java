package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Command;
import dev.rookery.Counters;
import dev.rookery.scheduling.Task;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** What a replica must do for a scheduler that runs commands on the loop. */
class InLineTest {
    record Remind() implements Command<Void> {}

    private static final class Reminding extends Counters {
        Reminding() {
            onVoid(Remind.class, remind -> setTimer("n", "soon", Instant.EPOCH, new Add("n", 1)));
        }
    }

    @Test
    void aReplicaThatCatchesUpKeepsNoMoreOutcomesThanItsCapacity() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Counters());
        trio.holdBack(2);
        for (int i = 0; i < 3 * ThreeReplicas.CAPACITY; i++) {
            trio.call(new Counters.Add("n", 1));
        }

        assertThat(trio.catchUp()).isLessThanOrEqualTo(ThreeReplicas.CAPACITY);
        assertThat(trio.tasks()).hasSize(3 * 3 * ThreeReplicas.CAPACITY);
    }

    @Test
    void aTimerHasNoKindSinceItMayRunAnyCommand() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Reminding());
        trio.call(new Remind());
        trio.pass(1);

        assertThat(trio.tasks()).map(Task::kind).containsOnly("Remind", null);
    }
}
