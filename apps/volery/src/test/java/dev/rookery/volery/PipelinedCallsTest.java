package dev.rookery.volery;

import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.PlacementKind;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.volery.RawZooKeeperConnection.Answer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SetDataResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sessions that send many calls on nodes of both partitions without waiting, so that they go in series. */
class PipelinedCallsTest {
    private static final int NODES = 16;
    private static final int ROUNDS = 8;
    private static final int CALLS_PER_ROUND = 40;
    private static final int TIMEOUT_MILLIS = 60_000;
    private static final int ANY_VERSION = -1;

    private interface Check {
        void of(Answer answer) throws Exception;
    }

    /** With dynamic placement a series is packed by shard, and otherwise by partition. */
    @ParameterizedTest
    @EnumSource
    void sessionsOfTwoGatewaysGetTheirOwnResultsAndUniqueZxidsThatRise(PlacementKind placement) throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        try (VoleryCluster volery = new VoleryCluster(2, 1, settings -> settings.placement(placement))) {
            List<Gateway> gateways = List.of(volery.gateway(), volery.gateway());
            List<Callable<List<Long>>> sessions = IntStream.range(0, 4)
                    .<Callable<List<Long>>>mapToObj(i ->
                            () -> play(open(volery, gateways.get(i % 2), "/s" + i), "/s" + i))
                    .toList();
            List<Long> all = new ArrayList<>();
            for (Future<List<Long>> zxids : threads.invokeAll(sessions)) {
                assertThat(zxids.get()).isSorted();
                all.addAll(zxids.get());
            }
            assertThat(all).doesNotHaveDuplicates();
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void aConnectionWritesNothingOnceItsSessionHasMoved() throws Exception {
        try (VoleryCluster volery = new VoleryCluster(2, 1)) {
            RawZooKeeperConnection old = open(volery, volery.gateway(), "/n");
            RawZooKeeperConnection moved = volery.own(old.moveTo(volery.gateway()));

            old.together(() -> {
                for (int node = 0; node < NODES; node++) {
                    old.send(OpCode.SET_DATA, new SetDataRequest("/n" + node, new byte[1], ANY_VERSION));
                }
            });

            assertThat(old.ends()).isTrue();
            for (int node = 0; node < NODES; node++) {
                assertThat(versionIn(moved.call(OpCode.GET_DATA, new GetDataRequest("/n" + node, false))))
                        .isZero();
            }
        }
    }

    @Test
    void aFullStoreRefusesOnlyTheWritesThatGrowIt() throws Exception {
        try (VoleryCluster volery = new VoleryCluster(2, 1, settings -> settings.storeLimitBytes(50_000))) {
            RawZooKeeperConnection connection = open(volery, volery.gateway(), "/n");
            connection.call(OpCode.SET_DATA, new SetDataRequest("/n0", new byte[100_000], ANY_VERSION));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> volery.cluster.status().nodes().stream()
                            .anyMatch(node -> String.valueOf(node.problem()).contains("refuses")));

            connection.together(() -> {
                connection.send(OpCode.SET_DATA, new SetDataRequest("/n0", new byte[101_000], ANY_VERSION));
                connection.send(OpCode.GET_DATA, new GetDataRequest("/n0", false));
                for (int node = 1; node < NODES; node++) {
                    connection.send(OpCode.SET_DATA, new SetDataRequest("/n" + node, new byte[0], ANY_VERSION));
                }
            });

            assertThat(connection.answer().error()).isEqualTo(ErrorCode.QUOTA_EXCEEDED.number);
            assertThat(versionIn(connection.answer())).isOne();
            for (int node = 1; node < NODES; node++) {
                assertThat(connection.answer().error()).isZero();
            }
        }
    }

    private static RawZooKeeperConnection open(VoleryCluster volery, Gateway gateway, String prefix) throws Exception {
        RawZooKeeperConnection connection = volery.own(RawZooKeeperConnection.open(gateway, TIMEOUT_MILLIS));
        for (int node = 0; node < NODES; node++) {
            connection.create(prefix + node, CreateMode.PERSISTENT);
        }
        return connection;
    }

    /** Each call's result shows that all the session's earlier calls have run, once. Returns the writes' zxids. */
    private static List<Long> play(RawZooKeeperConnection connection, String prefix) throws Exception {
        Random random = new Random(prefix.hashCode());
        int[] versions = new int[NODES];
        boolean[] hasChild = new boolean[NODES];
        List<Long> zxids = new ArrayList<>();
        Check written = answer -> {
            assertThat(answer.error()).isZero();
            zxids.add(answer.zxid());
        };
        for (int round = 0; round < ROUNDS; round++) {
            List<Check> checks = new ArrayList<>();
            connection.together(() -> {
                while (checks.size() < CALLS_PER_ROUND) {
                    int node = random.nextInt(NODES);
                    String path = prefix + node;
                    int version = versions[node];
                    int draw = random.nextInt(10);
                    if (draw == 0) {
                        int mode = random.nextInt(2);
                        if (hasChild[node]) {
                            connection.send(OpCode.DELETE, new DeleteRequest(path + "/child", 0));
                        } else {
                            connection.send(
                                    OpCode.CREATE, new CreateRequest(path + "/child", null, OPEN_ACL_UNSAFE, mode));
                        }
                        hasChild[node] = !hasChild[node];
                        checks.add(written);
                    } else if (draw == 1) {
                        connection.send(OpCode.SET_DATA, new SetDataRequest(path, null, version + 1));
                        checks.add(answer -> assertThat(answer.error()).isEqualTo(ErrorCode.BAD_VERSION.number));
                    } else if (draw < 4) {
                        connection.send(OpCode.GET_DATA, new GetDataRequest(path, false));
                        checks.add(answer -> assertThat(versionIn(answer)).isEqualTo(version));
                    } else {
                        connection.send(OpCode.SET_DATA, new SetDataRequest(path, new byte[10], versions[node]++));
                        checks.add(answer -> {
                            written.of(answer);
                            assertThat(answer.as(new SetDataResponse())
                                            .getStat()
                                            .getMzxid())
                                    .isEqualTo(answer.zxid());
                        });
                    }
                }
            });
            for (Check check : checks) {
                check.of(connection.answer());
            }
        }
        return zxids;
    }

    private static int versionIn(Answer answer) throws Exception {
        return answer.as(new GetDataResponse()).getStat().getVersion();
    }
}
