package dev.rookery.internal.client.runtime;

import io.netty.util.concurrent.FastThreadLocalThread;
import org.jspecify.annotations.Nullable;

/** A thread of a client that can run callbacks. Only the thread itself uses its fields. */
final class ClientThread extends FastThreadLocalThread {
    /** Null unless the thread is running that executor's items. */
    @Nullable
    CallbackExecutor executor;

    CallbackExecutor.@Nullable Item item;

    ClientThread(Runnable task, String name) {
        super(task, name);
        setDaemon(true);
    }
}
