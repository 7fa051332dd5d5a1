package dev.rookery.internal.host;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.internal.engine.Engine;
import dev.rookery.internal.engine.EngineHost;
import dev.rookery.internal.engine.EngineProvider;
import dev.rookery.internal.engine.EngineSettings;
import dev.rookery.internal.net.Handshake;
import dev.rookery.internal.net.Loop;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.replica.Environment;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.snapshot.Spool;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Text;
import dev.rookery.scheduling.Scheduler;
import dev.rookery.scheduling.Schedulers;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link Replica} between its engine and its sockets, and stops all three on the first fault. */
public final class ReplicaHost {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaHost.class);
    private static final int CAPACITY = 16_384;
    private static final int MAX_UNREAD_BYTES = 4 << 20;
    /** What a delivery weighs besides its entries, so that empty ones are bounded too. */
    private static final int DELIVERY_BYTES = 1024;

    private final ClusterConfig config;
    private final Node self;
    private final NettyLoop loop;
    private final ExecutorService background;
    private final Semaphore unreadRoom = new Semaphore(MAX_UNREAD_BYTES);
    private final List<FileSpool> spools = new ArrayList<>();
    private final AtomicReference<@Nullable Throwable> fault = new AtomicReference<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final CompletableFuture<Engine> engine = new CompletableFuture<>();
    private volatile @Nullable Replica replica;
    private boolean closed;

    private ReplicaHost(ClusterConfig config, Node self) {
        this.config = config;
        this.self = self;
        this.loop = new NettyLoop("rookery-" + self.name(), false, this::fail);
        this.background =
                Executors.newSingleThreadExecutor(new DefaultThreadFactory("rookery-" + self.name() + "-cuts", true));
    }

    public static ReplicaHost start(ClusterConfig config, Node self, StateMachine machine) {
        EngineProvider provider = engineNamed(config.engine());
        ReplicaHost host = new ReplicaHost(config, self);
        try {
            host.open(provider, machine);
        } catch (RuntimeException | Error e) {
            host.close();
            throw e;
        }
        LOG.info(
                "{} of the cluster {} listens on {}:{}. Engine {}: {}",
                self.name(),
                config.name(),
                self.host(),
                self.port(),
                provider.name(),
                provider.promise());
        return host;
    }

    public CompletableFuture<Void> stopped() {
        return stopped.copy();
    }

    public void close() {
        release();
        Throwable cause = fault.get();
        if (cause == null) {
            stopped.complete(null);
        } else {
            stopped.completeExceptionally(cause);
        }
    }

    private synchronized void open(EngineProvider provider, StateMachine machine) {
        Replica opened = new Replica(config, self, machine, new RealEnvironment());
        replica = opened;
        List<InetSocketAddress> members = config.nodes(self.partition()).stream()
                .map(node -> new InetSocketAddress(node.host(), node.enginePort()))
                .toList();
        String group = "partition " + self.partition() + " of " + config.name() + " (" + Handshake.terms(config) + ")";
        int port = self.port();
        try {
            loop.listen(new InetSocketAddress(self.host(), port), opened::accept);
            port = self.enginePort();
            EngineSettings settings = new EngineSettings(
                    group,
                    self.replica(),
                    members,
                    new Limits(config.maxCommandBytes()).maxEntryBytes(),
                    config.leaderTimeout());
            engine.complete(provider.start(settings, new EngineSide(opened)));
        } catch (IOException e) {
            throw new UncheckedIOException(
                    self.name() + " cannot listen on " + self.host() + ":" + port + " (" + e.getMessage()
                            + "); free the port, or choose another address.",
                    e);
        }
    }

    private synchronized void release() {
        if (closed) {
            return;
        }
        closed = true;
        loop.stop();
        engine.cancel(false);
        // Frees an engine that waits to deliver, and all its later deliveries.
        unreadRoom.release(MAX_UNREAD_BYTES);
        loop.close();
        if (!engine.isCancelled()) {
            engine.join().close();
        }
        Replica opened = replica;
        if (opened != null) {
            opened.close();
        }
        spools.forEach(FileSpool::close);
        background.shutdownNow();
        try {
            background.awaitTermination(1, TimeUnit.MINUTES);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void fail(Throwable cause) {
        if (!loop.isStopped() && fault.compareAndSet(null, cause)) {
            loop.stop();
            LOG.error("{} stops: {}", self.name(), Text.line(String.valueOf(cause)), cause);
            // The thread that failed is one of those that closing waits for.
            new Thread(this::close, "rookery-" + self.name() + "-stop").start();
        }
    }

    private static EngineProvider engineNamed(String name) {
        List<EngineProvider> providers =
                ServiceLoader.load(EngineProvider.class, ReplicaHost.class.getClassLoader()).stream()
                        .map(ServiceLoader.Provider::get)
                        .toList();
        return providers.stream()
                .filter(provider -> provider.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no engine " + Text.quote(name)
                        + (providers.isEmpty()
                                ? "; put dev.rookery:rookery on the class path."
                                : "; use "
                                        + providers.stream()
                                                .map(EngineProvider::name)
                                                .collect(Collectors.joining(" or "))
                                        + ".")));
    }

    private final class EngineSide implements EngineHost {
        private final Replica target;

        EngineSide(Replica target) {
            this.target = target;
        }

        @Override
        public void deliver(long position, List<byte[]> entries) throws InterruptedException {
            if (loop.isStopped()) {
                return;
            }
            int weight = (int) Math.min(
                    MAX_UNREAD_BYTES,
                    DELIVERY_BYTES
                            + entries.stream().mapToLong(entry -> entry.length).sum());
            unreadRoom.acquire(weight);
            loop.execute(() -> target.deliver(position, entries, () -> unreadRoom.release(weight)));
        }

        @Override
        public void leaderChanged(int leader) {
            loop.execute(() -> target.leaderChanged(leader));
        }

        @Override
        public CompletableFuture<Long> restore(int peer, long minPosition) {
            return CompletableFuture.completedFuture(peer)
                    .thenComposeAsync(donor -> restoreNow(donor, minPosition), loop);
        }

        @Override
        public void failed(Throwable cause) {
            fail(cause);
        }

        private CompletableFuture<Long> restoreNow(int peer, long minPosition) {
            try {
                return target.restore(peer, minPosition);
            } catch (RuntimeException | Error e) {
                // The future would swallow it, and leave the replica half replaced.
                fail(e);
                throw e;
            }
        }
    }

    private final class RealEnvironment implements Environment {
        private final SecureRandom random = new SecureRandom();

        @Override
        public Loop loop() {
            return loop;
        }

        @Override
        public void propose(byte[] entry) {
            // An engine can name its leader a moment before its start returns.
            engine.join().propose(entry);
        }

        @Override
        public long wallMillis() {
            return System.currentTimeMillis();
        }

        @Override
        public long nonce() {
            return random.nextLong();
        }

        @Override
        public int capacity() {
            return CAPACITY;
        }

        @Override
        public Scheduler startScheduler() {
            return Schedulers.builder()
                    .workers(config.workers())
                    .capacity(CAPACITY)
                    .threadName("rookery-" + self.name() + "-worker")
                    .onFailure(ReplicaHost.this::fail)
                    .start(config.scheduler());
        }

        @Override
        public void inBackground(Runnable task) {
            background.execute(() -> {
                try {
                    task.run();
                } catch (RuntimeException | Error e) {
                    fail(e);
                }
            });
        }

        @Override
        public Spool newSpool() {
            spools.removeIf(FileSpool::isClosed);
            FileSpool spool = new FileSpool();
            spools.add(spool);
            return spool;
        }
    }
}
