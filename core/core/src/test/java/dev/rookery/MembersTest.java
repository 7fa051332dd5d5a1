package dev.rookery;

import static dev.rookery.Clusters.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.internal.connection.OneShotRpc;
import dev.rookery.internal.netty.LoopbackNodes;
import dev.rookery.internal.netty.NettyLoop;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.ReplicaStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

class MembersTest {
    @TempDir
    Path data;

    @Test
    @Execution(CONCURRENT)
    void aWipedReplicaIsRebuiltUnderItsOldNameAndDoesNotVoteUntilThen() throws IOException {
        try (DurableCluster cluster = start(3);
                Client client = cluster.client().connect()) {
            cluster.stop("p0r2");
            client.call(new Counters.Add("n", 5));
            // Now only p0r0 has the write, and the two others would be a majority that lacks it.
            cluster.stop("p0r0", "p0r1");
            cluster.wipe("p0r1");
            cluster.start("p0r1");
            cluster.start("p0r2");
            try (Client hasty = cluster.client().timeout(Duration.ofSeconds(2)).connect()) {
                assertThatThrownBy(() -> hasty.call(new Counters.Get("n"))).isInstanceOf(NotRunException.class);
            }

            cluster.start("p0r0");

            cluster.awaitReady();
            cluster.stop("p0r0");
            assertThat(client.call(new Counters.Add("n", 1))).isEqualTo(6);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aClientFollowsWhileEveryMemberIsReplacedAtANewAddress() throws IOException {
        try (DurableCluster cluster = start(3);
                Client client = cluster.client().connect()) {
            for (int i = 0; i < 20; i++) {
                client.call(new Counters.Fill("k", "x".repeat(10_000), 10));
            }
            long expected = 0;
            for (Node old : cluster.config().nodes()) {
                // The first is dead by then and keeps its name; the others still run.
                Node successor = at(old.replica() == 0 ? 0 : old.replica() + 10);
                Server server = cluster.server(old.name());
                if (old.replica() == 0) {
                    cluster.stop(old.name());
                    cluster.wipe(old.name());
                }
                cluster.list(successor);
                cluster.start(successor.name());

                cluster.admin().replace(old, successor);

                assertThat(client.call(new Counters.Add("n", 1))).isEqualTo(++expected);
                if (old.replica() > 0) {
                    assertThat(Clusters.failureOf(server.stopped())).hasMessageContaining("removed");
                    cluster.stop(old.name());
                }
            }

            assertThat(cluster.admin().members(0)).extracting(Node::name).containsExactly("p0r0", "p0r11", "p0r12");
            cluster.stop(cluster.leader(0));
            assertThat(client.call(new Counters.Add("n", 1))).isEqualTo(++expected);
            cluster.awaitAgreement();
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aPartitionGrowsFromOneAndShrinksButNeverBelowAMajorityThatIsUp() {
        try (DurableCluster cluster = start(1);
                Client client = cluster.client().connect()) {
            Node first = cluster.config().node("p0r0");
            client.call(new Counters.Add("n", 7));
            assertThatThrownBy(() -> cluster.admin().remove(first)).hasMessageContaining("last member");
            for (Node node : List.of(at(1), at(2))) {
                cluster.list(node);
                cluster.start(node.name());
                cluster.admin().add(node);
            }
            assertThatThrownBy(() ->
                            cluster.admin().replace(first, cluster.config().node("p0r1")))
                    .hasMessageContaining("member already");
            cluster.stop("p0r2");

            assertThatThrownBy(() ->
                            cluster.admin().withTimeout(Duration.ofMillis(500)).remove(first))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("too few");

            cluster.admin().remove(cluster.config().node("p0r2"));
            cluster.admin().remove(first);
            assertThat(cluster.admin().members(0)).extracting(Node::name).containsExactly("p0r1");
            assertThat(client.submit(new Counters.Add("n", 1)))
                    .succeedsWithin(PATIENCE)
                    .isEqualTo(8L);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void leadershipMovesToTheMemberNamedAndAStoppedPartitionMovesToNewPorts() {
        try (DurableCluster cluster = start(3)) {
            String successor = cluster.follower(0);
            try (Client client = cluster.client().connect()) {
                client.call(new Counters.Add("n", 1));

                cluster.admin().transferLeadership(cluster.config().node(successor));

                assertThat(cluster.status(successor).leader()).isTrue();
                client.call(new Counters.Add("n", 1));
            }
            cluster.close();
            LoopbackNodes.nodes(1, 3).forEach(cluster::list);

            try (Client client = cluster.startAll().client().connect()) {
                assertThat(client.call(new Counters.Get("n"))).isEqualTo(2);
            }
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aRebuiltReplicaBelievesTheGroupWhereItsSettingsHaveAStaleAddress() throws IOException {
        try (DurableCluster cluster = start(3)) {
            List<Node> members = cluster.config().nodes();
            String rebuilt = cluster.follower(0);
            Node other = members.get(rebuilt.equals("p0r0") ? 1 : 0);
            cluster.stop(rebuilt);
            cluster.wipe(rebuilt);

            cluster.list(at(other.replica()));
            cluster.start(rebuilt);
            cluster.list(other);
            cluster.awaitReady();

            // The members are listed as the leader has them.
            cluster.admin().transferLeadership(cluster.config().node(rebuilt));
            assertThat(cluster.admin().members(0)).isEqualTo(members);
        }
    }

    @Test
    @Execution(CONCURRENT)
    void aReplicaThatIsStillOpeningItsLogDoesNotPassForAnEmptyOne() throws Exception {
        DurableCluster cluster = start(1);
        cluster.close();
        // Reading it holds up the start, at a point where the replica already answers.
        Path segment = cluster.files("p0r0", "log_").get(0);
        Path pipe = segment.resolveSibling("log_0-0");
        byte[] content = Files.readAllBytes(segment);
        Files.delete(segment);
        assumeTrue(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor() == 0);
        CompletableFuture<Server> starting =
                CompletableFuture.supplyAsync(() -> cluster.start("p0r0"), task -> new Thread(task).start());

        try (OutputStream opened = Files.newOutputStream(pipe);
                NettyLoop loop = new NettyLoop("test", true, null, cause -> {})) {
            CompletableFuture<Frame> answer = new CompletableFuture<>();
            loop.execute(() -> OneShotRpc.ask(
                    loop,
                    cluster.config(),
                    cluster.config().node("p0r0"),
                    new AdminFrame.AskStatus(false),
                    answer::complete));

            assertThat(((ReplicaStatus) answer.get()).requireMember().initialMembers())
                    .isEmpty();
            opened.write(content, 1, 8);
        }
        assertThat(Clusters.failureOf(starting)).hasMessageContaining("damaged");
    }

    @Test
    @Execution(CONCURRENT)
    void anEngineWithFixedMembersSaysSo() {
        ClusterConfig config =
                DurableCluster.settings(data, 1, 1).engine("bft-smart").build();
        try (DurableCluster cluster = new DurableCluster(config, node -> new Counters()).startAll()) {
            assertThatThrownBy(() -> cluster.admin().add(at(1)))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("fixed members");
            assertThat(cluster.admin().members(0)).isEqualTo(config.nodes());
        }
    }

    private DurableCluster start(int replicas) {
        return DurableCluster.start(data, 1, replicas, node -> new Counters());
    }

    private static Node at(int replica) {
        Node free = LoopbackNodes.nodes(1, 1).get(0);
        return new Node(0, replica, free.host(), free.port(), free.enginePort());
    }
}
