package dev.rookery.internal.gateway;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.StateMachine;
import dev.rookery.internal.json.JsonCommand;
import dev.rookery.internal.json.JsonService;
import dev.rookery.internal.server.BindPolicy;
import dev.rookery.internal.socket.SocketLoop;
import dev.rookery.internal.tls.GatewayTls;
import dev.rookery.internal.util.MessageText;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running gateway. One event loop reads and writes its connections. Each open call has a thread, which parses the command,
 * waits for the cluster and encodes the reply, so no code of the service runs on the loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Closing does not fail.
public final class HttpGateway implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpGateway.class);
    private static final int MAX_OPEN_CALLS = 1024;
    private static final int MAX_CALLERS = 256;
    private static final long DRAIN_SECONDS = 5;

    /** A body is copied and decoded several times on its way, so the bodies themselves get a small share of the heap. */
    private static final int HEAP_DIVISOR = 16;

    private final HttpGatewaySettings settings;
    private final @Nullable GatewayTls tls;
    private final int maxBodyBytes;
    private final BufferBudget budget;
    private final CallerClients clients;
    private final ExecutorService threads;
    private final HttpRoutes routes;
    private final EventLoopGroup loop;
    private final Channel port;

    /** This field and the next are for the loop's thread. */
    private int connections;

    private String lastRefusal = "";

    /**
     * Starts a gateway. It connects to the cluster at the first call.
     *
     * @throws IllegalArgumentException if the settings or the certificates forbid a start
     * @throws UncheckedIOException if it cannot listen
     */
    public HttpGateway(ClusterConfig config, StateMachine service, HttpGatewaySettings settings) {
        InetSocketAddress address = checkedAddress(config, settings);
        Path certificate = settings.certificate();
        this.settings = settings;
        this.tls = certificate == null ? null : new GatewayTls(certificate, settings.clientAuthority());
        this.maxBodyBytes = JsonCommand.maxJsonBytes(config.maxCommandBytes());
        this.budget = new BufferBudget(
                Math.max(2L * maxBodyBytes, Runtime.getRuntime().maxMemory() / HEAP_DIVISOR));
        this.clients = new CallerClients(config, service.oracle(), settings, MAX_CALLERS);
        this.threads = new ThreadPoolExecutor(
                0,
                MAX_OPEN_CALLS,
                1,
                TimeUnit.MINUTES,
                new SynchronousQueue<>(),
                new DefaultThreadFactory("rookery-gateway-call", true));
        // With TLS, a browser already refuses a name that the certificate lacks.
        boolean takesOnlyLocalHosts = tls == null && address.getAddress().isLoopbackAddress();
        this.routes = new HttpRoutes(
                new JsonService(service), config.maxCommandBytes(), takesOnlyLocalHosts, threads, clients);
        this.loop = SocketLoop.nioThreads(1, new DefaultThreadFactory("rookery-gateway"));
        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        accept(channel);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        this.port = bound.channel();
        if (!bound.isSuccess()) {
            close();
            throw new UncheckedIOException(
                    "Cannot listen on " + settings.host() + ":" + settings.port() + " ("
                            + bound.cause().getMessage() + "); choose another port.",
                    new IOException(bound.cause()));
        }
    }

    /** Such as {@code http://127.0.0.1:8080}. */
    public URI uri() {
        return URI.create((tls == null ? "http://" : "https://")
                + NetUtil.toSocketAddressString(settings.host(), ((InetSocketAddress) port.localAddress()).getPort()));
    }

    /** Takes no more calls, and gives those that are open a few seconds to end. Idempotent. */
    @Override
    public synchronized void close() {
        if (threads.isShutdown()) {
            return;
        }
        port.close().awaitUninterruptibly();
        threads.shutdown();
        awaitCalls();
        clients.close();
        awaitCalls();
        // The replies that the calls have left are written before the connections close.
        loop.submit(() -> {}).awaitUninterruptibly();
        loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    private static InetSocketAddress checkedAddress(ClusterConfig config, HttpGatewaySettings settings) {
        InetSocketAddress address = new InetSocketAddress(settings.host(), settings.port());
        if (config.faults() == Faults.BYZANTINE) {
            throw new IllegalArgumentException(
                    "Byzantine mode has no gateway, since its clients trust no single process.");
        } else if (address.isUnresolved()) {
            throw new IllegalArgumentException("The gateway cannot listen on " + MessageText.quote(settings.host())
                    + ", since that name does not resolve here.");
        } else if (settings.clientAuthority() == null && !BindPolicy.allowsPlaintext(config, settings.host())) {
            throw new IllegalArgumentException(
                    "The gateway would let anyone who reaches " + settings.host()
                            + " send commands; add --tls-certificate and --tls-clients, or on a private network set allow-plaintext.");
        }
        return address;
    }

    private void accept(Channel channel) {
        String refusal = connections >= settings.maxConnections()
                ? "It has " + connections + "; raise --max-connections, or start another."
                : tls == null ? "" : tls.refusal().orElse("");
        if (!refusal.isEmpty()) {
            if (!refusal.equals(lastRefusal)) {
                LOG.warn("The gateway turns new connections away. {}", refusal);
            }
            lastRefusal = refusal;
            channel.close();
            return;
        }
        // The warning comes again only after the gateway has had room to spare.
        lastRefusal = connections <= settings.maxConnections() / 2 ? "" : lastRefusal;
        connections++;
        channel.closeFuture().addListener(closed -> connections--);
        if (tls != null) {
            channel.pipeline().addLast(tls.newHandler());
        }
        HttpConnection.serve(channel, maxBodyBytes, budget, routes::answer);
    }

    private void awaitCalls() {
        try {
            threads.awaitTermination(DRAIN_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
