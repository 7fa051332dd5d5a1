package dev.rookery.internal.server;

import static java.util.Objects.requireNonNull;

import dev.rookery.ClusterConfig;
import dev.rookery.Faults;
import dev.rookery.Node;
import dev.rookery.StateMachine;
import dev.rookery.internal.consensus.Engine;
import dev.rookery.internal.consensus.EngineProvider;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.environment.DivergedException;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.execution.ReplicaFatalError;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.plugins.ByzantineProvider;
import dev.rookery.internal.plugins.Engines;
import dev.rookery.internal.protocol.ReplicaStatus.BuildInfo;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.storage.DataDirectory;
import dev.rookery.internal.storage.DiskStoreProvider;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.util.MessageText;
import dev.rookery.internal.watchdog.DiskWatchdog;
import dev.rookery.internal.watchdog.HungCommands;
import dev.rookery.internal.watchdog.JoinMonitor;
import dev.rookery.internal.watchdog.LeaderEligibility;
import dev.rookery.internal.watchdog.LoopWatchdog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a {@link Replica} between its engine and its sockets, and stops all three on the first fault. */
public final class ReplicaServer {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaServer.class);
    public static final int CAPACITY = 16_384;

    /** The system property with which an operator lets new results replace acknowledged ones. */
    public static final String ACCEPT_PROPERTY = "rookery.accept-new-results";

    /** How long to wait for the engine and the files to close, in case the disk hangs unnoticed. */
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(20);

    /** The same wait, if the disk is known to hang. */
    private static final Duration HUNG_DISK_CLOSE_TIMEOUT = Duration.ofSeconds(1);

    /** The system property with which an operator names logged commands that must not run. */
    private static final String SKIP_PROPERTY = "rookery.skip-commands";

    private final ClusterConfig config;
    private final Node self;
    private final NettyLoop loop;
    private final BackgroundWork background;

    private final AtomicReference<@Nullable Throwable> fault = new AtomicReference<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private final CompletableFuture<LogPosition> recovered = new CompletableFuture<>();
    private final EngineRunner<?> runner;
    private final ReplicaEngineListener engineListener;
    private final @Nullable DurableEngineRunner durable;
    private final ReplicaStoreFactory stores;
    private final Problems problems;
    private final JoinMonitor joinMonitor;
    private final ServerControl control;
    private final LeaderEligibility eligibility = new LeaderEligibility();
    private final ServerEnvironment environment;
    private final HungCommands hungCommands;
    private final LoopWatchdog watchdog;
    private final DiskWatchdog diskWatchdog;

    private volatile @Nullable Replica replica;
    private boolean closed;

    private ReplicaServer(ClusterConfig config, Node self, @Nullable Tls tls, EngineProvider provider) {
        DataDirectory directory = provider instanceof EngineProvider.Durable ? DataDirectory.open(config, self) : null;
        this.config = config;
        this.self = self;
        this.problems = new Problems(self.name());
        this.background = new BackgroundWork(self.name(), this::fail);
        this.loop = new NettyLoop(
                "rookery-" + self.name(),
                false,
                tls,
                NettyLoop.ioThreadsFor(Runtime.getRuntime().availableProcessors()),
                this::fail);
        this.hungCommands = new HungCommands(directory == null ? null : directory.root());
        NettyLoop watching = new NettyLoop("rookery-" + self.name() + "-watchdog", true, tls, this::fail);
        this.watchdog = new LoopWatchdog(config, self, loop, watching, problems, new StallListener());
        this.diskWatchdog =
                new DiskWatchdog(watching, background::runUnlessClosed, config.leaderTimeout(), problems, eligibility);
        this.stores = new ReplicaStoreFactory(config, self, directory, diskWatchdog, this::fail);
        this.durable = directory == null
                ? null
                : new DurableEngineRunner(
                        (EngineProvider.Durable) provider,
                        config,
                        self,
                        tls,
                        directory,
                        new SnapshotStorage(directory, stores, diskWatchdog));
        this.runner =
                durable == null ? new EngineRunner<>(Engine.class, provider, config, self, tls, null) : durable.runner;
        this.control = new ServerControl(
                config, self, loop, () -> requireNonNull(replica), durable, tls, problems, diskWatchdog);
        this.joinMonitor = new JoinMonitor(config, self, loop, problems, tls);
        this.engineListener = new ReplicaEngineListener(
                loop, () -> requireNonNull(replica), durable, problems, joinMonitor, diskWatchdog, this::fail);
        this.environment = new ServerEnvironment(
                config,
                self,
                loop,
                runner.engine,
                durable,
                stores,
                background,
                problems,
                eligibility,
                hungCommands,
                diskWatchdog,
                control::metrics,
                engineListener::lastEntryNanos,
                this::fail);
    }

    public static ReplicaServer start(ClusterConfig settings, Node self, StateMachine machine) {
        ClusterConfig config = settings.toBuilder().identity(self.name()).build();
        ByzantineProvider byzantine = config.faults() == Faults.BYZANTINE ? ByzantineProvider.load() : null;
        EngineProvider provider = Engines.named(config.engine());
        if (ReplicaStoreFactory.usesDisk(config, self)) {
            DiskStoreProvider.load();
        }
        Tls tls = BindPolicy.check(config, self);
        ReplicaServer host = new ReplicaServer(config, self, tls, provider);
        try {
            host.open(byzantine, machine, tls);
            host.joinMonitor.start(requireNonNull(host.replica));
        } catch (RuntimeException | Error e) {
            host.crash();
            throw e;
        }
        LOG.info(
                "{} of the cluster {} listens on {}:{} with build {}. Engine {}: {}",
                self.name(),
                config.name(),
                self.host(),
                self.port(),
                BuildInfo.format(requireNonNull(host.replica).state().executor().build()),
                provider.name(),
                Engines.guarantees(config));
        if (BindPolicy.isOutOfReach(config, self)) {
            LOG.warn(
                    "{} is loopback here, so nodes on other hosts cannot reach {}; correct its host, or /etc/hosts.",
                    self.host(),
                    self.name());
        }
        return host;
    }

    public CompletableFuture<Void> stopped() {
        return stopped.copy();
    }

    public ServerControl control() {
        return control;
    }

    /** Stops after a last snapshot, so that the next start has no command to run again. */
    public void close() {
        synchronized (this) {
            boolean answers = !loop.isStopped() && !watchdog.isStalled();
            if (answers && durable != null) {
                control.saveBeforeStop(() -> eligibility.set(LeaderEligibility.Obstacle.STOPPING, true));
            } else if (answers) {
                control.finishIfStandbysDepend();
            }
        }
        crash();
    }

    /** Stops at once. */
    public void crash() {
        release();
        Throwable cause = fault.get();
        if (cause == null) {
            stopped.complete(null);
        } else {
            stopped.completeExceptionally(cause);
        }
    }

    public static Set<String> commandsToSkip() {
        return Pattern.compile("[,\\s]+")
                .splitAsStream(System.getProperty(SKIP_PROPERTY, ""))
                .filter(id -> !id.isEmpty())
                .collect(Collectors.toUnmodifiableSet());
    }

    static UncheckedIOException portTaken(Node self, int port, IOException cause) {
        return new UncheckedIOException(
                self.name() + " cannot listen on " + self.host() + ":" + port + " (" + cause.getMessage()
                        + "); free the port, or choose another address.",
                cause);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If the engine never starts, there is nothing to notify.
    private synchronized void open(@Nullable ByzantineProvider byzantine, StateMachine machine, @Nullable Tls tls) {
        runner.engine.thenAccept(eligibility::started);
        if (durable == null) {
            DataDirectory.requireNone(config, self);
        }
        if (byzantine != null) {
            Replica started = byzantine.startReplica(
                    config, self, machine, environment, requireNonNull(tls).signer(), joinMonitor::linkChanged);
            replica = started;
            listen(started);
            return;
        }
        Replica opened = new Replica(config, self, machine, environment);
        replica = opened;
        if (durable == null) {
            listen(opened);
            runner.start(runner.configuredMembers(), LogPosition.START, engineListener);
        } else {
            LogPosition snapshot = recover(opened);
            listen(opened);
            durable.start(loop, snapshot, engineListener);
            durable.watchFiles(problems);
        }
    }

    private void listen(Replica opened) {
        try {
            watchdog.start(opened);
            diskWatchdog.start();
        } catch (IOException e) {
            throw portTaken(self, self.port(), e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure stops the loop, which fails the future.
    private LogPosition recover(Replica opened) {
        loop.execute(() -> opened.recover().thenAccept(recovered::complete));
        try {
            return recovered.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause
                    ? cause
                    : new IllegalArgumentException(
                            self.name() + " cannot load its snapshot: "
                                    + requireNonNull(e.getCause()).getMessage(),
                            e.getCause());
        }
    }

    private synchronized void release() {
        if (closed) {
            return;
        }
        closed = true;
        loop.stop();
        runner.engine.cancel(false);
        engineListener.unblock();
        watchdog.close();
        Threads.runOrAbandon("rookery-" + self.name() + "-stop-loop", Threads.STOP_TIMEOUT, loop::close);
        control.close();
        environment.close();
        Replica opened = replica;
        if (opened != null) {
            opened.close();
        }
        Threads.runOrAbandon(
                "rookery-" + self.name() + "-stop-engine",
                problems.has(Problems.Kind.STORAGE) ? HUNG_DISK_CLOSE_TIMEOUT : CLOSE_TIMEOUT,
                this::closeEngineAndFiles);
    }

    /**
     * If the disk hangs, this returns when the disk recovers. The directory stays locked until then, since Ratis may
     * still write to it.
     */
    private void closeEngineAndFiles() {
        try {
            if (durable != null) {
                durable.stopThreads();
            }
            runner.close();
            background.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            stores.close();
            if (durable != null) {
                durable.closeDirectory();
            }
        }
    }

    private void fail(Throwable cause) {
        boolean isFirst = !loop.isStopped() && fault.compareAndSet(null, cause);
        // Every caller stops the loop, so that none goes on to publish a result of the fault.
        loop.stop();
        if (!isFirst) {
            return;
        }
        if (durable != null && recovered.completeExceptionally(cause)) {
            return;
        }

        Replica opened = replica;
        if (cause instanceof OutOfMemoryError && opened != null) {
            opened.runningCommands()
                    .forEach(command ->
                            LOG.error("{} ran out of memory while it ran the command {}", self.name(), command));
        }
        boolean explained = cause instanceof DivergedException
                || cause instanceof ReplicaFatalError
                || cause instanceof UncheckedIOException
                || cause instanceof IOException;
        if (explained) {
            LOG.error("{} stops: {}", self.name(), MessageText.line(String.valueOf(cause.getMessage())));
        } else {
            LOG.error("{} stops: {}", self.name(), MessageText.line(String.valueOf(cause)), cause);
        }
        // Closing waits for the thread that failed, so it must run on another thread.
        new Thread(this::crash, "rookery-" + self.name() + "-stop").start();
    }

    private final class StallListener implements LoopWatchdog.Listener {
        @Override
        public void stalled(@Nullable String commandType) {
            eligibility.set(LeaderEligibility.Obstacle.STALLED_LOOP, true);
            if (commandType != null && !diskWatchdog.holdsUpSnapshot()) {
                control.metrics().stuck(List.of(commandType));
                background.runUnlessClosed(() -> hungCommands.add(commandType));
            }
        }

        @Override
        public void resumed() {
            eligibility.set(LeaderEligibility.Obstacle.STALLED_LOOP, false);
        }
    }
}
