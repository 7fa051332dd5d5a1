package dev.rookery.internal.replica;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Counters;
import dev.rookery.internal.consensus.CorruptStorageException;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.FixedGroupStorage;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.snapshot.SnapshotBlocks;
import dev.rookery.internal.snapshot.capture.SnapshotScheduler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** When a replica replaces its snapshot on disk, and how it serves that snapshot. */
class SavedStateTest {
    private final Disk disk = new Disk();
    private final ThreeReplicas replicas = new ThreeReplicas(replica -> new Counters(), disk);

    @Test
    void onAFullDiskDeletesLeadToASnapshotAndToOneMoreThatDropsTheLog() {
        replicas.call(new Counters.Fill("k", "", 100_000));
        disk.freeBytes = 1 << 20;
        replicas.pass(3);
        assertThat(replicas.problems().get(0)).contains("Its disk is full");
        assertThat(disk.kept).isEmpty();

        replicas.call(new Counters.Fill("k", "", 1));
        replicas.pass(3);
        assertThat(disk.kept).isNotEmpty();

        for (int i = 0; i < 3; i++) {
            replicas.call(new Counters.Fill("k", "", 1));
            replicas.pass(3);
        }
        assertThat(disk.kept).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aSmallStateIsSavedOnceWhenNoCommandHasComeForAWhile() {
        for (int i = 0; i < 10; i++) {
            replicas.call(new Counters.Add("n", 1));
            replicas.pass(3);
        }
        assertThat(disk.kept).isEmpty();

        replicas.pass(100);

        assertThat(disk.kept).hasSize(1);
    }

    @Test
    void anEarlierFormIsKeptUntilTheReplicaHasCaughtUp() {
        replicas.call(new Counters.Add("n", 1));
        SnapshotScheduler scheduler = replicas.replica(0).partition().snapshotScheduler;
        scheduler.markOutdated();

        scheduler.read(Collections.nCopies(1000, new byte[1 << 20]));
        assertThat(replicas.replica(0).saveSnapshot()).isCompletedExceptionally();
        replicas.pass(2);
        assertThat(disk.kept).isEmpty();

        CompletableFuture<Void> caughtUp = replicas.replica(0).catchUp();
        replicas.pass(1);
        assertThat(caughtUp).isCompleted();
        assertThat(disk.kept).hasSize(1);
    }

    @Test
    void aSnapshotThatCannotBeOpenedIsRefusedAndOnlyDamageStopsTheReplica() {
        disk.failure = new IOException("Too many open files");
        assertThat(replicas.ask(0, new AdminFrame.AskSnapshot(0)))
                .containsExactly(new Frame.Refused("Too many open files"));

        disk.failure = new CorruptStorageException(Path.of("checkpoint-1"), "it is missing");
        assertThatThrownBy(() -> replicas.ask(0, new AdminFrame.AskSnapshot(0))).hasMessageContaining("is damaged");
    }

    @Test
    void aSnapshotThatIsBeingOpenedCountsAsATransferAfterItsCallerHasLeft() {
        replicas.slowDown(0, 1);
        for (int i = 0; i < 40; i++) {
            replicas.askAndLeave(0, new AdminFrame.AskSnapshot(0));
        }
        replicas.pass(2);
        assertThat(disk.opens).isEqualTo(16);

        replicas.askAndLeave(0, new AdminFrame.AskSnapshot(0));
        replicas.pass(2);
        assertThat(disk.opens).isEqualTo(17);
    }

    private static final class Disk extends FixedGroupStorage {
        final List<Long> kept = new ArrayList<>();
        long freeBytes = Long.MAX_VALUE;
        IOException failure;
        int opens;

        Disk() {
            super(() -> 0);
        }

        @Override
        public Stored openSnapshot(long minPosition) {
            opens++;
            if (failure != null) {
                throw new UncheckedIOException(failure.getMessage(), failure);
            }
            return null;
        }

        @Override
        public void keep(SnapshotBlocks snapshot, LogPosition at) {
            kept.add(at.position());
        }

        @Override
        public long freeBytes() {
            return freeBytes;
        }
    }
}
