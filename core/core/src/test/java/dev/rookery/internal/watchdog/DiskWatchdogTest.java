package dev.rookery.internal.watchdog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Clusters;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.consensus.Engine;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.storage.SnapshotFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A write that hangs holds its spool's lock, so these tests hold that lock in its place. */
class DiskWatchdogTest {
    private static final ByteSlice BLOCK = ByteSlice.of(new byte[10]);
    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    @TempDir
    Path directory;

    private final NettyLoop loop = new NettyLoop("watchdog", true, null, Throwable::printStackTrace);
    private final Problems problems = new Problems("p0r0");
    private final LeaderEligibility eligibility = new LeaderEligibility();
    private final DiskWatchdog watchdog =
            new DiskWatchdog(loop, NEW_THREAD, Duration.ofMillis(20), problems, eligibility);
    private volatile boolean fit;

    @BeforeEach
    void start() {
        eligibility.started(new Engine() {
            @Override
            public void propose(byte[] entry) {}

            @Override
            public void setFitToLead(boolean isFit) {
                fit = isFit;
            }

            @Override
            public void close() {}
        });
        watchdog.start();
    }

    @AfterEach
    void stop() {
        loop.close();
    }

    @Test
    void aWriteOrReadOfASnapshotThatDoesNotReturnMakesTheReplicaUnfitUntilItDoes() {
        SnapshotFile blocks = newSpool();
        for (Runnable operation : new Runnable[] {() -> blocks.append(BLOCK), blocks::take}) {
            synchronized (blocks) {
                NEW_THREAD.execute(operation);
                Clusters.eventually(() -> problems.has(Problems.Kind.STORAGE));
                assertThat(fit).isFalse();
                assertThat(watchdog.holdsUpSnapshot()).isTrue();
            }
            Clusters.eventually(() -> fit && !problems.has(Problems.Kind.STORAGE));
        }
        blocks.closeNow();
    }

    @Test
    void aReplicaWhoseLogStaysStalledIsDownUntilTheDiskAnswers() {
        assertThat(watchdog.hasTimedOut()).isFalse();

        watchdog.setLogStalled(true);
        Clusters.eventually(watchdog::hasTimedOut);
        assertThat(problems.describe()).startsWith("Its disk has not answered");

        watchdog.setLogStalled(false);
        Clusters.eventually(() -> !watchdog.hasTimedOut() && !problems.has(Problems.Kind.STORAGE));
    }

    @Test
    void closingASpoolDoesNotWaitForAWriteAndRemovesItsFileAfterwards() {
        SnapshotFile blocks = newSpool();
        blocks.append(BLOCK);
        CompletableFuture<Void> write;
        synchronized (blocks) {
            write = CompletableFuture.runAsync(() -> blocks.append(BLOCK), NEW_THREAD);

            assertThat(CompletableFuture.runAsync(blocks::close, loop)).succeedsWithin(Clusters.PATIENCE);
            assertThat(directory).isNotEmptyDirectory();
        }
        assertThat(write)
                .failsWithin(Clusters.PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(UncheckedIOException.class);
        Clusters.patiently().untilAsserted(() -> assertThat(directory).isEmptyDirectory());
    }

    private SnapshotFile newSpool() {
        SnapshotFile blocks = SnapshotFile.in(directory);
        blocks.accessThrough(watchdog);
        return blocks;
    }
}
