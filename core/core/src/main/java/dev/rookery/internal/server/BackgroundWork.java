package dev.rookery.internal.server;

import dev.rookery.internal.storage.SnapshotFile;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A server's threads for slow work, and the snapshot files that this work has open. Thread-safe. */
final class BackgroundWork {
    private final ExecutorService threads;
    private final Consumer<Throwable> onFailure;
    private final Set<SnapshotFile> snapshotFiles = ConcurrentHashMap.newKeySet();

    BackgroundWork(String node, Consumer<Throwable> onFailure) {
        this.threads = Executors.newCachedThreadPool(new DefaultThreadFactory("rookery-" + node + "-background", true));
        this.onFailure = onFailure;
    }

    /** Runs a task whose failure stops the server. */
    void run(Runnable task) {
        threads.execute(() -> {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                onFailure.accept(e);
            }
        });
    }

    /** Runs a task that the server can do without. */
    void runUnlessClosed(Runnable task) {
        try {
            threads.execute(task);
        } catch (RejectedExecutionException stopping) {
            // The shutdown closes all files itself.
        }
    }

    void closeAtEnd(SnapshotFile file) {
        snapshotFiles.removeIf(SnapshotFile::isClosed);
        snapshotFiles.add(file);
    }

    void close() throws InterruptedException {
        snapshotFiles.forEach(SnapshotFile::closeNow);
        threads.shutdownNow();
        threads.awaitTermination(Threads.STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    }
}
