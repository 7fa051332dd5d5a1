package dev.rookery.volery;

import static org.apache.zookeeper.CreateMode.CONTAINER;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.CreateMode.PERSISTENT_WITH_TTL;
import static org.apache.zookeeper.Op.delete;
import static org.apache.zookeeper.Op.setData;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rookery.Client;
import dev.rookery.internal.testsupport.JavaCommand;
import dev.rookery.internal.volery.tree.ChildListing;
import dev.rookery.internal.volery.tree.Shards;
import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.Jute;
import dev.rookery.internal.volery.wire.OpCode;
import dev.rookery.internal.volery.wire.ZnodePaths;
import java.io.IOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.jute.Record;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.ZooKeeperMain;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.AddWatchRequest;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.ExistsRequest;
import org.apache.zookeeper.proto.GetChildren2Response;
import org.apache.zookeeper.proto.GetChildrenRequest;
import org.apache.zookeeper.proto.GetChildrenResponse;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.GetEphemeralsRequest;
import org.apache.zookeeper.proto.GetEphemeralsResponse;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.RequestHeader;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SetDataResponse;
import org.apache.zookeeper.proto.SetWatches;
import org.apache.zookeeper.proto.SetWatches2;
import org.apache.zookeeper.proto.SyncRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The behaviour that clients see at two gateways in front of three partitions. Each test uses its own paths. */
@Execution(ExecutionMode.CONCURRENT)
class GatewayTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int LONG = 60_000;
    private static final byte[] EMPTY = {};

    private static VoleryCluster volery;
    private static Gateway one;
    private static Gateway other;
    private static ZooKeeper zk;

    @BeforeAll
    static void start() throws IOException {
        volery = new VoleryCluster(3, 1);
        one = volery.gateway();
        other = volery.gateway();
        zk = volery.client(other);
    }

    @AfterAll
    static void stop() throws Exception {
        volery.close();
    }

    @Test
    void anEmptiedContainerGoesAwayAndSoDoesANodeWhoseTimeIsUp() throws Exception {
        CuratorFramework curator =
                volery.own(CuratorFrameworkFactory.newClient(one.connectString(), new RetryOneTime(1)));
        curator.start();
        curator.create().withMode(CONTAINER).forPath("/unused");
        curator.create()
                .creatingParentContainersIfNeeded()
                .storingStatIn(new Stat())
                .forPath("/box/item");
        curator.create().creatingParentContainersIfNeeded().forPath("/refilled/item");
        zk.multi(List.of(
                org.apache.zookeeper.Op.create("/parent", EMPTY, OPEN_ACL_UNSAFE, PERSISTENT_WITH_TTL, 1),
                creation("/parent/child")));
        curator.create().withTtl(100).withMode(PERSISTENT_WITH_TTL).forPath("/brief");

        zk.multi(List.of(delete("/refilled/item", -1), creation("/refilled/next")));
        curator.delete().forPath("/box/item");

        awaitGone("/box");
        awaitGone("/brief");
        assertThat(zk.getChildren("/", false))
                .contains("unused", "refilled", "parent")
                .doesNotContain("box", "brief");
        zk.delete("/parent/child", -1);
        awaitGone("/parent");
    }

    @Test
    void aSessionMovesWithItsEphemeralsAndItsOldConnectionCannotWrite() throws Exception {
        try (RawZooKeeperConnection old = RawZooKeeperConnection.open(one, LONG)) {
            for (int i = 0; i < 6; i++) {
                old.create("/mine" + i, EPHEMERAL);
            }
            try (RawZooKeeperConnection moved = old.moveTo(other)) {
                assertThat(moved.session.getSessionId()).isEqualTo(old.session.getSessionId());
                assertThat(moved.call(OpCode.GET_EPHEMERALS, new GetEphemeralsRequest("/"))
                                .as(new GetEphemeralsResponse())
                                .getEphemerals())
                        .hasSize(6);

                assertThatThrownBy(() -> old.create("/late", PERSISTENT)).isInstanceOf(IOException.class);
                assertThat(zk.exists("/late", false)).isNull();

                assertThat(moved.call(OpCode.CLOSE).error()).isZero();
                assertThat(zk.getChildren("/", false)).noneMatch(name -> name.startsWith("mine"));
            }
        }
    }

    @Test
    void aSilentSessionExpiresWithAllItsEphemeralsAndStaysExpired() throws Exception {
        zk.create("/many", EMPTY, OPEN_ACL_UNSAFE, PERSISTENT);
        try (RawZooKeeperConnection connection = RawZooKeeperConnection.open(one, LONG)) {
            List<Record> multi = new ArrayList<>();
            for (int i = 0; i < 300; i++) {
                multi.add(new MultiHeader(OpCode.CREATE, false, -1));
                multi.add(new CreateRequest("/many/" + i, EMPTY, OPEN_ACL_UNSAFE, EPHEMERAL.toFlag()));
            }
            multi.add(new MultiHeader(-1, true, -1));
            connection.call(OpCode.MULTI, multi.toArray(Record[]::new));
            assertThat(zk.getAllChildrenNumber("/many")).isEqualTo(300);

            connection.session.setTimeOut(1);
            try (RawZooKeeperConnection silent = connection.moveTo(one)) {
                assertThat(silent.session.getTimeOut()).isEqualTo(500);
                await().atMost(PATIENCE)
                        .until(() -> zk.getChildren("/many", false).isEmpty());
                assertThat(silent.ends()).isTrue();
            }
            try (RawZooKeeperConnection late = connection.moveTo(other)) {
                assertThat(late.session.getTimeOut()).isZero();
                assertThat(late.ends()).isTrue();
            }
        }
    }

    @Test
    void aWrongPasswordGetsNoSessionAndAZxidFromTheFutureNoAnswer() throws Exception {
        try (RawZooKeeperConnection owner = RawZooKeeperConnection.open(one, LONG);
                RawZooKeeperConnection stranger = new RawZooKeeperConnection(other)
                        .connect(new ConnectRequest(0, 0, LONG, owner.session.getSessionId(), new byte[16], false));
                RawZooKeeperConnection early = new RawZooKeeperConnection(one)) {
            assertThat(stranger.session.getTimeOut()).isZero();
            assertThat(owner.create("/kept", EPHEMERAL).error()).isZero();
            early.frame(Jute.bytes(new ConnectRequest(0, Long.MAX_VALUE, LONG, 0, new byte[16], false)));
            assertThat(early.ends()).isTrue();
        }
    }

    @Test
    void restoredWatchesFireForWhatWasMissedAndForNothingElse() throws Exception {
        try (RawZooKeeperConnection before = RawZooKeeperConnection.open(one, LONG)) {
            for (String path : List.of("/w", "/w/same", "/w/set", "/w/deleted", "/w/parent")) {
                before.create(path, PERSISTENT);
            }
            before.call(OpCode.GET_DATA, new GetDataRequest("/w/set", true));
            before.call(OpCode.GET_CHILDREN, new GetChildrenRequest("/w/parent", true));
            before.create("/w/last", PERSISTENT);
            zk.setData("/w/set", EMPTY, -1);
            zk.delete("/w/deleted", -1);
            zk.create("/w/parent/born", EMPTY, OPEN_ACL_UNSAFE, PERSISTENT);

            try (RawZooKeeperConnection after = before.moveTo(other)) {
                after.call(
                        OpCode.SET_WATCHES2,
                        new SetWatches2(
                                before.zxid,
                                List.of("/w/same", "/w/set", "/w/deleted"),
                                List.of("/w/parent/born", "/w/unborn"),
                                List.of("/w/parent", "/w/same"),
                                List.of("/w/last"),
                                List.of("/w/parent")));
                assertThat(after.events)
                        .containsExactly(
                                "DATA_CHANGED /w/set",
                                "DELETED /w/deleted",
                                "CHILDREN_CHANGED /w/parent",
                                "CREATED /w/parent/born");

                after.events.clear();
                zk.create("/w/unborn", EMPTY, OPEN_ACL_UNSAFE, PERSISTENT);
                for (String path : List.of("/w/set", "/w/same", "/w/same", "/w/last", "/w/parent/born")) {
                    zk.setData(path, EMPTY, -1);
                }
                after.call(OpCode.SYNC, new SyncRequest("/"));
                assertThat(after.events)
                        .containsExactly(
                                "CREATED /w/unborn",
                                "DATA_CHANGED /w/same",
                                "DATA_CHANGED /w/last",
                                "DATA_CHANGED /w/parent/born");
            }
        }
    }

    @Test
    void thousandsOfNodesOnAllPartitionsAreCreatedAtOnceAndWatchedAtOnce() throws Exception {
        List<String> paths =
                IntStream.range(0, 4000).mapToObj(i -> "/crowd/member-" + i).toList();
        zk.create("/crowd", EMPTY, OPEN_ACL_UNSAFE, PERSISTENT);
        zk.multi(paths.stream().map(path -> creation(path)).toList());
        try (RawZooKeeperConnection connection = RawZooKeeperConnection.open(one, LONG)) {
            assertThat(connection
                            .call(OpCode.SET_WATCHES, new SetWatches(Long.MAX_VALUE, paths, List.of(), List.of()))
                            .error())
                    .isZero();
            zk.multi(paths.stream().map(path -> delete(path, -1)).toList());
            connection.call(OpCode.SYNC, new SyncRequest("/"));
            assertThat(connection.events)
                    .isEqualTo(paths.stream().map(path -> "DELETED " + path).toList());
        }
    }

    @Test
    void aResultThatIsTooLargeIsAnErrorAndTheSessionGoesOn() throws Exception {
        List<Record> reads = new ArrayList<>();
        zk.create("/wide", new byte[500_000], OPEN_ACL_UNSAFE, PERSISTENT);
        for (int i = 0; i < 10; i++) {
            reads.addAll(List.of(new MultiHeader(OpCode.GET_DATA, false, -1), new GetDataRequest("/wide", false)));
        }
        reads.add(new MultiHeader(-1, true, -1));
        try (RawZooKeeperConnection connection = RawZooKeeperConnection.open(one, LONG)) {
            assertThat(connection
                            .call(OpCode.MULTI_READ, reads.toArray(Record[]::new))
                            .error())
                    .isEqualTo(ErrorCode.MARSHALLING_ERROR.number);
            assertThat(connection
                            .call(OpCode.EXISTS, new ExistsRequest("/wide", false))
                            .error())
                    .isZero();
        }
    }

    @Test
    void childrenWhoseNamesAreLargerThanAResultAreListedAndWatched() throws Exception {
        List<String> names =
                IntStream.range(1000, 2100).mapToObj(i -> i + "é".repeat(2000)).toList();
        zk.create("/broad", EMPTY, OPEN_ACL_UNSAFE, PERSISTENT);
        for (int first = 0; first < names.size(); first += 220) {
            zk.multi(names.subList(first, first + 220).stream()
                    .map(name -> creation("/broad/" + name))
                    .toList());
        }
        try (RawZooKeeperConnection connection = RawZooKeeperConnection.open(one, LONG);
                Client client = Client.connect(volery.cluster.config())) {
            connection.send(OpCode.GET_CHILDREN, new GetChildrenRequest("/broad", true));
            connection.send(OpCode.DELETE, new DeleteRequest("/broad/" + names.get(0), -1));
            connection.send(OpCode.GET_CHILDREN2, new GetChildrenRequest("/broad", false));

            assertThat(connection.answer().as(new GetChildrenResponse()).getChildren())
                    .isEqualTo(names);
            assertThat(connection.answer().error()).isZero();
            assertThat(connection.events).containsExactly("CHILDREN_CHANGED /broad");
            GetChildren2Response rest = connection.answer().as(new GetChildren2Response());
            assertThat(rest.getChildren()).isEqualTo(names.subList(1, names.size()));
            assertThat(rest.getStat()).isEqualTo(zk.exists("/broad", false));

            int shard = Shards.of("/broad");
            int pages = client.call(new ChildListing.CopyChildren(1, "/broad", List.of(), 0))
                    .pages();
            assertThat(client.call(new ChildListing.ReadListing(shard, 1, pages - 1)))
                    .isNotEmpty();
            client.call(new ChildListing.DropListing(shard, 1, pages));
            assertThatThrownBy(() -> client.call(new ChildListing.ReadListing(shard, 1, pages - 1)))
                    .hasMessageContaining("has expired");
        }
    }

    @Test
    void whatIsUnknownOrMalformedIsRefusedWithNoEffect() throws Exception {
        try (RawZooKeeperConnection connection = RawZooKeeperConnection.open(one, LONG)) {
            int reconfig = 16;
            for (int op : new int[] {reconfig, 999}) {
                assertThat(connection.call(op).error()).isEqualTo(ErrorCode.UNIMPLEMENTED.number);
            }
            RawZooKeeperConnection.Answer multi = connection.call(
                    OpCode.MULTI,
                    new MultiHeader(OpCode.CREATE, false, -1),
                    new CreateRequest("/half", EMPTY, OPEN_ACL_UNSAFE, 0),
                    new MultiHeader(999, false, -1),
                    new MultiHeader(-1, true, -1));
            assertThat(multi.error()).isEqualTo(ErrorCode.UNIMPLEMENTED.number);
            assertThat(connection
                            .call(OpCode.EXISTS, new ExistsRequest("/half", false))
                            .error())
                    .isEqualTo(ErrorCode.NO_NODE.number);
            assertThat(connection.create("/zookeeper/quota/half", PERSISTENT).error())
                    .isEqualTo(ErrorCode.UNIMPLEMENTED.number);
            assertThat(connection.call(OpCode.SET_DATA, new SyncRequest("/")).error())
                    .isEqualTo(ErrorCode.MARSHALLING_ERROR.number);
            for (String path :
                    List.of("", "relative", "/a//b", "/a/", "/..", "/\0", "/" + "x".repeat(ZnodePaths.MAX_BYTES))) {
                assertThat(connection.create(path, PERSISTENT).error()).isEqualTo(ErrorCode.BAD_ARGUMENTS.number);
                assertThat(connection
                                .call(OpCode.GET_DATA, new GetDataRequest(path, true))
                                .error())
                        .isEqualTo(ErrorCode.NO_NODE.number);
            }
            assertThat(connection
                            .call(OpCode.AUTH, new AuthPacket(0, "kerberos", EMPTY))
                            .error())
                    .isEqualTo(ErrorCode.AUTH_FAILED.number);
            assertThat(connection.ends()).isTrue();
        }
    }

    @Test
    void theLargestFrameIsTakenAndALargerOneEndsTheConnection() throws Exception {
        try (RawZooKeeperConnection connection = RawZooKeeperConnection.open(one, LONG)) {
            int count = 7;
            byte[] data = new byte
                    [Jute.MAX_FRAME_BYTES
                            - Jute.bytes(new RequestHeader(), new SetDataRequest("/big0", EMPTY, -1)).length];
            for (int i = 0; i < count; i++) {
                connection.create("/big" + i, PERSISTENT);
                assertThat(connection
                                .call(OpCode.SET_DATA, new SetDataRequest("/big" + i, data, -1))
                                .error())
                        .isZero();
            }
            // Together, these are more than a command can return.
            for (int i = 0; i < count; i++) {
                connection.send(OpCode.GET_DATA, new GetDataRequest("/big" + i, false));
            }
            for (int i = 0; i < count; i++) {
                assertThat(connection.answer().as(new GetDataResponse()).getData())
                        .hasSameSizeAs(data);
            }
            connection.write(
                    ByteBuffer.allocate(4).putInt(Jute.MAX_FRAME_BYTES + 1).array());
            assertThat(connection.ends()).isTrue();
        }
    }

    @Test
    void aClientThatReadsNothingIsDroppedAndOthersAreServed() throws Exception {
        Gateway small = volery.gateway(builder -> builder.maxHeldBytes(4 << 20).maxConnections(2));
        String path = "/" + "loud".repeat(1000);
        zk.create(path, EMPTY, OPEN_ACL_UNSAFE, PERSISTENT);
        try (RawZooKeeperConnection deaf = RawZooKeeperConnection.open(small, LONG);
                RawZooKeeperConnection good = RawZooKeeperConnection.open(small, LONG);
                RawZooKeeperConnection third = new RawZooKeeperConnection(small)) {
            assertThat(third.ends()).isTrue();
            deaf.call(OpCode.ADD_WATCH, new AddWatchRequest(path, 0));

            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofMillis(1))
                    .ignoreExceptionsInstanceOf(IOException.class)
                    .until(() -> {
                        zk.multi(Collections.nCopies(200, setData(path, EMPTY, -1)));
                        assertThat(good.call(OpCode.EXISTS, new ExistsRequest("/", false))
                                        .error())
                                .isZero();
                        return RawZooKeeperConnection.word(small, "ruok").equals("imok");
                    });
            assertThat(good.call(OpCode.EXISTS, new ExistsRequest("/", false)).error())
                    .isZero();
        }
    }

    @Test
    void moreCallsThanMayBeOpenAreAnsweredInOrder() throws Exception {
        try (RawZooKeeperConnection connection = RawZooKeeperConnection.open(one, LONG)) {
            connection.create("/counter", PERSISTENT);
            int calls = 3000;
            FutureTask<Void> sending = new FutureTask<>(() -> {
                for (int version = 0; version < calls; version++) {
                    connection.send(OpCode.SET_DATA, new SetDataRequest("/counter", new byte[100], version));
                }
                return null;
            });
            new Thread(sending).start();
            for (int version = 1; version <= calls; version++) {
                assertThat(connection
                                .answer()
                                .as(new SetDataResponse())
                                .getStat()
                                .getVersion())
                        .isEqualTo(version);
            }
            sending.get();
        }
    }

    @Test
    void zooKeepersShellWorks() throws Exception {
        Process shell = JavaCommand.of(
                        List.of("-XX:TieredStopAtLevel=1", "-Dorg.slf4j.simpleLogger.defaultLogLevel=off"),
                        ZooKeeperMain.class.getName(),
                        List.of("-server", one.connectString()))
                .redirectErrorStream(true)
                .start();
        try {
            try (Writer commands = shell.outputWriter()) {
                commands.write("""
                        create /shell hello
                        create -s -e /shell/member-
                        set /shell goodbye
                        get -s /shell
                        ls -R /shell
                        addauth digest ann:secret
                        whoami
                        setAcl /shell auth::cdrwa
                        getAcl /shell
                        deleteall /shell
                        ls /shell
                        quit
                        """);
            }
            assertThat(shell.inputReader().lines().collect(Collectors.joining("\n")))
                    .containsSubsequence(
                            "Created /shell/member-0000000000",
                            "goodbye",
                            "dataVersion = 1",
                            "/shell/member-0000000000",
                            "digest: ann",
                            "'digest,'ann:",
                            "Node does not exist: /shell");
        } finally {
            shell.destroyForcibly();
        }
    }

    private static org.apache.zookeeper.Op creation(String path) {
        return org.apache.zookeeper.Op.create(path, EMPTY, OPEN_ACL_UNSAFE, PERSISTENT);
    }

    private static void awaitGone(String path) {
        await().atMost(PATIENCE).until(() -> zk.exists(path, false) == null);
    }
}
