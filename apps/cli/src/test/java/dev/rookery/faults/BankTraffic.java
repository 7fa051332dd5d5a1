package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.BackgroundLoad;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Clusters;
import dev.rookery.Command;
import dev.rookery.scheduling.Footprint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Clients of all {@linkplain BankRelease releases of the bank}, which keep books of what they were told. */
final class BankTraffic implements AutoCloseable {
    record Receipt(long fee, boolean counted) {}

    record Transfer(String from, String to, long cents) implements Command<Receipt> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from, to);
        }
    }

    record PayLater(String from, String to, String timer) implements Command<Void> {
        @Override
        public Footprint footprint() {
            return Footprint.writes(from);
        }
    }

    record Total(List<String> keys) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(keys);
        }
    }

    record CountTransfers(String key) implements Command<Long> {
        @Override
        public Footprint footprint() {
            return Footprint.reads(key);
        }
    }

    /** A key's first character is its slot. */
    private static final List<String> ACCOUNTS = List.of("0a", "0b", "1a", "1b");

    private static final String PAYER = "0payer";
    private static final String PAYEE = "1payee";
    private static final List<String> ALL_KEYS = List.of("0a", "0b", "1a", "1b", PAYER, PAYEE);

    /** It leaves processor time for the servers that start. */
    private static final Duration THINK_TIME = Duration.ofMillis(25);

    private final Client client;
    private final Client followerReader;
    private final List<BackgroundLoad> loads = new ArrayList<>();
    private final Map<String, Long> balances = new ConcurrentHashMap<>();
    private final Map<String, Long> countedTransfers = new ConcurrentHashMap<>();
    /** For each slot, the fees of the transfers within it, without repetitions. */
    private final List<List<Long>> fees = List.of(new CopyOnWriteArrayList<>(), new CopyOnWriteArrayList<>());

    private final AtomicLong timers = new AtomicLong();
    private final AtomicLong paid = new AtomicLong();
    private final AtomicLong longestCallNanos = new AtomicLong();

    BankTraffic(ClusterConfig config) {
        Client.Builder builder = Client.builder(config).oracle(key -> key.charAt(0) - '0');
        client = builder.connect();
        followerReader = builder.followerReads(true).connect();
        repeat(() -> transferWithin(0));
        repeat(() -> transferWithin(1));
        repeat(() -> transfer("0a", "1b"));
        repeat(() -> transfer("1a", "0b"));
        repeat(() -> {
            client.call(new PayLater(PAYER, PAYEE, "timer" + timers.incrementAndGet()));
        });
        repeat(() ->
                assertThat(client.call(new Total(ALL_KEYS))).as("the total").isZero());
        repeat(() -> readPayments(client));
        repeat(() -> readPayments(followerReader));
    }

    /** Waits until each kind of call has begun and been answered since now. It fails if a call has failed. */
    void awaitProgress() {
        loads.forEach(load -> load.awaitSteps(2));
    }

    /** The longest call that has ended since the last time that this was asked. */
    Duration takeLongestCall() {
        return Duration.ofNanos(longestCallNanos.getAndSet(0));
    }

    long calls() {
        return loads.stream().mapToLong(BackgroundLoad::steps).sum();
    }

    /**
     * Ends the load, and compares the bank with the books.
     *
     * @param expectedFees the fees that each partition must have charged, in that order
     */
    void audit(List<Long> expectedFees) {
        loads.forEach(BackgroundLoad::close);
        assertThat(fees).containsOnly(expectedFees);
        for (String account : ACCOUNTS) {
            assertThat(client.call(new Total(List.of(account)))).as(account).isEqualTo(balances.get(account));
            assertThat(client.call(new CountTransfers(account))).as(account).isEqualTo(countedTransfers.get(account));
        }
        Clusters.eventually(() -> client.call(new Total(List.of(PAYEE))) >= timers.get());
        assertThat(client.call(new Total(List.of(PAYER))))
                .as("what the timers paid")
                .isEqualTo(-timers.get());
        assertThat(client.call(new Total(ALL_KEYS))).isZero();
    }

    @Override
    public void close() {
        try (client;
                followerReader) {
            loads.forEach(BackgroundLoad::close);
        }
    }

    private void repeat(Runnable call) {
        loads.add(new BackgroundLoad(1, thread -> () -> {
            long startNanos = System.nanoTime();
            call.run();
            longestCallNanos.accumulateAndGet(System.nanoTime() - startNanos, Math::max);
            LockSupport.parkNanos(THINK_TIME.toNanos());
        }));
    }

    private void transferWithin(int slot) {
        long fee = transfer(slot + "a", slot + "b");
        List<Long> seen = fees.get(slot);
        if (seen.isEmpty() || seen.get(seen.size() - 1) != fee) {
            seen.add(fee);
        }
    }

    private long transfer(String from, String to) {
        long cents = 100;
        Receipt receipt = client.call(new Transfer(from, to, cents));
        balances.merge(from, -cents - receipt.fee(), Long::sum);
        balances.merge(to, cents + receipt.fee(), Long::sum);
        countedTransfers.merge(from, receipt.counted() ? 1L : 0L, Long::sum);
        countedTransfers.merge(to, receipt.counted() ? 1L : 0L, Long::sum);
        return receipt.fee();
    }

    /** A read of one key skips the log. It must not be older than one that ended before it. */
    private void readPayments(Client reader) {
        long before = paid.get();
        long now = reader.call(new Total(List.of(PAYEE)));
        assertThat(now).as("the payments so far").isBetween(before, timers.get());
        paid.accumulateAndGet(now, Math::max);
    }
}
