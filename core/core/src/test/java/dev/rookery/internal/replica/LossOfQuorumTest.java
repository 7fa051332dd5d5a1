package dev.rookery.internal.replica;

import static dev.rookery.internal.consensus.EngineListener.NO_LEADER;
import static dev.rookery.internal.replica.ThreeReplicas.CONFIG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Counters;
import dev.rookery.Counters.AddAtGate;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.protocol.Outcome;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LossOfQuorumTest {
    @Test
    void sessionsOutliveALossOfQuorumThatIsLongerThanTheirLifetime() {
        AtomicInteger runs = new AtomicInteger();
        ThreeReplicas trio = new ThreeReplicas(replica -> new Counters(runs::incrementAndGet));
        trio.loseReplies(true);
        List<Outcome> outcomes = trio.submit(CommandType.of(AddAtGate.class).envelope(new AddAtGate("a")));
        assertThat(runs).as("one run on each replica").hasValue(3);

        trio.changeLeader(NO_LEADER);
        trio.pass(2 * (int) CONFIG.sessionLifetime().dividedBy(CONFIG.leaderTimeout()));
        assertThat(outcomes).isEmpty();
        trio.loseReplies(false);
        trio.changeLeader(1);
        trio.pass(5);

        assertThat(outcomes).map(Outcome::kind).containsExactly(Outcome.Kind.DONE);
        assertThat(runs).hasValue(3);
    }
}
