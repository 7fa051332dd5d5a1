package dev.rookery.benchmarks.peers;

import dev.rookery.Client;
import dev.rookery.Command;
import dev.rookery.LocalCluster;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Comparison;
import dev.rookery.benchmarks.load.CommandLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Reads on {@code raft}: through the log, and past it at the leader and at any replica. All is in this JVM. */
final class ReadPaths {
    private static final int KEYS = 10_000;
    private static final int OUTSTANDING = 4096;

    /** Each client picks a replica at random, so it takes several to be nearly sure of reaching followers. */
    private static final int SPREAD_CLIENTS = 8;

    private ReadPaths() {}

    static void compare(CaseRun run, int valueBytes, Duration turn, int warmUpRounds, int rounds) throws Exception {
        List<Client> spread = new ArrayList<>();
        try (LocalCluster cluster = LocalCluster.of(KeyValueStore::new)
                        .configure(settings -> settings.engine("raft"))
                        .start();
                // An ordered client logs its reads, and on one partition it still pipelines them.
                Client logged = cluster.clientBuilder().ordered(true).connect();
                Client atLeader = cluster.client()) {
            while (spread.size() < SPREAD_CLIENTS) {
                spread.add(cluster.clientBuilder().followerReads(true).connect());
            }
            String value = "v".repeat(valueBytes);
            atLeader.load(
                    IntStream.range(0, KEYS).mapToObj(key -> new KeyValueStore.Put("key" + key, value)), done -> {});
            SplittableRandom random = new SplittableRandom(1);
            Supplier<Command<?>> reads = () -> new KeyValueStore.Get("key" + random.nextInt(KEYS));
            Comparison rates = new Comparison(run, "commands/s");
            Comparison latencies = new Comparison(run, "µs when idle");
            BiConsumer<String, Supplier<Client>> add = (path, client) -> {
                CommandLoad<Command<?>> load =
                        new CommandLoad<>(read -> client.get().submit(read).thenAccept(result -> {
                            if (!value.equals(result)) {
                                throw new BenchmarkFailedException("A read gave a value that was never written.");
                            }
                        }));
                rates.add("rookery-raft, " + path, () -> load.rate(reads, OUTSTANDING, turn));
                latencies.add(
                        "rookery-raft, " + path, () -> load.idleLatencyMicros(reads, read -> true, turn.dividedBy(2)));
            };
            add.accept("logged", () -> logged);
            add.accept("at the leader", () -> atLeader);
            add.accept("at any replica", () -> spread.get(random.nextInt(SPREAD_CLIENTS)));
            rates.measure(warmUpRounds, rounds);
            latencies.measure(warmUpRounds, rounds);
        } finally {
            spread.forEach(Client::close);
        }
    }
}
