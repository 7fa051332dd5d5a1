package dev.rookery.volery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.volery.wire.OpCode;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.proto.AddWatchRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SetWatches;
import org.junit.jupiter.api.Test;

/**
 * A writer cycles through nodes on three partitions without waiting, so each state of the tree is a prefix of its
 * writes.
 */
class WatchOrderTest {
    private static final int NODES = 7;
    private static final int TIMEOUT_MILLIS = 60_000;
    private static final int ROUNDS = Integer.getInteger("volery.rounds", 25);

    @Test
    void readersSeeTheWritesInOrderAndEachEventBeforeItsData() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (VoleryCluster volery = new VoleryCluster(3, 1)) {
            List<Gateway> gateways = List.of(volery.gateway(), volery.gateway());
            RawZooKeeperConnection writer = volery.own(RawZooKeeperConnection.open(gateways.get(0), TIMEOUT_MILLIS));
            RawZooKeeperConnection hearsAll = volery.own(RawZooKeeperConnection.open(gateways.get(1), TIMEOUT_MILLIS));
            for (int node = 0; node < NODES; node++) {
                writer.create(path(node), CreateMode.PERSISTENT);
            }
            hearsAll.call(OpCode.ADD_WATCH, new AddWatchRequest("/", 1));

            List<Future<Void>> readers = List.of(
                    threads.submit(() -> readAhead(hearsAll, true)),
                    threads.submit(() ->
                            readAhead(volery.own(RawZooKeeperConnection.open(gateways.get(1), TIMEOUT_MILLIS)), false)),
                    threads.submit(() -> watchOnTheMove(volery, gateways)));
            for (int round = 0; round < ROUNDS; round++) {
                for (int node = 0; node < NODES; node++) {
                    writer.send(OpCode.SET_DATA, new SetDataRequest(path(node), new byte[0], round));
                }
                for (int node = 0; node < NODES; node++) {
                    assertThat(writer.answer().error()).isZero();
                }
            }
            for (Future<Void> reader : readers) {
                reader.get();
            }
            assertThat(hearsAll.events)
                    .isEqualTo(IntStream.range(0, ROUNDS * NODES)
                            .mapToObj(write -> "DATA_CHANGED " + path(write % NODES))
                            .toList());
        } finally {
            threads.shutdownNow();
        }
    }

    /** Reads against the writer's direction, pipelined. With a watch on all, each reply shows exactly the events before it. */
    private static Void readAhead(RawZooKeeperConnection connection, boolean watching) throws Exception {
        for (int seen = 0; seen < ROUNDS * NODES; ) {
            for (int node = NODES - 1; node >= 0; node--) {
                connection.send(OpCode.GET_DATA, new GetDataRequest(path(node), false));
            }
            for (int node = NODES - 1; node >= 0; node--) {
                int version =
                        connection.answer().as(new GetDataResponse()).getStat().getVersion();
                assertThat(version).isGreaterThanOrEqualTo(versionAfter(seen, node));
                if (watching) {
                    assertThat(version).isEqualTo(versionAfter(connection.events.size(), node));
                }
                seen = Math.max(seen, writesBefore(node, version));
            }
        }
        return null;
    }

    /** Watches one node, reads another, and changes gateways. The watch has fired by the time that anything later shows, and only if it changed. */
    private static Void watchOnTheMove(VoleryCluster volery, List<Gateway> gateways) throws Exception {
        RawZooKeeperConnection connection = volery.own(RawZooKeeperConnection.open(gateways.get(0), TIMEOUT_MILLIS));
        Random random = new Random(1);
        while (true) {
            int watched = random.nextInt(NODES);
            int version = version(connection, watched, true);
            if (version == ROUNDS) {
                return null;
            }
            connection.events.clear();
            while (connection.events.isEmpty()) {
                int node = random.nextInt(NODES);
                int seen = writesBefore(node, version(connection, node, false));
                if (connection.events.isEmpty()) {
                    assertThat(versionAfter(seen, watched)).isLessThanOrEqualTo(version);
                }
                if (connection.events.isEmpty() && random.nextBoolean()) {
                    try (RawZooKeeperConnection old = connection) {
                        connection = volery.own(old.moveTo(gateways.get(random.nextInt(2))));
                        connection.call(
                                OpCode.SET_WATCHES,
                                new SetWatches(old.zxid, List.of(path(watched)), List.of(), List.of()));
                    }
                }
            }
            assertThat(version(connection, watched, false)).isGreaterThan(version);
            assertThat(connection.events).containsExactly("DATA_CHANGED " + path(watched));
        }
    }

    private static int version(RawZooKeeperConnection connection, int node, boolean watch) throws Exception {
        return connection
                .call(OpCode.GET_DATA, new GetDataRequest(path(node), watch))
                .as(new GetDataResponse())
                .getStat()
                .getVersion();
    }

    private static int versionAfter(int writes, int node) {
        return (writes + NODES - 1 - node) / NODES;
    }

    private static int writesBefore(int node, int version) {
        return Math.max(0, (version - 1) * NODES + node + 1);
    }

    private static String path(int node) {
        return "/n" + node;
    }
}
