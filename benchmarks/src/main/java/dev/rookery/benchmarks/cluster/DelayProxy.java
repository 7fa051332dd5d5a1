package dev.rookery.benchmarks.cluster;

import dev.rookery.Node;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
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
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Simulates the network between partitions: forwards TCP connections, counts their bytes, and delays them in each
 * direction. Flow control between the partitions bounds the buffered bytes.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes both connections.
final class DelayProxy implements AutoCloseable {
    private final EventLoopGroup thread =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("relay", true), NioIoHandler.newFactory());
    private final AtomicLong bytes = new AtomicLong();
    private final Duration delay;

    DelayProxy(Duration delay) {
        this.delay = delay;
    }

    /** Listens at the address of {@code front}, and connects each caller to {@code node}. */
    void open(Node front, Node node) {
        new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                .childOption(ChannelOption.AUTO_READ, false)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel caller) {
                        connect(caller, node);
                    }
                })
                .bind(front.host(), front.port())
                .syncUninterruptibly();
    }

    /** The bytes received so far, in both directions. */
    long bytes() {
        return bytes.get();
    }

    @Override
    public void close() {
        thread.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    private void connect(Channel caller, Node node) {
        ChannelFuture callee = new Bootstrap()
                .group(thread)
                .channel(NioSocketChannel.class)
                .handler(new Forward(caller))
                .connect(node.host(), node.port());
        caller.pipeline().addLast(new Forward(callee.channel()));
        callee.addListener(connected -> {
            if (connected.isSuccess()) {
                caller.config().setAutoRead(true);
            } else {
                caller.close();
            }
        });
    }

    private final class Forward extends ChannelInboundHandlerAdapter {
        private final Channel to;

        Forward(Channel to) {
            this.to = to;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object data) {
            bytes.addAndGet(((ByteBuf) data).readableBytes());
            later(() -> to.writeAndFlush(data));
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            later(to::close);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }

        /** One thread and one delay keep the order. */
        private void later(Runnable task) {
            thread.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
        }
    }
}
