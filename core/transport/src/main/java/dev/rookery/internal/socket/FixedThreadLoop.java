package dev.rookery.internal.socket;

import io.netty.channel.EventLoopGroup;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** A client's loop on Netty 4.1, whose selectors cannot pass to another thread. So it runs no task inline. */
final class FixedThreadLoop implements ClientLoop {
    private final EventLoopGroup group;

    FixedThreadLoop(ThreadFactory threads) {
        group = SocketLoop.nioThreads(1, threads);
    }

    /** Whether Netty lacks the interfaces that a {@link ThreadHandoffEventLoop} implements. */
    static boolean isNeeded() {
        try {
            Class.forName("io.netty.channel.IoEventLoop", false, EventLoopGroup.class.getClassLoader());
            return false;
        } catch (ClassNotFoundException beforeNetty42) {
            return true;
        }
    }

    @Override
    public EventLoopGroup group() {
        return group;
    }

    @Override
    public boolean tryRunInline(Runnable task, Runnable ifReplaced) {
        return false;
    }

    @Override
    public void beforeBlocking() {}

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Shutting down does not fail.
    public void shutdown() {
        group.shutdownGracefully(0, 0, TimeUnit.SECONDS);
    }
}
