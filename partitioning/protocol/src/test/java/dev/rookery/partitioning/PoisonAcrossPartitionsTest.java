package dev.rookery.partitioning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Client;
import dev.rookery.Clusters;
import dev.rookery.CommandFailedException;
import dev.rookery.Counters.Get;
import dev.rookery.Execution;
import dev.rookery.LocalCluster;
import dev.rookery.Poison;
import dev.rookery.StepFailedException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PoisonAcrossPartitionsTest {
    private static final List<String> BOTH = List.of("k0", "k1");

    @ParameterizedTest
    @EnumSource
    void anErrorFailsTheCommandAtAllItsPartitions(Execution execution) {
        try (LocalCluster cluster = start(execution, () -> {});
                Client client = Clusters.patientClient(cluster)) {
            assertThatThrownBy(() -> client.call(new Poison.AddThenRecurse(BOTH)))
                    .isInstanceOf(CommandFailedException.class)
                    .hasMessageContaining("StackOverflowError");
            assertThat(BOTH).map(key -> client.call(new Get(key))).containsExactly(0L, 0L);

            // An independent command is undone only where it failed.
            assertThatThrownBy(() -> client.call(new Poison.AddToEach(BOTH, "k1")))
                    .isInstanceOf(StepFailedException.class)
                    .hasMessageContaining("StackOverflowError");
            assertThat(BOTH).map(key -> client.call(new Get(key))).containsExactly(1L, 0L);
            Clusters.awaitAgreement(cluster);
        }
    }

    @ParameterizedTest
    @EnumSource
    void anErrorAtOneReplicaDoesNotFailIt(Execution execution) {
        AtomicBoolean thrown = new AtomicBoolean();
        Runnable once = () -> {
            if (!thrown.getAndSet(true)) {
                throw new OutOfMemoryError("once");
            }
        };
        try (LocalCluster cluster = start(execution, once);
                Client client = Clusters.patientClient(cluster)) {
            client.call(new Poison.AddThenHook(BOTH));
            assertThat(BOTH).map(key -> client.call(new Get(key))).containsExactly(1L, 1L);
            Clusters.awaitAgreement(cluster);
        }
    }

    private static LocalCluster start(Execution execution, Runnable hook) {
        return Clusters.of(() -> new Poison(hook))
                .partitions(2)
                .replicas(3)
                .configure(settings -> settings.execution(execution))
                .start();
    }
}
