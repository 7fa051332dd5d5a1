package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.Counters;
import dev.rookery.internal.consensus.LogPosition;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class RestoreTest {
    /** The replicas' clock stands still, so no timer of the old copy ends meanwhile. */
    @Test
    void theOldObjectsCanBeCollectedWhileTimersStillHoldTheOldCopy() {
        ThreeReplicas trio = new ThreeReplicas(replica -> new Counters());
        trio.call(new Counters.Add("n", 1));
        Replica follower = trio.replica(1);
        WeakReference<byte[]> old = new WeakReference<>(
                follower.state().store().reader().get("n", "").array());
        assertThat(old.get()).isNotNull();

        CompletableFuture<LogPosition> restored = follower.restore(0, 0);
        trio.pass(0);

        assertThat(restored).isCompleted();
        await().until(() -> {
            System.gc();
            return old.refersTo(null);
        });
        assertThat(trio.replica(1).state().store().reader().get("n", "")).isNotNull();
    }
}
