package dev.rookery.benchmarks.load;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes to keys drawn evenly from a fixed set. */
public final class PutLoad {
    public static final int KEYS = 10_000;

    private static final int VALUES = 256;

    private final List<StoreClient> clients;
    private final int valueBytes;
    private final SplittableRandom seeds = new SplittableRandom(1);
    private final List<String> keys;
    private final List<String> values;

    public PutLoad(List<StoreClient> clients, int valueBytes) {
        this.clients = List.copyOf(clients);
        this.valueBytes = valueBytes;
        keys = IntStream.range(0, KEYS).mapToObj(key -> "key" + key).toList();
        values = Stream.generate(this::letters).limit(VALUES).toList();
    }

    /**
     * A closed loop, in which each client has a thread and an equal share of the outstanding requests. It sends for
     * that long, waits for the last answer, and returns the writes per second from the first request to the last
     * answer. So no work is left over for whoever is measured next, and a long queue does not inflate the rate.
     *
     * @throws BenchmarkFailedException if a write fails, hangs, or gives a value of the wrong size
     */
    public double run(int outstanding, Duration duration) throws InterruptedException {
        if (outstanding < 1 || outstanding % clients.size() != 0) {
            throw new IllegalArgumentException(clients.size() + " clients cannot share " + outstanding + " requests.");
        }
        long startNanos = System.nanoTime();
        long endNanos = startNanos + duration.toNanos();
        List<Future<Long>> senders = new ArrayList<>();
        for (StoreClient client : clients) {
            SplittableRandom random = seeds.split();
            FutureTask<Long> sender =
                    new FutureTask<>(() -> send(client, outstanding / clients.size(), endNanos, random));
            new Thread(sender, "load-" + senders.size()).start();
            senders.add(sender);
        }
        long writes = 0;
        try {
            for (Future<Long> sender : senders) {
                writes += sender.get();
            }
        } catch (ExecutionException e) {
            throw RequestWindow.failed(e);
        } finally {
            senders.forEach(sender -> sender.cancel(true));
        }
        return writes * 1e9 / (System.nanoTime() - startNanos);
    }

    /** An open loop on the first client. */
    public Latency latency(ArrivalProcess arrivals, double perSecond, Duration duration) throws InterruptedException {
        SplittableRandom random = seeds.split();
        return new CommandLoad<String>(key -> clients.get(0)
                        .put(key, values.get(random.nextInt(VALUES)))
                        .thenAccept(this::check))
                .latency(() -> keys.get(random.nextInt(KEYS)), all -> true, arrivals, perSecond, duration);
    }

    /** Checks that the store keeps a written value, which the load alone cannot tell. */
    public void requireWritesToLast() throws InterruptedException {
        String value = letters();
        putAndWait(clients.get(0), value);
        if (!value.equals(putAndWait(clients.get(clients.size() - 1), letters()))) {
            throw new BenchmarkFailedException("The store lost a write.");
        }
    }

    private long send(StoreClient client, int outstanding, long endNanos, SplittableRandom random)
            throws InterruptedException {
        RequestWindow window = new RequestWindow(outstanding);
        long sent = 0;
        do {
            window.send(
                    () -> client.put(keys.get(random.nextInt(KEYS)), values.get(random.nextInt(VALUES))), this::check);
            sent++;
        } while (System.nanoTime() - endNanos < 0);
        window.drain();
        return sent;
    }

    private void check(@Nullable String before) {
        if (before != null && before.length() != valueBytes) {
            throw new IllegalStateException("It gave a value that was never written.");
        }
    }

    private @Nullable String putAndWait(StoreClient client, String value) throws InterruptedException {
        try {
            return client.exchange(keys.get(0), value).get(RequestWindow.TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw RequestWindow.failed(e);
        }
    }

    private String letters() {
        StringBuilder letters = new StringBuilder(valueBytes);
        seeds.ints(valueBytes, 'a', 'z' + 1).forEach(letters::appendCodePoint);
        return letters.toString();
    }
}
