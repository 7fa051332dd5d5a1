package dev.rookery.internal.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Clusters;
import dev.rookery.internal.engine.Engine;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.replica.Problems;
import dev.rookery.internal.wire.Bytes;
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
    private static final Bytes BLOCK = Bytes.of(new byte[10]);
    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    @TempDir
    Path directory;

    private final NettyLoop loop = new NettyLoop("watchdog", true, null, Throwable::printStackTrace);
    private final Problems problems = new Problems("p0r0");
    private final Fitness fitness = new Fitness();
    private final DiskWatchdog watchdog = new DiskWatchdog(loop, NEW_THREAD, Duration.ofMillis(20), problems, fitness);
    private volatile boolean fit;

    @BeforeEach
    void start() {
        fitness.started(new Engine() {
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
        FileSpool spool = newSpool();
        for (Runnable operation : new Runnable[] {() -> spool.append(BLOCK), spool::take}) {
            synchronized (spool) {
                NEW_THREAD.execute(operation);
                Clusters.eventually(() -> problems.has(Problems.Kind.STORAGE));
                assertThat(fit).isFalse();
                assertThat(watchdog.holdsUpSnapshot()).isTrue();
            }
            Clusters.eventually(() -> fit && !problems.has(Problems.Kind.STORAGE));
        }
        spool.closeNow();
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
        FileSpool spool = newSpool();
        spool.append(BLOCK);
        CompletableFuture<Void> write;
        synchronized (spool) {
            write = CompletableFuture.runAsync(() -> spool.append(BLOCK), NEW_THREAD);

            assertThat(CompletableFuture.runAsync(spool::close, loop)).succeedsWithin(Clusters.PATIENCE);
            assertThat(directory).isNotEmptyDirectory();
        }
        assertThat(write)
                .failsWithin(Clusters.PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(UncheckedIOException.class);
        Clusters.patiently().untilAsserted(() -> assertThat(directory).isEmptyDirectory());
    }

    private FileSpool newSpool() {
        FileSpool spool = FileSpool.in(directory);
        spool.accessThrough(watchdog);
        return spool;
    }
}
