package dev.rookery.internal.client.runtime;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.LoadFailedException;
import dev.rookery.OutcomeUnknownException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.LongConsumer;

/** Pipelines a stream of commands, and holds a few thousand of them at most. */
public final class BulkLoad {
    private static final int MAX_OPEN = 4096;
    private static final int REPORT_EVERY = 1000;

    private final Queue<CompletableFuture<?>> open = new ArrayDeque<>();
    private final LongConsumer progress;
    private final SortedMap<Long, Throwable> failures = new TreeMap<>();
    /** How many commands have left {@link #open}. */
    private long ended;

    private BulkLoad(LongConsumer progress) {
        this.progress = progress;
    }

    /** As {@link Client#load}. */
    public static long run(ClientRuntime client, Iterator<? extends Command<?>> commands, LongConsumer progress) {
        client.requireMayWait();
        BulkLoad load = new BulkLoad(progress);
        try {
            while (load.failures.isEmpty() && commands.hasNext()) {
                load.open.add(client.submit(commands.next()));
                load.collect(MAX_OPEN);
            }
            load.collect(0);
        } catch (RuntimeException | Error ofTheCaller) {
            load.finish().ifPresent(ofTheCaller::addSuppressed);
            throw ofTheCaller;
        }
        Optional<LoadFailedException> failure = load.finish();
        if (failure.isPresent()) {
            throw failure.get();
        }
        if (load.ended % REPORT_EVERY != 0) {
            progress.accept(load.ended);
        }
        return load.ended;
    }

    /**
     * Waits for the commands that are still open after a failure, so that no command of this load overwrites what the
     * caller does next.
     */
    private Optional<LoadFailedException> finish() {
        while (!open.isEmpty()) {
            awaitOldest();
        }
        return failures.isEmpty() ? Optional.empty() : Optional.of(new LoadFailedException(ended, failures));
    }

    /**
     * Up to the first failure, counts the oldest commands while they are done, and waits for them while too many are
     * open.
     */
    private void collect(int mayStayOpen) {
        while (failures.isEmpty()
                && !open.isEmpty()
                && (open.size() > mayStayOpen || open.element().isDone())) {
            awaitOldest();
            if (failures.isEmpty() && ended % REPORT_EVERY == 0) {
                progress.accept(ended);
            }
        }
    }

    private void awaitOldest() {
        try {
            open.remove().get();
        } catch (ExecutionException e) {
            failures.put(ended, Objects.requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            failures.put(ended, new OutcomeUnknownException("The caller was interrupted."));
        }
        ended++;
    }
}
