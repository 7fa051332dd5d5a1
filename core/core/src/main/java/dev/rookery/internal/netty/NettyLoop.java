package dev.rookery.internal.netty;

import dev.rookery.Node;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.consensus.WarningLimiter;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.EventLoop;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.PeerIdentity;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One Netty event loop. Protocol code runs on the thread that carries its sockets, which saves a hand-off each way. */
@SuppressWarnings("FutureReturnValueIgnored") // Failures reach the handler of the channel, or of the loop.
public final class NettyLoop implements EventLoop, AutoCloseable {
    /** A loop that takes connections, and what makes the listener of each. */
    public record Acceptor(NettyLoop loop, Function<Link, Link.Listener> listeners) {}

    private static final int MAX_SCRATCH_BYTES = 2 * SizeLimits.FRAME_TARGET_BYTES;

    private final EventLoopGroup group;
    private final io.netty.channel.EventLoop thread;
    private final @Nullable Tls tls;
    private final Consumer<Throwable> onFailure;
    private final AsyncResolver resolver = new AsyncResolver(this);
    private final WarningLimiter warnings = new WarningLimiter();
    private Encoder scratch = new Encoder();
    private volatile boolean stopped;
    private volatile @Nullable Channel listening;

    /** Anything that a task or a listener throws, but for malformed input, goes to {@code onFailure}. */
    public NettyLoop(String name, boolean daemon, @Nullable Tls tls, Consumer<Throwable> onFailure) {
        this.tls = tls;
        this.group =
                new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory(name, daemon), NioIoHandler.newFactory());
        this.thread = group.next();
        this.onFailure = onFailure;
    }

    @Override
    public void execute(Runnable task) {
        try {
            thread.execute(() -> guard(task));
        } catch (RejectedExecutionException afterClose) {
            // A stopped loop runs nothing.
        }
    }

    @Override
    public void schedule(long delayMillis, Runnable task) {
        thread.schedule(() -> guard(task), delayMillis, TimeUnit.MILLISECONDS);
    }

    boolean hasTls() {
        return tls != null;
    }

    boolean mayWarn(String cause) {
        return warnings.allows(cause, monotonicMillis());
    }

    @Override
    public long monotonicMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    @Override
    public Link connect(Node node, Link.Listener listener) {
        NettyLink link = new NettyLink(this, self -> listener);
        link.connecting(new Bootstrap()
                .group(thread)
                .channel(NioSocketChannel.class)
                .resolver(resolver)
                .handler(pipeline(() -> link, secure -> secure.calling(node)))
                .connect(node.host(), node.port()));
        return link;
    }

    /** Binds the address, and has each new connection heard by a listener of its own. Not for the loop's thread. */
    public void listen(InetSocketAddress address, Function<Link, Link.Listener> acceptor) throws IOException {
        Acceptor always = new Acceptor(this, acceptor);
        listen(address, () -> always);
    }

    /** As {@link #listen(InetSocketAddress, Function)}, but each connection goes to the loop that is chosen when it comes. */
    public void listen(InetSocketAddress address, Supplier<Acceptor> choice) throws IOException {
        ChannelFuture bound = new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .handler(new ChannelInboundHandlerAdapter() {
                    @Override
                    public void channelRead(ChannelHandlerContext context, Object accepted) {
                        Acceptor acceptor = choice.get();
                        acceptor.loop().adopt((Channel) accepted, acceptor.listeners());
                    }
                })
                // The handler above passes nothing on to it.
                .childHandler(new ChannelInboundHandlerAdapter())
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(describe(bound.cause()), bound.cause());
        }
        listening = bound.channel();
    }

    /** Runs no more protocol code from now on. Any thread may call it. */
    public void stop() {
        stopped = true;
    }

    public boolean isStopped() {
        return stopped;
    }

    /** Closes the sockets and waits for the thread. Not for the loop's thread. */
    @Override
    public void close() {
        stop();
        Channel port = listening;
        if (port != null && port.isOpen()) {
            // Or a connection accepted during the shutdown finds no thread, which Netty logs.
            port.close().awaitUninterruptibly();
        }
        group.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    private void adopt(Channel accepted, Function<Link, Link.Listener> listeners) {
        accepted.pipeline().addLast(pipeline(() -> new NettyLink(this, listeners), Tls::answering));
        // Netty closes a channel that it cannot register.
        thread.register(accepted);
    }

    PeerIdentity peerOn(Channel channel) {
        SslHandler handler = channel.pipeline().get(SslHandler.class);
        if (tls != null && handler == null) {
            throw new MalformedException("it has hung up");
        }
        return tls == null ? PeerIdentity.UNKNOWN : tls.peerOf(handler);
    }

    private ChannelInitializer<Channel> pipeline(Supplier<NettyLink> link, Function<Tls, SslHandler> side) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                if (tls != null) {
                    channel.pipeline().addLast(side.apply(tls));
                }
                channel.pipeline().addLast(link.get());
            }
        };
    }

    /** The frame's bytes, until the next call. */
    ByteSlice encode(Frame frame) {
        frame.write(scratch.clear());
        ByteSlice bytes = scratch.done();
        if (bytes.length() > MAX_SCRATCH_BYTES) {
            scratch = new Encoder();
        }
        return bytes;
    }

    /** Runs protocol code. After one failure its state may be half changed, so nothing more runs. */
    void guard(Runnable task) {
        if (stopped) {
            return;
        }
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            fail(e);
        } finally {
            // A handler that ran here may have left an interrupt.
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

    static String describe(Throwable cause) {
        return Objects.toString(cause.getMessage(), cause.getClass().getSimpleName());
    }
}
