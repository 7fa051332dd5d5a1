package dev.rookery.internal.socket;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * One Netty event loop thread. Protocol code runs on the thread that owns its sockets, which saves two hand-offs. Where
 * there are processors to spare, I/O threads read and write the connections that it accepts.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures reach the socket's listener or the loop's failure handler.
public class SocketLoop implements Executor, AutoCloseable {
    /**
     * How to set up an incoming connection: the loop that will own it, and the factories of its TLS engine and its listener.
     *
     * @param tls null for plain text
     */
    public record Endpoint(
            SocketLoop loop,
            @Nullable Supplier<SSLEngine> tls,
            Function<FrameSocket, FrameSocket.Listener> listeners) {}

    private final EventLoopGroup group;
    private final EventLoop thread;
    private final @Nullable EventLoopGroup ioThreads;
    private final int initialMaxFrameBytes;
    private final Consumer<Throwable> onFailure;
    private final AsyncResolver resolver;
    private final WarningLimiter warnings = new WarningLimiter();
    private volatile boolean stopped;
    private final AtomicBoolean shuttingDown = new AtomicBoolean();
    private volatile @Nullable Channel listening;

    /** A loop without I/O threads. */
    public SocketLoop(String name, boolean daemon, int initialMaxFrameBytes, Consumer<Throwable> onFailure) {
        this(name, daemon, initialMaxFrameBytes, 0, onFailure);
    }

    /**
     * @param initialMaxFrameBytes the limit on incoming frames until {@link FrameSocket#allowFrames} raises it
     * @param onFailure gets whatever a task or a listener throws, also on an I/O thread; the loop then stops
     */
    public SocketLoop(
            String name, boolean daemon, int initialMaxFrameBytes, int ioThreadCount, Consumer<Throwable> onFailure) {
        this(
                nioThreads(1, name, daemon),
                ioThreadCount == 0 ? null : nioThreads(ioThreadCount, name + "-io", daemon),
                initialMaxFrameBytes,
                onFailure);
    }

    /** A loop on the given one, which it shuts down with itself. */
    public SocketLoop(ClientLoop loop, int initialMaxFrameBytes, Consumer<Throwable> onFailure) {
        this(loop.group(), null, initialMaxFrameBytes, onFailure);
    }

    private SocketLoop(
            EventLoopGroup group,
            @Nullable EventLoopGroup ioThreads,
            int initialMaxFrameBytes,
            Consumer<Throwable> onFailure) {
        this.group = group;
        this.ioThreads = ioThreads;
        this.thread = group.next();
        this.resolver = new AsyncResolver(thread);
        this.initialMaxFrameBytes = initialMaxFrameBytes;
        this.onFailure = onFailure;
    }

    /**
     * How many I/O threads suit a machine. On a small one they would only add hand-offs, and take processors from the
     * workers and the engine.
     */
    public static int ioThreadsFor(int processors) {
        return processors < 8 ? 0 : Math.min(8, processors / 4);
    }

    /** Runs the task later, in order, unless the loop has stopped. Any thread may call it. */
    @Override
    public void execute(Runnable task) {
        try {
            thread.execute(() -> guard(task));
        } catch (RejectedExecutionException afterClose) {
            // A stopped loop runs nothing.
        }
    }

    /** Runs the task at once on the loop's thread, and otherwise as {@link #execute} does. */
    public void executeNowOrLater(Runnable task) {
        if (inLoop()) {
            guard(task);
        } else {
            execute(task);
        }
    }

    /** Runs the task, on any thread, once each I/O thread has run what it had. It does not run while one hangs. */
    public void afterIoThreads(Runnable task) {
        Runnable chain = task;
        if (ioThreads != null) {
            for (Executor ioThread : ioThreads) {
                Runnable rest = chain;
                chain = () -> {
                    try {
                        ioThread.execute(rest);
                    } catch (RejectedExecutionException afterClose) {
                        // A stopped loop runs nothing.
                    }
                };
            }
        }
        chain.run();
    }

    public boolean inLoop() {
        return thread.inEventLoop();
    }

