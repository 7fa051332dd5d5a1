package dev.rookery.internal.state;

import dev.rookery.internal.environment.Environment;
import dev.rookery.internal.store.NotCachedError;
import dev.rookery.internal.store.ObjectReader;
import dev.rookery.internal.store.ObjectStore;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads the store on behalf of the event loop, which must not wait for the disk. One read runs at a time. For the event loop only. */
public final class StoreQuery {
    private final Environment environment;
    private boolean running;

    public StoreQuery(Environment environment) {
        this.environment = environment;
    }

    public boolean isRunning() {
        return running;
    }

    /**
     * Passes the result of the read to {@code then}: at once if the read needs no disk, and else later, on the event
     * loop. Nothing happens if an earlier read is still running, or once the store is closed.
     *
     * @param read may run twice, and on any thread
     */
    public <T> void run(ObjectStore store, Function<ObjectReader, T> read, Consumer<T> then) {
        if (running || store.isClosed()) {
            return;
        }
        T result;
        try {
            result = read.apply(store.cachedReader());
        } catch (NotCachedError e) {
            running = true;
            environment.inBackground(() -> runInBackground(store, read, then));
            return;
        }
        then.accept(result);
    }

    private <T> void runInBackground(ObjectStore store, Function<ObjectReader, T> read, Consumer<T> then) {
        try {
            T result = read.apply(store.reader());
            environment.loop().execute(() -> {
                running = false;
                if (!store.isClosed()) {
                    then.accept(result);
                }
            });
        } catch (UncheckedIOException e) {
            if (!store.isClosed()) {
                throw e;
            }
            environment.loop().execute(() -> running = false);
        }
    }
}
