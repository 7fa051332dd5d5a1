package dev.rookery;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.Counters.Add;
import dev.rookery.Counters.Fill;
import dev.rookery.Counters.Get;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.config.SharedSettings;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.testsupport.Seeds;
import dev.rookery.scheduling.Footprint;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever comes in on a port, the replicas stay up and the state stays as it was. */
class BadInputTest {
    private static LocalCluster cluster;
    private static Client client;
    private static Node node;

    @BeforeAll
    static void start() {
        // So patient that a node which hangs up does so for the input, and not for the silence after it.
        cluster = LocalCluster.of(Counters::new)
                .configure(settings -> settings.leaderTimeout(Duration.ofSeconds(30)))
                .start();
        client = Clusters.patientClient(cluster);
        node = cluster.config().node(cluster.leader(0));
    }

    @AfterEach
    void nothingHasChanged() {
        assertThat(client.call(new Get("untouched"))).isZero();
        Clusters.awaitAgreement(cluster);
    }

    @AfterAll
    static void stop() {
        client.close();
        cluster.close();
    }

    static Stream<Named<byte[]>> strayBytes() {
        return Stream.of(
                Named.of("another protocol", "GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII)),
                Named.of("an empty frame", length(0)),
                Named.of("a negative length", length(-1)),
                Named.of("a frame too large for a handshake", length(SizeLimits.HANDSHAKE_FRAME_BYTES + 1)),
                Named.of("an unknown frame", new byte[] {0, 0, 0, 1, 127}),
                Named.of("a greeting that is cut short", new byte[] {0, 0, 0, 2, 1, -1}),
                Named.of("a command without a greeting", RawLink.bytesOf(RawLink.submit(1, new Add("untouched", 1)))));
    }

    @ParameterizedTest
    @MethodSource("strayBytes")
    void strayBytesEndTheConnection(byte[] bytes) throws IOException {
        try (RawLink link = new RawLink(node)) {
            link.send(bytes);
            assertThat(link.receive()).isNull();
        }
    }

    @Test
    void aPeerThatKeepsTryingDoesNotFloodTheLog() throws IOException {
        PrintStream original = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, US_ASCII));
        try {
            for (int tries = 0; tries < 100; tries++) {
                strayBytesEndTheConnection(length(0));
            }
        } finally {
            System.setErr(original);
        }
        assertThat(log.toString(US_ASCII).lines()).hasSizeLessThan(50);
    }

    @Test
    void randomBytesOnEitherPortHarmNothing() {
        Seeds.forEach(10, random -> {
            byte[] bytes = new byte[1 + random.nextInt(200)];
            random.nextBytes(bytes);
            try (Socket socket = new Socket(node.host(), random.nextBoolean() ? node.port() : node.enginePort())) {
                socket.getOutputStream().write(bytes);
            }
        });
        assertThat(cluster.status().canServe()).isTrue();
    }

    @Test
    void anotherVersionOfTheProtocolIsRefusedWithBothVersions() throws IOException {
        assertThat(refusal(new Frame.Hello(Frame.VERSION + 1, "", 0, "", 0)))
                .contains("version " + Frame.VERSION, "not " + (Frame.VERSION + 1));
    }

    @Test
    void aCallerThatMeansAnotherNodeIsRefusedWithBothNames() throws IOException {
        assertThat(refusal(new Frame.Hello(Frame.VERSION, cluster.config().name(), 1, "p7r7\n", 500)))
                .contains(node.name(), "p7r7")
                .doesNotContain("\n");
    }

    @Test
    void aPartitionThatDoesNotExistCannotJoin() throws IOException {
        assertThat(refusal(
                        RawLink.hello(cluster.config(), node),
                        new Frame.Join(1, SharedSettings.describe(cluster.config()), 0)))
                .contains("no other partition 1");
    }

    @Test
    void aClientThatCountsOtherPartitionsIsRefusedWithBothCounts() {
        List<Node> nodes = cluster.config().nodes();
        Node second =
                new Node(1, 0, node.host(), nodes.get(2).port(), nodes.get(2).enginePort());
        ClusterConfig wrong = cluster.config().toBuilder()
                .nodes(List.of(nodes.get(0), nodes.get(1), second))
                .build();
        try (Client stranger = Client.builder(wrong).oracle(key -> 0).connect()) {
            assertThatThrownBy(() -> stranger.call(new Add("untouched", 1)))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContaining("1 initial partitions, not 2");
        }
    }

    @Test
    void aTruncatedCommandDoesNotRun() throws IOException {
        byte[] whole = RawLink.bytesOf(RawLink.submit(1, new Add("untouched", 1)));
        try (RawLink link = RawLink.attached(cluster)) {
            link.send(Arrays.copyOf(whole, whole.length - 1));
        }
        assertThat(client.call(new Add("untouched", 0))).isZero();
    }

    @Test
    void anOversizedFrameEndsTheConnectionBeforeItIsRead() throws IOException {
        try (RawLink link = RawLink.attached(cluster)) {
            link.send(length(new SizeLimits(cluster.config().maxCommandBytes()).maxFrameBytes() + 1));
            assertThat(link.receive()).isNull();
        }
    }

    @Test
    void aFrameOutOfTurnEndsTheConnection() throws IOException {
        try (RawLink link = RawLink.attached(cluster)) {
            link.send(new AdminFrame.NextChunk());
            assertThat(link.receive()).isNull();
        }
    }

    @Test
    void aListOfCommandsThatCannotBeReadEndsTheSession() throws IOException {
        try (RawLink link = RawLink.attached(cluster)) {
            link.send(new Frame.Submit(
                    new RequestBatch(0, List.of(), List.of("Add"), 3, ByteSlice.of(new byte[] {1, 9}))));
            assertThat(link.receive()).isEqualTo(new Frame.Expired());
        }
    }

    @Test
    void aCommandThatIsBrokenOrTooLargeIsRefusedAndItsSessionGoesOn() throws IOException {
        ByteSlice brokenPayload =
                new Envelope("Add", Footprint.writes("untouched"), ByteSlice.of(new byte[] {-1})).body();
        try (RawLink link = RawLink.attached(cluster)) {
            link.send(RawLink.submit(1, "Add", ByteSlice.of(new byte[] {9})));
            assertThat(reason(link.outcome())).contains("footprint cannot be decoded");
            link.send(RawLink.submit(2, "Add", brokenPayload));
            assertThat(reason(link.outcome())).contains("Add cannot be decoded");
            link.send(RawLink.submit(3, new Fill("untouched", "x".repeat(1 << 20), 1)));
            assertThat(reason(link.outcome())).contains("over the limit");
            link.send(RawLink.submit(4, "Add", ByteSlice.of("?".repeat(2 << 20).getBytes(US_ASCII))));
            assertThat(reason(link.outcome()))
                    .as("before its footprint is read")
                    .contains("over the limit");
            link.send(RawLink.submit(5, new Get("untouched")));
            assertThat(link.outcome().kind()).isEqualTo(Outcome.Kind.DONE);
        }
    }

    @Test
    void aNumberThatWasUsedBeforeDoesNotRunAgain() throws IOException {
        try (RawLink link = RawLink.attached(cluster)) {
            link.send(RawLink.submit(5, new Get("untouched")));
            link.outcome();
            for (long number : new long[] {5, 4, 0, -1}) {
                link.send(RawLink.submit(number, new Add("untouched", 1)));
            }
            link.send(RawLink.submit(6, new Get("untouched")));
            assertThat(link.outcome().kind()).isEqualTo(Outcome.Kind.DONE);
        }
    }

    private static String refusal(Frame... frames) throws IOException {
        try (RawLink link = new RawLink(node)) {
            for (Frame frame : frames) {
                link.send(frame);
            }
            return ((Frame.Refused) link.receive()).reason();
        }
    }

    private static String reason(Outcome outcome) {
        assertThat(outcome.kind()).isEqualTo(Outcome.Kind.REFUSED);
        return new Decoder(outcome.body()).text();
    }

    private static byte[] length(int length) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(length).array();
    }
}
