package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Poison;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.log.ServingHistory;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReadGrantTest {
    private final ThreeReplicas replicas = new ThreeReplicas(replica -> new Poison(() -> {}));

    @Test
    void aFollowerThatDiedWhileItCouldServeDoesNotKeepALaterCommandFromFailing() {
        replicas.pass(1);
        ServingHistory history = replicas.replica(0).state().serving();
        List<Frame> answers = replicas.ask(2, new AdminFrame.AskBackup(1));
        replicas.pass(1);
        assertThat(answers).hasAtLeastOneElementOfType(AdminFrame.Done.class);
        assertThat(history.replicasWithGrants()).containsExactly(2);

        replicas.silence(2);
        replicas.pass(3);
        assertThat(history.replicasWithGrants()).isEmpty();

        List<Outcome> outcomes = replicas.submit(
                CommandType.of(Poison.AddThenRecurse.class).envelope(new Poison.AddThenRecurse(List.of("k0"))));
        replicas.pass(2);
        assertThat(outcomes)
                .singleElement()
                .extracting(Outcome::reason)
                .asString()
                .contains("StackOverflowError");
    }
}
