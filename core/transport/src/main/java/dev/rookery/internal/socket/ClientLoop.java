package dev.rookery.internal.socket;

import io.netty.channel.EventLoopGroup;
import java.util.concurrent.ThreadFactory;

/** The one Netty event loop of a client. With Netty 4.2, its thread can also run code that may block. */
public interface ClientLoop {
    /** Starts a loop, on threads from that factory. */
    static ClientLoop start(ThreadFactory threads) {
        return FixedThreadLoop.isNeeded() ? new FixedThreadLoop(threads) : new ThreadHandoffEventLoop(threads);
    }

    EventLoopGroup group();

    /**
     * Has the loop's thread leave the loop after this pass and run the task, or returns false. For the loop's thread.
     *
     * @param ifReplaced runs on the loop's new thread if that has to take over before the task ends
     */
    boolean tryRunInline(Runnable task, Runnable ifReplaced);

    /** Says that this thread is about to block. If it is in an inline run, a new thread takes over at once. */
    void beforeBlocking();

    /** Ends the loop without waiting for that. */
    void shutdown();
}
