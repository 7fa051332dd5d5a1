package dev.rookery.internal.volery.gateway;

import dev.rookery.ClusterConfig;
import dev.rookery.Health;
import dev.rookery.internal.volery.tree.CountNodes;
import dev.rookery.internal.volery.tree.Shards;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway: its listening socket, its connections, and the state that they share. */
@SuppressWarnings("FutureReturnValueIgnored") // Closing and the periodic check do not fail.
public final class GatewayServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GatewayServer.class);
    private static final long CHECK_INTERVAL_MILLIS = 100;
    private static final long HEALTH_TIMEOUT_MILLIS = 10_000;
    private static final int SESSION_CLIENT_THREADS = 8;

    /**
     * A connection has at most one command and one renewal in flight, but those of closed connections may still be
     * queued.
     */
    private static final int WAITING_PER_CONNECTION = 4;

    final GatewaySettings settings;
    final ShardLocality locality;
    final ChangeFeed feed;
    final SeriesSender series;
    final LargeListings listings = new LargeListings(this);
    final ClusterProbe probe;
    final GatewayRoster roster;
    final FourLetterCommands words;
    final Latencies latencies = new Latencies();
    final SecureRandom random = new SecureRandom();

    /** Sends the clients' calls. This client never subscribes, so its reads can skip the log. */
    final NonBlockingClient callClient;

    /** Sends session commands and serves the change feed, which must not queue behind calls. */
    final NonBlockingClient sessionClient;

    long received;
    long sent;
    long refused;

    /** Reads for monitoring. It is apart, so that a busy gateway does not look like a cluster that is down. */
    private final NonBlockingClient monitorClient;

    @SuppressWarnings("deprecation") // Netty 4.1 lacks the class that replaces it.
    private final EventLoopGroup group =
            new io.netty.channel.nio.NioEventLoopGroup(1, new DefaultThreadFactory("volery-gateway"));

    private final Set<GatewayConnection> connections = new HashSet<>();
    private final Map<Long, GatewayConnection> bySession = new HashMap<>();
    private final InetSocketAddress address;
    private final String clusterName;
    private @Nullable GatewayMeters meters;
    private long zxid;
    private String lastRefusal = "";

    public GatewayServer(ClusterConfig config, GatewaySettings settings) {
        EventLoop loop = group.next();
        int maxWaiting = WAITING_PER_CONNECTION * settings.maxConnections() + 2 * Shards.COUNT;
        this.settings = settings;
        this.locality = new ShardLocality(config);
        this.callClient = new NonBlockingClient(config, loop, 1, maxWaiting);
        this.sessionClient = new NonBlockingClient(config, loop, SESSION_CLIENT_THREADS, maxWaiting);
        this.feed = new ChangeFeed(sessionClient, loop, locality);
        this.series = new SeriesSender(this, config, loop);
        this.monitorClient = new NonBlockingClient(config, loop, 1, 2 * Shards.COUNT);
        this.probe = new ClusterProbe(monitorClient, loop);
        this.roster = new GatewayRoster(sessionClient, loop);
        this.words = new FourLetterCommands(this, new DataSize(monitorClient, loop));
        this.clusterName = config.name();
        ChannelFuture bound = new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                // No connection is accepted before this constructor has set every field.
                .option(ChannelOption.AUTO_READ, false)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        accept(channel);
                    }
                })
                .bind(settings.address())
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            close();
            InetSocketAddress asked = settings.address();
            throw new UncheckedIOException(
                    "Cannot listen on " + asked.getHostString() + ":" + asked.getPort() + " ("
                            + bound.cause().getMessage() + "); choose another port.",
                    new IOException(bound.cause()));
        }
        this.address = (InetSocketAddress) bound.channel().localAddress();
        loop.scheduleWithFixedDelay(
                this::checkConnections, CHECK_INTERVAL_MILLIS, CHECK_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
        roster.start();
        bound.channel().config().setAutoRead(true);
    }

    /** See {@link dev.rookery.volery.Gateway#health}. Any thread but the event loop's may call it. */
    public Health health() {
        CompletableFuture<Health> health = new CompletableFuture<>();
        try {
            group.execute(
                    () -> probe.ask(totals -> health.complete(isReady(totals) ? Health.READY : Health.NOT_READY)));
        } catch (RejectedExecutionException closed) {
            return Health.DOWN;
        }
        return health.completeOnTimeout(Health.DOWN, HEALTH_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)
                .join();
    }

    /** Any thread may call it. */
    public synchronized void publishMetrics(MeterRegistry registry) {
        if (meters != null || group.isShuttingDown()) {
            throw new IllegalStateException("The gateway is closed, or already publishes its meters.");
        }
        meters = new GatewayMeters(
                registry, Tags.of("cluster", clusterName, "port", Integer.toString(address.getPort())));
        meters.start(this, group.next());
    }

    public InetSocketAddress address() {
        return address;
    }

    @Override
    public synchronized void close() {
        group.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly();
        roster.leave();
        callClient.close();
        series.close();
        sessionClient.close();
        monitorClient.close();
        if (meters != null) {
            meters.close();
        }
    }

    static long millis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    /**
     * The highest zxid that any connection has seen. New writes get higher zxids, so they are in real-time order even
     * if the servers' clocks differ.
     */
    long zxid() {
        return zxid;
    }

    void observeZxid(long seen) {
        zxid = Math.max(zxid, seen);
    }

    /**
     * Closes the session's previous connection at this gateway. A connection at another gateway learns of the move at
     * its next write or renewal.
     */
    void attached(SessionLease lease, GatewayConnection connection) {
        GatewayConnection other = bySession.put(lease.session, connection);
        if (other != null) {
            other.close();
        }
    }

    void closed(GatewayConnection connection) {
        connections.remove(connection);
        SessionLease lease = connection.lease();
        if (lease != null) {
            bySession.remove(lease.session, connection);
        }
    }

    int connectionCount() {
        return connections.size();
    }

    /** Whether a new session could start, given the answer of the {@link ClusterProbe}. */
    boolean isReady(Optional<CountNodes.Totals> totals) {
        return totals.isPresent() && refusal().isEmpty();
    }

    long heldBytes() {
        return connections.stream().mapToLong(GatewayConnection::bytes).sum();
    }

    /** A line for each connection. With sessions, those that have none are left out. */
    String describeConnections(boolean withSessions) {
        return connections.stream()
                .filter(connection -> !withSessions || connection.lease() != null)
                .map(connection -> connection.describe(withSessions) + "\n")
                .collect(Collectors.joining());
    }

    long sum(ToLongFunction<Pipeline> measure) {
        return connections.stream()
                .flatMap(connection -> connection.pipeline().stream())
                .mapToLong(measure)
                .sum();
    }

    private void accept(Channel channel) {
        String refusal = refusal();
        if (!refusal.isEmpty() && !refusal.equals(lastRefusal)) {
            LOG.warn("The gateway turns new connections away. {}", refusal);
        }
        lastRefusal = refusal;
        if (!refusal.isEmpty()) {
            refused++;
            channel.close();
        } else {
            connections.add(new GatewayConnection(this, channel));
        }
    }

    /** The reason why the gateway refuses new connections now, or an empty string if it accepts them. */
    private String refusal() {
        if (connections.size() >= settings.maxConnections()) {
            return "It has " + connections.size() + "; raise its limit, or start another.";
        }
        return settings.tls() == null ? "" : settings.tls().refusal().orElse("");
    }

    /**
     * Closes connections that have timed out. Then, while the total memory is over the limit, closes the largest
     * connection.
     */
    private void checkConnections() {
        long nowMillis = millis();
        List.copyOf(connections).forEach(connection -> connection.checkTimeout(nowMillis));
        long heldBytes = heldBytes();
        while (heldBytes > settings.maxHeldBytes()) {
            GatewayConnection largest =
                    Collections.max(connections, Comparator.comparingLong(GatewayConnection::bytes));
            long bytes = largest.bytes();
            heldBytes -= bytes;
            largest.drop("The gateway is short of memory, and it holds the most: " + bytes
                    + " bytes of calls, replies, watches and events.");
        }
    }
}
