package dev.rookery.internal.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.execution.Invocation;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.session.ReplySlot;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SinglePartitionRouterTest {
    private final CommandRouter router = new SinglePartitionRouter(null, null);
    private final List<Outcome> answers = new ArrayList<>();

    @ParameterizedTest
    @EnumSource(names = {"PROBE", "CHANGE"})
    void aCommandThatPeersWithPartitioningApplyStopsTheReplica(SystemCommand.Placement type) {
        assertThat(router.knows(type.wireName())).isFalse();
        assertThatThrownBy(() -> sequence(type))
                .isInstanceOf(ReplicaFatalError.class)
                .hasMessageContaining("rookery-partitioning");
        assertThat(answers).isEmpty();
    }

    @Test
    void aQuestionForLocationsIsRefused() {
        sequence(SystemCommand.Placement.LOCATE);

        assertThat(answers)
                .extracting(Outcome::kind)
                .containsExactly(Outcome.refused("").kind());
    }

    private void sequence(SystemCommand type) {
        Envelope command = new Envelope(type, Footprint.of(), ByteSlice.EMPTY);
        router.sequence(new Invocation(command, 0, 0, Invocation.NO_CALLER), ReplySlot.withoutSession(answers::add));
    }
}
