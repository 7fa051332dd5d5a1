package dev.rookery.internal.server;

import dev.rookery.ClusterConfig;
import dev.rookery.Health;
import dev.rookery.Node;
import dev.rookery.internal.admin.SuccessorSelector;
import dev.rookery.internal.environment.DurableStorage;
import dev.rookery.internal.environment.MetricsListener;
import dev.rookery.internal.environment.Problems;
import dev.rookery.internal.metrics.ReplicaMetrics;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.release.ActiveBuild;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.util.MessageText;
import dev.rookery.internal.watchdog.DiskWatchdog;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the hosting process asks of a replica: its health, its meters, and to drain. Not for the loop's thread. */
public final class ServerControl {
    private static final Logger LOG = LoggerFactory.getLogger(ServerControl.class);
    private static final Duration LOOP_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration POLL = Duration.ofMillis(5);
    private static final Duration SHORT_TIMEOUT = Duration.ofMillis(100);

    private final ClusterConfig config;
    private final Node self;
    private final NettyLoop loop;
    private final Supplier<Replica> replica;
    private final @Nullable DurableStorage storage;
    private final @Nullable Tls tls;
    private final Problems problems;
    private final DiskWatchdog disk;
    private final AtomicReference<@Nullable MeterRegistry> registry = new AtomicReference<>();
    private volatile @Nullable ReplicaMetrics metrics;

    ServerControl(
            ClusterConfig config,
            Node self,
            NettyLoop loop,
            Supplier<Replica> replica,
            @Nullable DurableStorage storage,
            @Nullable Tls tls,
            Problems problems,
            DiskWatchdog disk) {
        this.problems = problems;
        this.disk = disk;
        this.config = config;
        this.self = self;
        this.loop = loop;
        this.replica = replica;
        this.storage = storage;
        this.tls = tls;
    }

    public Health health() {
        if (disk.hasTimedOut()) {
            return Health.DOWN;
        }
        return ask(
                        () -> replica.get().needsRestart()
                                ? Health.DOWN
                                : replica.get().status().ready() ? Health.READY : Health.NOT_READY,
                        LOOP_TIMEOUT)
                .orElse(Health.DOWN);
    }

    /** The replica's current problems, or the empty string. */
    public String problems() {
        return problems.describe();
    }

    public void publishMetrics(MeterRegistry to) {
        if (!registry.compareAndSet(null, to)) {
            throw new IllegalStateException(
                    "The server has a registry already; use a CompositeMeterRegistry for several.");
        }
        ask(
                () -> metrics = new ReplicaMetrics(to, config, self, loop, replica.get()::status, problems, tls),
                LOOP_TIMEOUT);
    }

    public void drain() {
        finishCommands();
        if (storage != null && leads()) {
            successor().ifPresentOrElse(successor -> transferLeadership(storage, successor), this::awaitStandby);
        }
    }

    /**
     * Writes a snapshot of all that has been committed, unless that cannot be done.
     *
     * @param beforeWriting runs once the followers have been told of the last commit
     */
    void saveBeforeStop(Runnable beforeWriting) {
        boolean finished = finishCommands();
        ask(() -> replica.get().catchUp(), config.leaderTimeout())
                .ifPresent(caughtUp -> await(caughtUp, config.leaderTimeout()));
        beforeWriting.run();
        CompletableFuture<String> failure = ask(() -> replica.get().saveSnapshot(), LOOP_TIMEOUT)
                .orElseGet(() -> CompletableFuture.failedFuture(new IOException("its protocol thread does not answer")))
                .handle((position, cause) -> cause == null ? "" : String.valueOf(cause.getMessage()));
        long written = -1;
        while (!failure.isDone()
                && !loop.isStopped()
                && written != replica.get().snapshotProgress()) {
            written = replica.get().snapshotProgress();
            await(failure, problems.has(Problems.Kind.STORAGE) ? SHORT_TIMEOUT : LOOP_TIMEOUT);
        }
        String why = failure.getNow("its disk does not answer");
        if (!why.isEmpty()) {
            LOG.warn(
                    "{} stops without a snapshot, so its next start runs part of the log again: {}",
                    self.name(),
                    MessageText.line(why));
        }
        if (finished) {
            // Peers that got their signal at the same time may need this replica's vote by now.
            finishCommands();
        }
    }

