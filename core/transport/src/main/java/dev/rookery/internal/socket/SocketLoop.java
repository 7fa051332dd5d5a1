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
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** One Netty event loop thread. Protocol code runs on the thread that owns its sockets, which saves two hand-offs. */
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
    private final int initialMaxFrameBytes;
    private final Consumer<Throwable> onFailure;
    private final AsyncResolver resolver;
    private final WarningLimiter warnings = new WarningLimiter();
    private volatile boolean stopped;
    private final AtomicBoolean shuttingDown = new AtomicBoolean();
    private volatile @Nullable Channel listening;

    /**
     * @param initialMaxFrameBytes the limit on incoming frames until {@link FrameSocket#allowFrames} raises it
     * @param onFailure gets whatever a task or a listener throws; the loop then stops
     */
    public SocketLoop(String name, boolean daemon, int initialMaxFrameBytes, Consumer<Throwable> onFailure) {
        this.group =
                new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory(name, daemon), NioIoHandler.newFactory());
        this.thread = group.next();
        this.resolver = new AsyncResolver(thread);
        this.initialMaxFrameBytes = initialMaxFrameBytes;
        this.onFailure = onFailure;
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
            group.shutdownGracefully(0, 0, TimeUnit.SECONDS);
        } else {
            // The port closes first. Otherwise Netty logs a connection that is accepted during the shutdown.
            port.close().addListener(closed -> group.shutdownGracefully(0, 0, TimeUnit.SECONDS));
        }
    }

    /** Shuts the loop down, and waits for its thread unless it is called on that thread. */
    @Override
    public void close() {
        shutDown();
        if (!thread.inEventLoop()) {
            group.terminationFuture().awaitUninterruptibly();
        }
    }

    private void adopt(Channel accepted, Endpoint endpoint) {
        accepted.pipeline()
                .addLast(new FrameSocket(this, initialMaxFrameBytes, endpoint.tls(), endpoint.listeners())
                        .initializer());
        // Netty closes a channel that it cannot register.
        thread.register(accepted);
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
