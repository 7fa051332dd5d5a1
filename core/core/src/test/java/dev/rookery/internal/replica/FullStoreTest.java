package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Blobs;
import dev.rookery.Command;
import dev.rookery.StoreFullException;
import dev.rookery.internal.codec.CommandType;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FullStoreTest {
    private final ThreeReplicas replicas = new ThreeReplicas(replica -> new Blobs());

    @BeforeEach
    void storeOneBlob() {
        replicas.pass(1);
        call(new Blobs.Put("a", 100));
    }

    @Test
    void aCommandThatGrowsAFullStoreChangesNothingWhileAllOthersRun() {
        call(new Blobs.Resize("a", 101));
        replicas.fillStores(1, 1, 1);

        assertRefused(new Blobs.Put("b", 0));
        assertRefused(new Blobs.Put("a", 102));
        assertRefused(new Blobs.Resize("a", 102));
        assertThat(call(new Blobs.Size("a"))).isEqualTo(101);
        assertThat(call(new Blobs.Size("b"))).isEqualTo(-1);

        call(new Blobs.Put("a", 101));
        call(new Blobs.Resize("a", 50));
        call(new Blobs.Move("a", "b"));
        assertThat(call(new Blobs.Size("b"))).isEqualTo(50);
        call(new Blobs.Put("b", -1));
        assertThat(replicas.replica(2).status().keys()).isZero();
    }

    @Test
    void aCommandMayAskToRunUnchecked() {
        replicas.fillStores(1, 1, 1);
        call(new Blobs.Put("b", 7, true));
        assertThat(call(new Blobs.Size("b"))).isEqualTo(7);
    }

    @Test
    void anIndependentCommandTakesNoEffectInPart() {
        replicas.fillStores(1, 1, 1);
        assertRefused(new Blobs.PutEach(List.of("a", "b"), 5));
        assertThat(call(new Blobs.Size("a"))).isEqualTo(100);
    }

    @Test
    void aTimerThatWouldGrowAFullStoreFiresOnceThereIsRoom() {
        call(new Blobs.PutLater(new Blobs.Put("b", 1000)));
        call(new Blobs.PutLater(new Blobs.Put("a", -1)));
        replicas.fillStores(1, 1, 1);
        replicas.pass(12);
        assertThat(call(new Blobs.Size("a"))).isEqualTo(-1);
        assertThat(call(new Blobs.Size("b"))).isEqualTo(-1);

        replicas.fillStores(0, 0, 0);
        replicas.pass(6);
        assertThat(call(new Blobs.Size("b"))).isEqualTo(1000);
    }

    @Test
    void replicasWarnAheadAndAllowGrowthAgainWellBelowTheLimit() {
        replicas.fillStores(0.8, 0.8, 0.8);
        assertThat(replicas.problems()).allMatch(problem -> problem.contains("three quarters"));
        call(new Blobs.Put("b", 1));

        replicas.fillStores(1, 1, 1);
        replicas.fillStores(0.97, 0.97, 0.97);
        assertRefused(new Blobs.Put("c", 1));
        assertThat(replicas.problems()).allMatch(problem -> problem.contains("refuses commands that grow"));

        replicas.fillStores(0.5, 0.5, 0.5);
        call(new Blobs.Put("c", 1));
        assertThat(replicas.problems()).containsOnly("");
    }

    @Test
    void oneFullFollowerStopsNoGrowthButTwoDo() {
        replicas.fillStores(0, 1, 0);
        call(new Blobs.Put("b", 1));
        assertThat(replicas.problems().get(1)).startsWith("Its store is full");

        replicas.fillStores(0, 1, 1);
        assertRefused(new Blobs.Put("c", 1));
    }

    @Test
    void aFullFollowerStopsGrowthIfTheMajorityNeedsIt() {
        replicas.silence(2);
        replicas.pass(10);
        replicas.fillStores(0, 1, 0);
        assertRefused(new Blobs.Put("b", 1));
    }

    private void assertRefused(Command<?> command) {
        assertThatThrownBy(() -> call(command))
                .isInstanceOf(StoreFullException.class)
                .hasMessageContaining("partition 0 is full");
    }

    private <R> R call(Command<R> command) {
        CommandType type = CommandType.of(command.getClass());
        return type.resultOf(command, replicas.submit(type.envelope(command)).get(0));
    }
}