    /** For an engine in memory. Standbys cannot finish what a leader of the active build leaves open. */
    void finishIfStandbysDepend() {
        if (ask(() -> replica.get().state().activeBuild().logsEffects(), config.leaderTimeout())
                .orElse(false)) {
            finishCommands();
        }
    }

    MetricsListener metrics() {
        MetricsListener published = metrics;
        return published == null ? MetricsListener.NONE : published;
    }

    /** Removes the meters. Call it once the loop has stopped. */
    void close() {
        ReplicaMetrics published = metrics;
        if (published != null) {
            published.remove();
        }
    }

    /** Returns whether that was done in time. */
    private boolean finishCommands() {
        Duration timeout = config.leaderTimeout();
        BooleanSupplier isDrained =
                () -> ask(() -> replica.get().drain(), timeout).orElse(true);
        while (!waitUntil(isDrained, timeout)) {
            if (!ask(() -> replica.get().extendsDrain(), timeout).orElse(false)) {
                return false;
            }
        }
        return true;
    }

    private void transferLeadership(DurableStorage engine, Node successor) {
        LOG.info("{} hands over to {}", self.name(), successor.name());
        CompletableFuture<?> transfer = engine.transferLeadership(successor.replica());
        boolean done = await(transfer, config.leaderTimeout()) && !transfer.isCompletedExceptionally();
        // Waits until this replica knows the new leader, so that it can redirect its clients.
        waitUntil(
                () -> ask(() -> replica.get().follows(), config.leaderTimeout()).orElse(true),
                done ? config.leaderTimeout() : SHORT_TIMEOUT);
    }

    /** After a suspension, the engine hands over to a standby once that is ready. A stop before that costs an election. */
    private void awaitStandby() {
        Duration timeout = config.leaderTimeout();
        waitUntil(
                () -> ask(
                                () -> {
                                    ActiveBuild active = replica.get().state().activeBuild();
                                    return replica.get().follows() || !active.isSuspended() || !active.logsEffects();
                                },
                                timeout)
                        .orElse(true),
                timeout);
    }

    private boolean leads() {
        return ask(() -> replica.get().status().leader(), config.leaderTimeout())
                .orElse(false);
    }

    /**
     * Picks the next leader among the current members, which the settings may not list. Clients wait meanwhile, so a
     * member that does not answer gets little time.
     */
    private Optional<Node> successor() {
        CompletableFuture<Optional<Node>> result = new CompletableFuture<>();
        loop.execute(() -> {
            List<Node> members = replica.get().context().book().members(self.partition());
            SuccessorSelector.select(loop, config, members, self, SHORT_TIMEOUT.toMillis(), result);
        });
        await(result, config.leaderTimeout().plus(SHORT_TIMEOUT));
        return result.getNow(Optional.empty());
    }

    private static boolean waitUntil(BooleanSupplier condition, Duration timeout) {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - startNanos >= timeout.toNanos()) {
                return false;
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        return true;
    }

    /**
     * Runs the question on the loop, and rethrows what it throws. Empty if the loop has stopped or does not answer in
     * time.
     */
    private <T> Optional<T> ask(Supplier<T> question, Duration timeout) {
        if (loop.isStopped()) {
            return Optional.empty();
        }
        CompletableFuture<T> answer = CompletableFuture.supplyAsync(question, loop);
        return await(answer, timeout) ? Optional.of(answer.join()) : Optional.empty();
    }

    /** Whether the future completed in time, normally or not. */
    private static boolean await(CompletableFuture<?> future, Duration timeout) {
        try {
            future.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException reportedByFuture) {
            // The result comes from isDone().
        }
        return future.isDone();
    }
}
