package dev.rookery.benchmarks.load;

import dev.rookery.benchmarks.BenchmarkFailedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes to keys drawn evenly from a fixed set. */
public final class PutLoad {
    public static final int DEFAULT_KEYS = 100_000;

    /** The values come from a pool of about this size, which is too large for a subject to gain by compression. */
    private static final int POOL_BYTES = 4 << 20;

    private static final int MAX_POOL_VALUES = 4096;
    private static final int FILL_OUTSTANDING = 1024;

    private final List<StoreClient> clients;
    private final int valueBytes;
    private final SplittableRandom seeds = new SplittableRandom(1);
    private final String[] keys;
    private final byte[][] values;
    private final LongAdder writes = new LongAdder();

    public PutLoad(List<StoreClient> clients, int keys, int valueBytes) {
        this.clients = List.copyOf(clients);
        this.valueBytes = valueBytes;
        this.keys = IntStream.range(0, keys).mapToObj(key -> "key" + key).toArray(String[]::new);
        this.values = Stream.generate(this::letters)
                .limit(Math.min(MAX_POOL_VALUES, 1 + POOL_BYTES / valueBytes))
                .toArray(byte[][]::new);
    }

    /** How many writes the closed loops have sent so far. Any thread may ask. */
    public long writes() {
        return writes.sum();
    }

    /** Writes every key once, so that the state has its full size. */
    public void fill() throws InterruptedException {
        RequestWindow window = new RequestWindow(Math.min(FILL_OUTSTANDING, values.length));
        for (String key : keys) {
            window.send(() -> clients.get(0).put(key, anyValue(seeds)), done -> {});
        }
        window.drain();
    }

    /**
     * A closed loop, in which each client has an equal share of the outstanding requests. It sends for that long, waits
     * for the last answer, and returns the writes per second from the first request to the last answer. So no work is
     * left over for whoever is measured next, and a long queue does not inflate the rate.
     *
     * @throws BenchmarkFailedException if a write fails or hangs
     */
    public double run(int outstanding, Duration duration) throws InterruptedException {
        if (outstanding < 1 || outstanding % clients.size() != 0) {
            throw new IllegalArgumentException(clients.size() + " clients cannot share " + outstanding + " requests.");
        }
        int share = outstanding / clients.size();
        long before = writes();
        long startNanos = System.nanoTime();
        long endNanos = startNanos + duration.toNanos();
        List<Future<?>> senders = new ArrayList<>();
        for (StoreClient client : clients) {
            SplittableRandom random = seeds.split();
            FutureTask<?> sender = new FutureTask<>(() -> {
                if (client.takesPutsFromReplies()) {
                    new ReplyDrivenLoop(client, share).runUntil(endNanos);
                } else {
                    sendFromThisThread(client, share, endNanos, random);
                }
                return client;
            });
            new Thread(sender, "load-" + senders.size()).start();
            senders.add(sender);
        }
        try {
            for (Future<?> sender : senders) {
                sender.get();
            }
        } catch (ExecutionException e) {
            throw RequestWindow.failed(e);
        } finally {
            senders.forEach(sender -> sender.cancel(true));
        }
        return (writes() - before) * 1e9 / (System.nanoTime() - startNanos);
    }

    /** An open loop on the first client. */
    public Latency latency(ArrivalProcess arrivals, double perSecond, Duration duration) throws InterruptedException {
        SplittableRandom random = seeds.split();
        return new CommandLoad<String>(key -> clients.get(0).put(key, anyValue(random)))
                .latency(() -> keys[random.nextInt(keys.length)], all -> true, arrivals, perSecond, duration);
    }

    /** Checks that the store keeps a written value, which the load alone cannot tell. */
    public void requireWritesToLast() throws InterruptedException {
        byte[] value = letters();
        await(clients.get(0).put(keys[0], value));
        if (!Arrays.equals(value, await(clients.get(clients.size() - 1).get(keys[0])))) {
            throw new BenchmarkFailedException("The store lost a write.");
        }
    }

    private void sendFromThisThread(StoreClient client, int outstanding, long endNanos, RandomGenerator random)
            throws InterruptedException {
        RequestWindow window = new RequestWindow(outstanding);
        do {
            window.send(() -> putAny(client, random), done -> {});
        } while (System.nanoTime() - endNanos < 0);
        window.drain();
    }

    private CompletableFuture<?> putAny(StoreClient client, RandomGenerator random) {
        writes.increment();
        return client.put(keys[random.nextInt(keys.length)], anyValue(random));
    }

    private byte[] anyValue(RandomGenerator random) {
        return values[random.nextInt(values.length)];
    }

    private static <T extends @Nullable Object> T await(CompletableFuture<T> request) throws InterruptedException {
        try {
            return request.get(RequestWindow.TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw RequestWindow.failed(e);
        }
    }

    private byte[] letters() {
        byte[] letters = new byte[valueBytes];
        for (int i = 0; i < valueBytes; i++) {
            letters[i] = (byte) seeds.nextInt('a', 'z' + 1);
        }
        return letters;
    }

    /** A closed loop in which the thread that gets a reply sends the next write. */
    private final class ReplyDrivenLoop implements BiConsumer<@Nullable Object, @Nullable Throwable> {
        private final StoreClient client;
        private final int outstanding;
        private final CountDownLatch open;
        private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
        private volatile boolean running = true;

        ReplyDrivenLoop(StoreClient client, int outstanding) {
            this.client = client;
            this.outstanding = outstanding;
            this.open = new CountDownLatch(outstanding);
        }

        void runUntil(long endNanos) throws InterruptedException, ExecutionException {
            try {
                for (int i = 0; i < outstanding; i++) {
                    send();
                }
                throw RequestWindow.failed(failure.get(endNanos - System.nanoTime(), TimeUnit.NANOSECONDS));
            } catch (TimeoutException endOfTurn) {
                // No write has failed so far.
            } finally {
                running = false;
            }
            boolean answered = open.await(RequestWindow.TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
            if (failure.isDone()) {
                throw RequestWindow.failed(failure.join());
            }
            if (!answered) {
                throw RequestWindow.noAnswer();
            }
        }

        @Override
        public void accept(@Nullable Object result, @Nullable Throwable error) {
            if (error != null) {
                failure.complete(error);
            }
            if (running && error == null) {
                send();
            } else {
                open.countDown();
            }
        }

        private void send() {
            try {
                var unused = putAny(client, ThreadLocalRandom.current()).whenComplete(this);
            } catch (RuntimeException e) {
                accept(null, e);
            }
        }
    }
}