    public void schedule(long delayMillis, Runnable task) {
        thread.schedule(() -> guard(task), delayMillis, TimeUnit.MILLISECONDS);
    }

    public long monotonicMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    /**
     * Opens a connection. Frames may be written at once; if the connection fails, the listener is told that it broke.
     *
     * @param tls null for plain text
     */
    public FrameSocket dial(
            String host,
            int port,
            @Nullable Supplier<SSLEngine> tls,
            Function<FrameSocket, FrameSocket.Listener> listeners) {
        FrameSocket socket = new FrameSocket(this, initialMaxFrameBytes, tls, listeners);
        socket.connecting(new Bootstrap()
                .group(thread)
                .channel(NioSocketChannel.class)
                // Otherwise this socket's ephemeral port could block a server that is about to listen on that port.
                .option(ChannelOption.SO_REUSEADDR, true)
                .resolver(resolver)
                .handler(socket.initializer())
                .connect(host, port));
        return socket;
    }

    /** Listens on the address, and asks for an endpoint for each incoming connection. Not for the loop's thread. */
    public void bind(InetSocketAddress address, Supplier<Endpoint> endpoints) throws BindException {
        ChannelFuture bound = new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .handler(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext context, Object accepted) {
                        Endpoint endpoint = endpoints.get();
                        endpoint.loop().adopt((Channel) accepted, endpoint);
                    }
                })
                // Netty requires a child handler, but the handler above passes no channel on to it.
                .childHandler(new ChannelInboundHandlerAdapter())
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            BindException failure = new BindException(Objects.toString(
                    bound.cause().getMessage(), bound.cause().getClass().getSimpleName()));
            failure.initCause(bound.cause());
            throw failure;
        }
        listening = bound.channel();
    }

    /** Runs no more tasks or listeners from now on. Any thread may call it. */
    public void stop() {
        stopped = true;
    }

    public boolean isStopped() {
        return stopped;
    }

    /** Stops the loop, and closes its sockets and ends its thread without waiting for that. Any thread may call it. */
    public void shutDown() {
        stop();
        if (shuttingDown.getAndSet(true)) {
            return;
        }
        Channel port = listening;
        if (port == null) {
            endThreads();
        } else {
            // The port closes first. Otherwise Netty logs a connection that is accepted during the shutdown.
            port.close().addListener(closed -> endThreads());
        }
    }

    /** Shuts the loop down, and waits for its threads unless it is called on the loop. Not for an I/O thread. */
    @Override
    public void close() {
        shutDown();
        if (!thread.inEventLoop()) {
            group.terminationFuture().awaitUninterruptibly();
            if (ioThreads != null) {
                ioThreads.terminationFuture().awaitUninterruptibly();
            }
        }
    }

    private static EventLoopGroup nioThreads(int count, String name, boolean daemon) {
        return nioThreads(count, new DefaultThreadFactory(name, daemon));
    }

    @SuppressWarnings("deprecation") // Netty 4.1 lacks the class that replaces it.
    public static EventLoopGroup nioThreads(int count, ThreadFactory threads) {
        return new io.netty.channel.nio.NioEventLoopGroup(count, threads);
    }

    private void endThreads() {
        group.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        if (ioThreads != null) {
            ioThreads.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        }
    }

    private void adopt(Channel accepted, Endpoint endpoint) {
        accepted.pipeline()
                .addLast(new FrameSocket(this, initialMaxFrameBytes, endpoint.tls(), endpoint.listeners())
                        .initializer());
        // Netty closes a channel that it cannot register.
        (ioThreads == null ? thread : ioThreads).register(accepted);
    }

    boolean mayWarn(String cause) {
        return warnings.allows(cause, monotonicMillis());
    }

    /** Runs protocol code. A failure may leave its state half changed, so nothing runs after the first one. */
    void guard(Runnable task) {
        if (stopped) {
            return;
        }
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            fail(e);
        } finally {
            // A command handler that ran on this thread may have set the interrupt flag.
            Thread.interrupted();
        }
    }

    void fail(Throwable cause) {
        try {
            onFailure.accept(cause);
        } finally {
            stop();
        }
    }
}
