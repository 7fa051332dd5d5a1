package dev.rookery.benchmarks.load;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.apps.Load;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.testkit.Workload;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/** A workload's users in a closed loop, in the background, timed lap by lap. One thread at a time may call it. */
public final class WorkloadLoad implements AutoCloseable {
    /** The throughput and latency of one interval. */
    public record Lap(double commandsPerSecond, Latency latency) {}

    private final Recorder nanos = new Recorder(Latency.LONGEST_NANOS, Latency.DIGITS);
    private final Load load;
    private long lapStartNanos;

    /** The service must have been set up. */
    public WorkloadLoad(Workload workload, Client client, long seed) {
        load = Load.start(new Timed(workload, nanos), client, seed);
        lapStartNanos = System.nanoTime();
    }

    /**
     * Waits until the lap has lasted that long, ends it, and begins the next.
     *
     * @throws BenchmarkFailedException if a command had no result, or a user found a result wrong
     */
    public Lap lap(Duration length) throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(lapStartNanos + length.toNanos() - System.nanoTime());
        if (!load.running()) {
            close();
        }
        Histogram lap = nanos.getIntervalHistogram();
        long startNanos = lapStartNanos;
        lapStartNanos = System.nanoTime();
        return new Lap(lap.getTotalCount() * 1e9 / (lapStartNanos - startNanos), Latency.of(lap));
    }

    @Override
    public void close() {
        try {
            load.close();
        } catch (IllegalStateException e) {
            throw new BenchmarkFailedException(String.valueOf(e.getMessage()), e);
        }
    }

    private record Timed(Workload workload, Recorder nanos) implements Workload {
        @Override
        public List<Command<?>> setUp() {
            return workload.setUp();
        }

        @Override
        public int users() {
            return workload.users();
        }

        @Override
        public User user(int index, long seed) {
            User user = workload.user(index, seed);
            return new User() {
                private long sentNanos;

                @Override
                public Command<?> next() {
                    Command<?> command = user.next();
                    sentNanos = System.nanoTime();
                    return command;
                }

                @Override
                public void receive(@Nullable Object result) {
                    nanos.recordValue(System.nanoTime() - sentNanos);
                    user.receive(result);
                }
            };
        }
    }
}
