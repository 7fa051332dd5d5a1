package dev.rookery.benchmarks.recovery;

import static java.util.Objects.requireNonNull;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.cluster.ServerCluster;
import dev.rookery.benchmarks.load.ArrivalProcess;
import dev.rookery.benchmarks.load.CommandLoad;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Writes to uniformly drawn keys in the background, and records when each write was answered. */
final class BackgroundWrites implements AutoCloseable {
    private interface Loop {
        double run(CommandLoad<Command<?>> load, Supplier<Command<?>> writes) throws InterruptedException;
    }

    private static final int OUTSTANDING = 1024;
    private static final Duration LONGEST = Duration.ofMinutes(20);

    final ThroughputTimeline timeline = new ThroughputTimeline((int) LONGEST.toMillis());

    private final long startNanos = System.nanoTime();
    private final ServerCluster cluster;
    private final Client client;
    private final FutureTask<Double> load;

    /** A closed loop. */
    static BackgroundWrites full(Dataset data) {
        return new BackgroundWrites(data, (load, writes) -> load.rate(writes, OUTSTANDING, LONGEST));
    }

    /** An open loop. */
    static BackgroundWrites at(double perSecond, Dataset data) {
        return new BackgroundWrites(
                data,
                (load, writes) -> load.latency(writes, write -> false, ArrivalProcess.POISSON, perSecond, LONGEST)
                        .medianMicros());
    }

    private BackgroundWrites(Dataset data, Loop loop) {
        cluster = data.cluster();
        client = data.connect();
        SplittableRandom random = new SplittableRandom(1);
        CommandLoad<Command<?>> writes =
                new CommandLoad<>(put -> client.submit(put).thenAccept(before -> {
                    Dataset.requireKept(put, before);
                    timeline.add(nowMillis());
                }));
        load = new FutureTask<>(() -> loop.run(writes, () -> data.put(random.nextInt(data.keys()))));
        new Thread(load, "traffic").start();
    }

    /** The milliseconds since the writes began. */
    int nowMillis() {
        return (int) TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    }

    /** Waits for an answer that comes after this call, so that every stall until now has ended. */
    void awaitAnswer() throws InterruptedException {
        int from = nowMillis() + 1;
        cluster.await(
                "an answer",
                () -> load.isDone()
                        || timeline.perSecond(ThroughputTimeline.span(from, Math.max(from, nowMillis()))) > 0);
    }

    /** Stops the writes, and fails the benchmark if they had already stopped. */
    @Override
    public void close() throws InterruptedException {
        try (client) {
            if (!load.cancel(true)) {
                load.get();
                throw new BenchmarkFailedException("The run outlasted its load.");
            }
        } catch (ExecutionException e) {
            throw new BenchmarkFailedException(
                    String.valueOf(requireNonNull(e.getCause()).getMessage()), e);
        }
    }
}
