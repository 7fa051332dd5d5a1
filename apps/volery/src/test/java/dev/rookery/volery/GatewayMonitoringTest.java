package dev.rookery.volery;

import static dev.rookery.volery.RawZooKeeperConnection.word;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.rookery.Client;
import dev.rookery.Health;
import dev.rookery.ListKeys;
import dev.rookery.internal.volery.wire.OpCode;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.proto.GetDataRequest;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class GatewayMonitoringTest {
    private static final String VERSION = "3\\.9\\.0-volery, built on \\d\\d/\\d\\d/20\\d\\d \\d\\d:\\d\\d GMT";
    private static final String NOT_SERVING = "This ZooKeeper instance is not currently serving requests\n";

    @Test
    void theWordsAndMetersShowTrueValuesInZooKeepersForms() throws Exception {
        try (VoleryCluster volery = new VoleryCluster(2, 1)) {
            Gateway gateway = volery.gateway();
            MeterRegistry meters = new SimpleMeterRegistry();
            RawZooKeeperConnection client = volery.own(RawZooKeeperConnection.open(gateway, 60_000));
            client.create("/mine", CreateMode.EPHEMERAL);
            client.call(OpCode.GET_DATA, new GetDataRequest("/mine", true));
            gateway.publishMetrics(meters);

            assertThat(word(gateway, "ruok")).isEqualTo("imok");
            assertThat(word(gateway, "envi")).containsPattern("zookeeper.version=" + VERSION);
            assertThat(word(gateway, "dump")).isEqualTo("dump is not executed because it is not in the whitelist.\n");
            assertThat(word(gateway, "conf"))
                    .contains("clientPort=" + gateway.address().getPort() + "\n", "maxSessionTimeout=60000\n");
            String line = " /127\\.0\\.0\\.1:\\d+\\[1]\\(queued=0,recved=3,sent=3";
            assertThat(word(gateway, "cons"))
                    .matches(line
                            + ",sid=0x%x,lop=GETD,est=\\d+,to=60000,lcxid=0x2,lzxid=0x%x,"
                                    .formatted(client.session.getSessionId(), client.zxid)
                            + "lresp=\\d+,llat=\\d+,minlat=\\d+,avglat=\\d+,maxlat=[1-9]\\d*\\)\n\n");
            patiently().until(() -> word(gateway, "isro").equals("rw"));
            String figures = "Latency min/avg/max: \\d+/\\d+/[1-9]\\d*\nReceived: \\d+\nSent: 3\nConnections: \\d+\n"
                    + "Outstanding: 0\nZxid: 0x%x\nMode: standalone\nNode count: 5\n".formatted(client.zxid);
            patiently().untilAsserted(() -> {
                assertThat(word(gateway, "srvr")).matches("Zookeeper version: " + VERSION + "\n" + figures);
                assertThat(word(gateway, "stat"))
                        .matches("Zookeeper version: " + VERSION + "\nClients:\n( /.*\n)+\n" + figures)
                        .containsPattern(line + "\\)\n");
                assertThat(mntr(gateway))
                        .containsAllEntriesOf(
                                Map.of("zk_znode_count", "5", "zk_ephemerals_count", "1", "zk_watch_count", "1"))
                        .containsKeys("zk_avg_latency", "zk_uptime", "zk_open_file_descriptor_count");
                assertThat(Stream.of("ready", "connections", "watches", "nodes", "ephemerals")
                                .map(name -> meters.get("rookery.volery." + name)
                                        .gauge()
                                        .value()))
                        .containsExactly(1.0, 1.0, 1.0, 5.0, 1.0);
                assertThat(meters.get("rookery.volery.calls").functionTimer().count())
                        .isEqualTo(2);
            });

            // These share a shard, and are more than one page of it.
            volery.client(gateway)
                    .multi(IntStream.range(0, 1100)
                            .mapToObj(i -> Op.create(
                                    "/q", new byte[8], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_SEQUENTIAL))
                            .toList());
            String size = Integer.toString("/".length() + "/mine".length() + 1100 * ("/q0000000001".length() + 8));
            patiently().untilAsserted(() -> assertThat(mntr(gateway)).containsEntry("zk_approximate_data_size", size));

            gateway.close();
            assertThat(gateway.health()).isEqualTo(Health.DOWN);
            assertThat(meters.getMeters()).isEmpty();
        }
    }

    @Test
    void gatewaysShowOneLeaderAndStoreNothingForThat() throws Exception {
        try (VoleryCluster volery = new VoleryCluster(1, 1)) {
            Gateway oldest = volery.gateway();
            patiently().until(() -> oldest.health() == Health.READY);
            List<Gateway> others = List.of(volery.gateway(), volery.gateway());
            patiently().untilAsserted(() -> {
                assertThat(mntr(oldest))
                        .containsEntry("zk_server_state", "leader")
                        .containsEntry("zk_synced_followers", "2");
                for (Gateway other : others) {
                    assertThat(word(other, "srvr")).contains("Mode: follower\n");
                }
            });
            assertThat(volery.own(Client.connect(volery.cluster.config())).call(new ListKeys("", 1)))
                    .isEmpty();

            oldest.close();
            others.get(0).close();
            patiently().until(() -> word(others.get(1), "srvr").contains("Mode: standalone\n"));
        }
    }

    @Test
    void whileAPartitionIsDownTheGatewaySaysThatItDoesNotServe() throws Exception {
        try (VoleryCluster volery = new VoleryCluster(2, 1)) {
            Gateway gateway = volery.gateway();
            patiently().until(() -> gateway.health() == Health.READY);
            volery.cluster.crash("p1r0");

            List<FutureTask<String>> answers = Stream.of("ruok", "isro", "srvr", "stat", "mntr")
                    .map(word -> new FutureTask<>(() -> word(gateway, word)))
                    .toList();
            answers.forEach(answer -> new Thread(answer).start());
            assertThat(gateway.health()).isEqualTo(Health.NOT_READY);
            assertThat(answers)
                    .map(FutureTask::get)
                    .containsExactly("imok", "null", NOT_SERVING, NOT_SERVING, NOT_SERVING);

            volery.cluster.restart("p1r0");
            patiently().until(() -> word(gateway, "isro").equals("rw"));
        }
    }

    private static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(1)).pollDelay(Duration.ZERO);
    }

    private static Map<String, String> mntr(Gateway gateway) throws Exception {
        return word(gateway, "mntr")
                .lines()
                .map(line -> line.split("\t"))
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[parts.length - 1]));
    }
}
