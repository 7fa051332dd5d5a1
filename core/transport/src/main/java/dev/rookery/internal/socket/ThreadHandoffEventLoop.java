package dev.rookery.internal.socket;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.AbstractScheduledEventExecutor;
import io.netty.util.concurrent.DefaultPromise;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.GlobalEventExecutor;
import io.netty.util.concurrent.Promise;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A Netty event loop whose thread can run code that may block, which saves waking another thread and being woken by
 * it. If that code does block, a new thread takes the loop over. Netty's own loops keep their thread for life; this
 * one changes it only between two passes, when none of Netty's code is running.
 */
public final class ThreadHandoffEventLoop extends AbstractScheduledEventExecutor implements IoEventLoop, ClientLoop {
    /** So that tasks which keep coming cannot keep the sockets waiting. */
    private static final int MAX_TASKS_PER_PASS = 64;

    private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The users of the loop bound this, as they do for Netty's own loops. */
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

    private final Promise<@Nullable Void> terminated = new DefaultPromise<>(GlobalEventExecutor.INSTANCE);
    private final IoHandlerContext selectContext = new SelectContext();
    private final LoopThreadHandoff ownership;
    private final IoHandler sockets;
    private volatile boolean shuttingDown;
    private volatile boolean shutDown;
    private LoopThreadHandoff.@Nullable InlineRun nextRun;

    /** @param threads makes the threads that run the loop, and the one that watches them */
    public ThreadHandoffEventLoop(ThreadFactory threads) {
        this.ownership = new LoopThreadHandoff(threads, this::runWhileOwner);
        this.sockets = NioIoHandler.newFactory().newHandler(this);
        tasks.add(sockets::initialize);
        ownership.start();
    }

    @Override
    public IoEventLoopGroup group() {
        return this;
    }

    /** Declines if recent runs have been too long, or the watcher cannot start. */
    @Override
    public boolean tryRunInline(Runnable task, Runnable ifReplaced) {
        boolean accepted = nextRun == null && ownership.prepareInlineRun();
        if (accepted) {
            nextRun = new LoopThreadHandoff.InlineRun(Thread.currentThread(), task, ifReplaced);
        }
        return accepted;
    }

    @Override
    public void beforeBlocking() {
        ownership.replaceIfInline();
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        if (shutDown && tasks.remove(task)) {
            throw new RejectedExecutionException("The loop has shut down.");
        }
        // A thread that takes the loop looks at the tasks before it waits.
        if (!ownership.isRunningInline()) {
            sockets.wakeup();
        }
    }

    @Override
    public boolean inEventLoop(Thread thread) {
        return ownership.isOwner(thread);
    }

    @Override
    public Future<IoRegistration> register(IoHandle handle) {
        Promise<IoRegistration> registered = newPromise();
        Runnable register = () -> {
            try {
                registered.setSuccess(sockets.register(handle));
            } catch (Exception e) {
                registered.setFailure(e);
            }
        };
        if (inEventLoop()) {
            register.run();
        } else {
            execute(register);
        }
        return registered;
    }

    @Override
    @SuppressWarnings("deprecation") // Netty's bootstraps call it.
    public ChannelFuture register(Channel channel) {
        return register(new DefaultChannelPromise(channel, this));
    }

    @Override
    @SuppressWarnings("deprecation") // Netty's bootstraps call it.
    public ChannelFuture register(ChannelPromise promise) {
        return register(promise.channel(), promise);
    }

    @Override
    @SuppressWarnings("deprecation") // The interface requires it.
    public ChannelFuture register(Channel channel, ChannelPromise promise) {
        channel.unsafe().register(this, promise);
        return promise;
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> type) {
        return sockets.isCompatible(type);
    }

    @Override
    public boolean isIoType(Class<? extends IoHandler> type) {
        return type.isInstance(sockets);
    }

    @Override
    public IoEventLoop next() {
        return this;
    }

    @Override
    public IoEventLoopGroup parent() {
        return this;
    }

    /** Shuts down without a quiet period. */
    @Override
    public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
        shutdown();
        return terminated;
    }

    @Override
    @SuppressWarnings("deprecation") // The interface requires it.
    public void shutdown() {
        if (!shuttingDown) {
            shuttingDown = true;
            sockets.wakeup();
        }
    }

    @Override
    public boolean isShuttingDown() {
        return shuttingDown;
    }

    @Override
    public boolean isShutdown() {
        return shutDown;
    }

    @Override
    public boolean isTerminated() {
        return terminated.isDone();
    }

    @Override
    public Future<?> terminationFuture() {
        return terminated;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return terminated.await(timeout, unit);
    }

    private void runWhileOwner() {
        while (true) {
            fetchFromScheduledTaskQueue(tasks);
            runTasks(MAX_TASKS_PER_PASS);
            LoopThreadHandoff.InlineRun run = nextRun;
            nextRun = null;
            if (run != null) {
                if (!ownership.runInline(run)) {
                    return;
                }
                // What the run has left, such as a command to send, goes ahead of the next system call.
                runTasks(MAX_TASKS_PER_PASS);
            }
            if (shuttingDown && nextRun == null) {
                terminate();
                return;
            }
            sockets.run(selectContext);
        }
    }

    private void runTasks(int most) {
        for (int count = 0; count < most && !tasks.isEmpty(); count++) {
            Runnable task = tasks.poll();
            if (task != null) {
                safeExecute(task);
            }
        }
    }

    private void terminate() {
        ownership.close();
        try {
            sockets.prepareToDestroy();
            runTasks(Integer.MAX_VALUE);
            shutDown = true;
            runTasks(Integer.MAX_VALUE);
            cancelScheduledTasks();
            sockets.destroy();
        } finally {
            terminated.trySuccess(null);
        }
    }

    /** Tells the selector how long it may wait. */
    private final class SelectContext implements IoHandlerContext {
        @Override
        public boolean canBlock() {
            return tasks.isEmpty() && nextRun == null && !shuttingDown && !hasScheduledTasks();
        }

        @Override
        public long delayNanos(long nowNanos) {
            return ThreadHandoffEventLoop.this.delayNanos(nowNanos, MAX_WAIT_NANOS);
        }

        @Override
        public long deadlineNanos() {
            return nextScheduledTaskDeadlineNanos();
        }
    }
}
