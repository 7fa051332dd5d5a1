package dev.rookery.benchmarks.load;

import dev.rookery.Command;
import dev.rookery.benchmarks.Comparison;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;

/**
 * Sends commands from the calling thread. Each turn sends at least one command that counts, and waits for its last answer,
 * so no work is left over for whoever is measured next. A command that fails or hangs fails the benchmark.
 */
public final class CommandLoad {
    /** How many calls the client must allow to be open. */
    public static final int MAX_OUTSTANDING = 16_384;

    private final Function<Command<?>, CompletableFuture<?>> client;
    private final SplittableRandom arrivals = new SplittableRandom(1);

    public CommandLoad(Function<Command<?>, CompletableFuture<?>> client) {
        this.client = client;
    }

    /** A closed loop. Gives the commands per second from the first request to the last answer. */
    public double rate(Supplier<Command<?>> commands, int outstanding, Duration turn) throws InterruptedException {
        Window window = new Window(outstanding);
        long startNanos = System.nanoTime();
        long sent = 0;
        do {
            window.send(() -> client.apply(commands.get()), result -> {});
            sent++;
        } while (System.nanoTime() - startNanos < turn.toNanos());
        window.drain();
        return sent * 1e9 / (System.nanoTime() - startNanos);
    }

    /** One command at a time. Gives the median latency of those that are {@code timed}. */
    public double idleLatencyMicros(Supplier<Command<?>> commands, Predicate<Command<?>> timed, Duration turn)
            throws InterruptedException {
        Latencies latencies = new Latencies();
        long startNanos = System.nanoTime();
        boolean anyTimed = false;
        while (!anyTimed || System.nanoTime() - startNanos < turn.toNanos()) {
            Window window = new Window(1);
            anyTimed |= send(window, commands.get(), timed, System.nanoTime(), latencies);
            window.drain();
        }
        return latencies.medianMicros();
    }

    /**
     * An open loop with Poisson arrivals. Gives the median latency of the commands that are {@code timed}, from when each
     * was due: a sender that is held up hides nothing.
     */
    public double latencyMicros(
            Supplier<Command<?>> commands, Predicate<Command<?>> timed, double perSecond, Duration turn)
            throws InterruptedException {
        Window window = new Window(MAX_OUTSTANDING);
        Latencies latencies = new Latencies();
        long startNanos = System.nanoTime();
        boolean anyTimed = false;
        for (long dueNanos = startNanos;
                !anyTimed || dueNanos - startNanos < turn.toNanos();
                dueNanos += (long) (arrivals.nextExponential() * 1e9 / perSecond)) {
            Command<?> command = commands.get();
            while (dueNanos - System.nanoTime() > 0) {
                LockSupport.parkNanos(dueNanos - System.nanoTime());
            }
            anyTimed |= send(window, command, timed, dueNanos, latencies);
        }
        window.drain();
        return latencies.medianMicros();
    }

    private boolean send(
            Window window, Command<?> command, Predicate<Command<?>> timed, long dueNanos, Latencies latencies)
            throws InterruptedException {
        boolean counts = timed.test(command);
        window.send(() -> client.apply(command), result -> {
            if (counts) {
                latencies.add(System.nanoTime() - dueNanos);
            }
        });
        return counts;
    }

    /** Of one turn, whose length bounds them. For any thread. */
    private static final class Latencies {
        private final DoubleStream.Builder micros = DoubleStream.builder();

        synchronized void add(long nanos) {
            micros.add(nanos / 1e3);
        }

        synchronized double medianMicros() {
            return Comparison.median(micros.build().toArray());
        }
    }
}
