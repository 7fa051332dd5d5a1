package dev.rookery.internal.storage;

import dev.rookery.internal.consensus.DurableEngine;
import dev.rookery.internal.environment.Problems;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Reports a file that is deleted while the replica runs, as by a job that clears away old files. The replica goes on,
 * since it still has its state and a stop could lose that. The detector has its own thread, since a check blocks if
 * the disk hangs.
 */
public final class MissingFileDetector {
    private final DataDirectory directory;
    private final CompletableFuture<DurableEngine> engine;
    private final Problems problems;
    private final Thread thread;
    private final Duration interval;

    public MissingFileDetector(
            String node,
            DataDirectory directory,
            CompletableFuture<DurableEngine> engine,
            Problems problems,
            Duration interval) {
        this.engine = engine;
        this.thread = new Thread(this::run, "rookery-" + node + "-files");
        this.directory = directory;
        this.problems = problems;
        this.interval = interval;
    }

    public void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** Does not wait, so that a hung disk cannot hold it up. */
    public void stop() {
        thread.interrupt();
    }

    private void run() {
        String before = "";
        try {
            while (true) {
                Thread.sleep(interval.toMillis());
                String found = check();
                // A single check can miss a file that is being renamed.
                if (found.equals(before)) {
                    problems.set(Problems.Kind.FILES, found);
                }
                before = found;
            }
        } catch (InterruptedException stopped) {
            // The thread ends.
        }
    }

    private String check() {
        try {
            Optional<String> own = directory.findMissingFile();
            return (own.isPresent() || !engine.isDone() || engine.isCancelled()
                            ? own
                            : engine.join().findMissingFile())
                    .map(
                            file -> file
                                    + " is gone, so this replica may not start again. Stop what deletes its files, take a backup, and rebuild it.")
                    .orElse("");
        } catch (IOException | UncheckedIOException e) {
            return "Its files cannot be listed: " + e.getMessage() + ".";
        }
    }
}
