package dev.rookery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.BackgroundLoad;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Command;
import dev.rookery.Node;
import dev.rookery.NotRunException;
import dev.rookery.partitioning.History;
import dev.rookery.partitioning.Registers;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A light load on two partitions, with bursts. It records a {@link History}, and fills the logs so that replicas keep
 * taking snapshots.
 */
final class ClientTraffic implements AutoCloseable {
    private static final List<String> KEYS = List.of("0a", "0b", "1a", "1b", "*a");
    private static final int CALLERS = 4;
    private static final int BALLAST_BYTES = 64 << 10;

    final History history;
    private final FaultyCluster cluster;
    private final Client atLeaders;
    private final Client atFollowers;
    private final Semaphore callsWithoutRest = new Semaphore(0);
    private final BackgroundLoad calls;
    private final BackgroundLoad padding;

    ClientTraffic(FaultyCluster cluster, Random random) {
        this.cluster = cluster;
        atLeaders = cluster.client().connect();
        atFollowers = cluster.client().followerReads(true).connect();
        history = new History(KEYS, atLeaders);
        for (int i = 0; i < 4; i++) {
            atLeaders.call(new Registers.Inflate(i % 2 + "ballast", "n" + i, BALLAST_BYTES));
        }
        calls = new BackgroundLoad(CALLERS, thread -> {
            Random own = new Random(random.nextLong());
            return () -> {
                history.record(thread % 2 == 0 ? atLeaders : atFollowers, history.anyOp(own));
                restUnlessRushed(own.nextInt(3000));
            };
        });
        padding = new BackgroundLoad(2, partition -> () -> {
            pad(partition, 40 << 10);
            rest(1500);
        });
    }

    /** So that calls are under way when a fault strikes. */
    void rush() {
        callsWithoutRest.drainPermits();
        callsWithoutRest.release(5 * CALLERS);
    }

    void pad(int partition, int bytes) {
        try {
            atLeaders.call(new Registers.Pad(partition + Registers.FIXED, "x".repeat(bytes)));
        } catch (NotRunException e) {
            assertThat(e).hasMessageContaining("has started without its data");
        }
    }

    /** For a command that changes no number, and so stays out of the history. */
    <R> R call(Command<R> command) {
        return atLeaders.call(command);
    }

    /** Waits for a write to both partitions, and for calls of the load. */
    void awaitProgress() {
        rush();
        assertThat(history.record(atLeaders, new Registers.Raise(List.of("0a", "1a"))))
                .as("a write to both partitions is answered")
                .isTrue();
        calls.awaitSteps(CALLERS);
    }

    /** Until closed, reads at that node, from a client that is told of no other in its partition. */
    AutoCloseable readAt(String name) {
        ClusterConfig config = cluster.config();
        Node node = config.node(name);
        Client client = Client.builder(config.toBuilder()
                        .nodes(config.nodes().stream()
                                .filter(other -> other.partition() != node.partition() || other.equals(node))
                                .toList())
                        .build())
                .oracle(new Registers().oracle())
                .followerReads(true)
                .timeout(Duration.ofMillis(300))
                .connect();
        BackgroundLoad reads = new BackgroundLoad(1, thread -> () -> {
            history.record(client, new Registers.Read(List.of(node.partition() + "a")));
            rest(100);
        });
        return () -> {
            try (client) {
                reads.close();
            }
        };
    }

    /** Waits for the calls that are open. */
    @Override
    public void close() {
        try (atLeaders;
                atFollowers;
                padding) {
            calls.close();
        }
    }

    private void restUnlessRushed(long millis) {
        try {
            boolean unused = callsWithoutRest.tryAcquire(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static void rest(long millis) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }
}
