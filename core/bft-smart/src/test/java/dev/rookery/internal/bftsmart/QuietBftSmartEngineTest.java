package dev.rookery.internal.bftsmart;

import static dev.rookery.internal.consensus.EngineListener.NO_LEADER;
import static dev.rookery.internal.consensus.TestGroup.LEADER_TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.consensus.AppliedEntries;
import dev.rookery.internal.consensus.QuietEngineSuite;
import dev.rookery.internal.consensus.TestListener;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** With the tests that read what the JVM prints. */
final class QuietBftSmartEngineTest extends QuietEngineSuite {
    private final PrintStream standardOut = System.out;
    private final PrintStream standardErr = System.err;
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    @Override
    protected String providerName() {
        return "bft-smart";
    }

    @BeforeEach
    void captureOutput() {
        PrintStream capture = new PrintStream(output, true, UTF_8);
        System.setOut(capture);
        System.setErr(capture);
    }

    @AfterEach
    void releaseOutput() {
        System.setOut(standardOut);
        System.setErr(standardErr);
    }

    private void awaitLogLine(String text) {
        group.await("the log line '" + text + "'", () -> output.toString(UTF_8).contains(text));
    }

    @Test
    void aFirstStartWaitsForEveryReplicaAndSaysSo() throws IOException {
        TestListener first = newGroup(3).start(0);
        group.start(1);
        group.await("the reason", () -> first.obstacle().contains("first start needs all its 3 replicas"));
        assertThat(first.leader()).isEqualTo(NO_LEADER);
        group.start(2);
        group.write(1, 100);
        group.awaitAgreement();
    }

    @Test
    void aMajorityThatHasLostItsMemoryDoesNotResumeAndSaysWhy() throws IOException {
        int survivor = start(3);
        group.write(5, 100);
        List<Integer> others = List.of((survivor + 1) % 3, (survivor + 2) % 3);
        others.forEach(group::kill);
        for (int replica : others) {
            group.start(replica);
        }
        group.engine(survivor).propose(AppliedEntries.entry(6, 100));
        group.await(
                "the reason", () -> group.host(others.get(0)).obstacle().contains("acknowledged writes may be lost"));
        assertThat(group.host(survivor).ledger().number()).isEqualTo(5);
        assertThat(others).allMatch(replica -> group.host(replica).leader() == NO_LEADER);
    }

    @Test
    void theLibraryPrintsNothingThroughALeaderChange() throws IOException {
        int leader = start(3);
        group.write(5, 100);
        group.kill(leader);
        group.write(5, 100);
        assertThat(output.toString(UTF_8).lines()).allMatch(line -> line.contains(" dev.rookery."));
    }

    @Test
    void membersMayBeGivenByName() throws IOException {
        newGroup(2);
        List<InetSocketAddress> names = group.addresses().stream()
                .map(address -> InetSocketAddress.createUnresolved("localhost", address.getPort()))
                .toList();
        for (int replica = 0; replica < 2; replica++) {
            group.start(group.settings("test", replica, names, LEADER_TIMEOUT), group.newHost(replica));
        }
        group.write(1, 100);
        group.awaitAgreement();
    }

    /** As while the setting is changed, one restart at a time. */
    @Test
    void aPeerWithALongerTimeoutKeepsItsLinkBetweenItsHeartbeats() throws IOException {
        List<InetSocketAddress> members = newGroup(2).addresses();
        TestListener hasty = group.start(group.settings("test", 0, members, Duration.ofMillis(200)), group.newHost(0));
        group.start(group.settings("test", 1, members, Duration.ofSeconds(10)), group.newHost(1));
        group.write(1, 100);
        int changes = hasty.leaderChanges();
        assertThat(group.within(Duration.ofSeconds(1), () -> hasty.leaderChanges() != changes))
                .isFalse();
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "It takes a second loopback address")
    void itLeavesItsPortFreeOnOtherAddresses() throws IOException {
        start(1);
        InetAddress other = InetAddress.getByAddress(new byte[] {127, 0, 0, 2});
        try (var socket = new ServerSocket(group.address(0).getPort(), 1, other)) {
            assertThat(socket.isBound()).isTrue();
        }
    }

    @Test
    void aPeerOfAnotherGroupIsRefusedWithALogLine() throws IOException {
        newGroup(2).start(0);
        try (Socket peer = greetAs("other")) {
            awaitHangUp(peer);
        }
        awaitLogLine("it belongs to another group");
    }

    @Test
    void aFrameOverTheLimitEndsTheLinkAndNothingElse() throws IOException {
        newGroup(2).start(0);
        try (Socket peer = greetAs("test")) {
            new DataOutputStream(peer.getOutputStream()).writeInt(Integer.MAX_VALUE);
            awaitHangUp(peer);
        }
        awaitLogLine("a frame of " + Integer.MAX_VALUE + " bytes");
        group.start(1);
        group.write(1, 100);
        group.awaitAgreement();
    }

    @Test
    void aPeerThatFallsSilentLosesItsLink() throws IOException {
        newGroup(2).start(0);
        try (Socket peer = greetAs("test")) {
            assertThat(awaitHangUp(peer))
                    .hasSizeBetween(Integer.BYTES + PeerHello.BYTES + 1, 100 * EngineLimits.TICKS_PER_TIMEOUT * 3);
        }
    }

    /** Poses as replica 1 to replica 0. */
    private Socket greetAs(String groupName) throws IOException {
        byte[] hello = new PeerHello(group.settings(groupName, 1, group.addresses(), LEADER_TIMEOUT)).bytes();
        Socket socket =
                new Socket(group.address(0).getAddress(), group.address(0).getPort());
        socket.getOutputStream()
                .write(ByteBuffer.allocate(Integer.BYTES + hello.length)
                        .putInt(hello.length)
                        .put(hello)
                        .array());
        return socket;
    }

    private static byte[] awaitHangUp(Socket socket) throws IOException {
        socket.setSoTimeout(60_000);
        return socket.getInputStream().readNBytes(1 << 16);
    }
}
