package dev.rookery.benchmarks.load;

import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.HdrHistogram.AtomicHistogram;

/**
 * Sends commands from the calling thread. Each turn sends at least one command that counts, and waits for its last answer,
 * so no work is left over for whoever is measured next. A command that fails or hangs fails the benchmark.
 *
 * @param <C> the commands
 */
public final class CommandLoad<C> {
    /** How many calls the client must allow to be open. */
    public static final int MAX_OUTSTANDING = 16_384;

    private final Function<C, CompletableFuture<?>> client;
    private final SplittableRandom random = new SplittableRandom(1);

    public CommandLoad(Function<C, CompletableFuture<?>> client) {
        this.client = client;
    }

    /** A closed loop. Gives the commands per second from the first request to the last answer. */
    public double rate(Supplier<C> commands, int outstanding, Duration turn) throws InterruptedException {
        long endNanos = System.nanoTime() + turn.toNanos();
        return rate(commands, outstanding, () -> System.nanoTime() - endNanos < 0);
    }

    /** The same for given commands, of which there is at least one. */
    public double rate(List<C> commands, int outstanding) throws InterruptedException {
        Iterator<C> rest = commands.iterator();
        return rate(rest::next, outstanding, rest::hasNext);
    }

    /**
     * A closed loop whose start and end do not count. Gives the commands per second over a turn that begins when the
     * first requests have been answered. Each request from then on is sent in place of one that has been answered.
     */
    public double steadyRate(Supplier<C> commands, int outstanding, Duration turn) throws InterruptedException {
        RequestWindow window = new RequestWindow(outstanding);
        for (int i = 0; i < 2 * outstanding; i++) {
            window.send(() -> client.apply(commands.get()), result -> {});
        }
        long startNanos = System.nanoTime();
        long sent = 0;
        long nanos;
        do {
            window.send(() -> client.apply(commands.get()), result -> {});
            sent++;
            nanos = System.nanoTime() - startNanos;
        } while (nanos < turn.toNanos());
        window.drain();
        return sent * 1e9 / nanos;
    }

    private double rate(Supplier<C> commands, int outstanding, BooleanSupplier goesOn) throws InterruptedException {
        RequestWindow window = new RequestWindow(outstanding);
        long startNanos = System.nanoTime();
        long sent = 0;
        do {
            window.send(() -> client.apply(commands.get()), result -> {});
            sent++;
        } while (goesOn.getAsBoolean());
        window.drain();
        return sent * 1e9 / (System.nanoTime() - startNanos);
    }

    /** One command at a time. Gives the median latency of those that are {@code timed}. */
    public double idleLatencyMicros(Supplier<C> commands, Predicate<C> timed, Duration turn)
            throws InterruptedException {
        AtomicHistogram nanos = new AtomicHistogram(Latency.LONGEST_NANOS, Latency.DIGITS);
        long startNanos = System.nanoTime();
        boolean anyTimed = false;
        while (!anyTimed || System.nanoTime() - startNanos < turn.toNanos()) {
            RequestWindow window = new RequestWindow(1);
            anyTimed |= send(window, commands.get(), timed, System.nanoTime(), nanos);
            window.drain();
        }
        return Latency.of(nanos).medianMicros();
    }

    /**
     * An open loop. Returns the latency of the {@code timed} commands, measured from when each was due, which avoids
     * coordinated omission.
     */
    public Latency latency(
            Supplier<C> commands, Predicate<C> timed, ArrivalProcess arrivals, double perSecond, Duration turn)
            throws InterruptedException {
        RequestWindow window = new RequestWindow(MAX_OUTSTANDING);
        AtomicHistogram nanos = new AtomicHistogram(Latency.LONGEST_NANOS, Latency.DIGITS);
        long startNanos = System.nanoTime();
        boolean anyTimed = false;
        for (long dueNanos = startNanos;
                !anyTimed || dueNanos - startNanos < turn.toNanos();
                dueNanos += arrivals.gapNanos(perSecond, random)) {
            C command = commands.get();
            while (dueNanos - System.nanoTime() > 0) {
                LockSupport.parkNanos(dueNanos - System.nanoTime());
            }
            anyTimed |= send(window, command, timed, dueNanos, nanos);
        }
        window.drain();
        return Latency.of(nanos);
    }

    private boolean send(RequestWindow window, C command, Predicate<C> timed, long dueNanos, AtomicHistogram nanos)
            throws InterruptedException {
        boolean counts = timed.test(command);
        window.send(() -> client.apply(command), result -> {
            if (counts) {
                nanos.recordValue(System.nanoTime() - dueNanos);
            }
        });
        return counts;
    }
}
