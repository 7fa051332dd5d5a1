package dev.rookery.internal.host;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.LoadFailedException;
import dev.rookery.OutcomeUnknownException;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.LongConsumer;

/** Pipelines a stream of commands, and holds a few thousand of them at most. */
public final class BulkLoad {
    private static final int MAX_OPEN = 4096;
    private static final int REPORT_EVERY = 1000;

    private final Queue<CompletableFuture<?>> open = new ArrayDeque<>();
    private final LongConsumer progress;
    private long done;

    private BulkLoad(LongConsumer progress) {
        this.progress = progress;
    }

    /** As {@link Client#load}. */
    public static long run(ClientHost client, Iterator<? extends Command<?>> commands, LongConsumer progress) {
        client.requireMayWait();
        BulkLoad load = new BulkLoad(progress);
        try {
            while (commands.hasNext()) {
                load.open.add(client.submit(commands.next()));
                load.collect(MAX_OPEN);
            }
            load.collect(0);
        } finally {
            load.awaitRest();
        }
        if (load.done % REPORT_EVERY != 0) {
            progress.accept(load.done);
        }
        return load.done;
    }

    /** After a failure, so that no command of this load overwrites what the caller does next. */
    private void awaitRest() {
        try {
            CompletableFuture.allOf(open.toArray(CompletableFuture<?>[]::new)).get();
        } catch (ExecutionException laterFailure) {
            // The first is the one reported.
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Counts the oldest commands while they are done, and waits for them while too many are open. */
    private void collect(int mayStayOpen) {
        while (!open.isEmpty() && (open.size() > mayStayOpen || open.element().isDone())) {
            try {
                open.remove().get();
            } catch (ExecutionException e) {
                throw new LoadFailedException(done, Objects.requireNonNullElse(e.getCause(), e));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new LoadFailedException(done, new OutcomeUnknownException("The caller was interrupted."));
            }
            if (++done % REPORT_EVERY == 0) {
                progress.accept(done);
            }
        }
    }
}
