package dev.rookery.internal.byzantine;

import static dev.rookery.internal.byzantine.SingleByzantineReplica.CLIENT;
import static dev.rookery.internal.byzantine.SingleByzantineReplica.CONFIG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rookery.Counters;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.connection.Connection;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.replica.ByzantineFrontEnd;
import dev.rookery.internal.replica.ByzantineReplicaPort;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.transport.Link;
import dev.rookery.internal.transport.VirtualLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a Byzantine replica can do with timestamps, and with messages that other replicas have really signed. */
class ByzantineReplicaTest {
    private static final long TIMEOUT_MILLIS = CONFIG.leaderTimeout().toMillis();
    private static final long LIFETIME_MILLIS = CONFIG.sessionLifetime().toMillis();
    private static final ClientRequest.Open OPEN = new ClientRequest.Open(0, 0);

    private final SingleByzantineReplica follower = new SingleByzantineReplica();

    @AfterEach
    void close() {
        follower.close();
    }

    @Test
    void aSessionExpiresThoughItsRequestsAreLoggedAgainAndAgain() {
        follower.log(OPEN);
        assertThat(follower.sessions()).isOne();
        for (int i = 0; i < 10; i++) {
            follower.log(OPEN, signOfLife(0), command(0, 1));
            follower.loop.pass(LIFETIME_MILLIS / 4);
        }
        assertThat(follower.sessions()).isZero();
    }

    @Test
    void aSessionLastsOnSignsOfLifeAndOnNewCommandsWhateverTheirTime() {
        follower.log(OPEN);
        for (int i = 1; i <= 20; i++) {
            follower.log(i <= 10 ? signOfLife(follower.wallMillis() - LIFETIME_MILLIS / 2) : command(0, i));
            follower.loop.pass(LIFETIME_MILLIS / 4);
        }
        assertThat(follower.sessions()).isOne();
    }

    @Test
    void aLeaderThatLogsEachRequestJustInTimeIsSuspectedWhenTheirWaitsAddUp() {
        List<ClientRequest> requests = sendOpenings(10);
        for (ClientRequest request : requests.subList(0, 2)) {
            follower.loop.pass(TIMEOUT_MILLIS * 3 / 2);
            follower.log(request);
        }
        assertThat(follower.suspects).isFalse();
        follower.loop.pass(TIMEOUT_MILLIS * 3 / 2);
        assertThat(follower.suspects).isTrue();
    }

    /** Its certificate may have expired before the others saw it, and then they refuse every entry that has it. */
    @Test
    void aRequestThatIsNeverLoggedDoesNotSpoilItsProposalsForEver() {
        sendOpenings(1);
        follower.loop.pass(11 * TIMEOUT_MILLIS);
        assertThat(follower.proposal().requests()).hasSize(1);
        follower.loop.pass(2 * TIMEOUT_MILLIS);
        assertThat(follower.proposal().requests()).isEmpty();
    }

    @Test
    void aReceiptIsNotLostBehindOldOnesThatAreLoggedAgainDuringACut() {
        List<ByzantineReplicaPort> ports = new ArrayList<>();
        Replica replica = new Replica(CONFIG, CONFIG.node("p0r2"), new Counters(), follower, new ByzantineFrontEnd() {
            @Override
            public void attach(ByzantineReplicaPort port) {
                ports.add(port);
            }

            @Override
            public void read(byte[] entry) {}

            @Override
            public boolean tryServe(Connection connection, Frame purpose) {
                return false;
            }
        });
        try {
            ByzantineReplicaPort port = ports.get(0);
            ByzantineLogApplier applier = new ByzantineLogApplier(
                    port,
                    port.routing().leadership().attachByzantineSender((to, message, atOnce) -> {}),
                    new ProofVerifier(CONFIG, 0, follower, () -> ByteSlice.EMPTY));
            // As in a snapshot: the channel to partition 1 keeps the signal of command 0.
            Encoder kept = new Encoder().number(3).number(1).flag(true);
            port.routing()
                    .snapshotSection()
                    .load(new Decoder(kept.number(3)
                            .number(0)
                            .number(0)
                            .bytes(ByteSlice.EMPTY)
                            .done()));
            assertThat(port.routing().load().unacknowledged()).isOne();
            applier.holdReceipts();
            for (int command = ByzantineLogApplier.MAX_HELD_RECEIPTS; command >= 0; command--) {
                applier.message(new AttestedMessage(
                        1, new Encoder(8).number(5).number(command).number(0).done()));
            }
            applier.releaseReceipts();
            assertThat(port.routing().load().unacknowledged()).isZero();
        } finally {
            replica.close();
        }
    }

    @Test
    void aClientIsNotToldALiarsReasonAloneForARefusal() {
        Map<Integer, Link.Listener> replicas = new TreeMap<>();
        VirtualLoop loop = new VirtualLoop((node, listener) -> {
            replicas.put(node.replica(), listener);
            return follower.loop.linkTo(frame -> {});
        });
        List<Frame> heard = new ArrayList<>();
        new QuorumLoop(loop, CONFIG, follower, follower::wallMillis, follower::nonce)
                .connect(CONFIG.node("p0r0"), heard::add)
                .send(new Frame.Attach(Frame.Attach.NEW));
        loop.pass(0);
        replicas.get(1).received(new Frame.Refused("True."));
        assertThat(heard).isEmpty();
        replicas.get(0).received(new Frame.Refused("Fake."));
        assertThat(heard).containsExactly(new Frame.Refused("p0r1: True. p0r0: Fake."));
    }

    @Test
    void aLifetimeIsRefusedThatALeaderCouldEndByMovingTheTime() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CONFIG.toBuilder()
                        .sessionLifetime(Duration.ofSeconds(29))
                        .build())
                .withMessageContaining("session-lifetime of 30s");
    }

    private List<ClientRequest> sendOpenings(int count) {
        List<ClientRequest> requests = IntStream.range(0, count)
                .<ClientRequest>mapToObj(nonce -> new ClientRequest.Open(0, nonce))
                .toList();
        follower.send(
                new ByzantineFrame.ClientHello(OPEN.session(CLIENT)),
                new SignedBatch(
                                requests.stream()
                                        .map(SingleByzantineReplica::signed)
                                        .toList(),
                                List.of(),
                                List.of())
                        .frame());
        return requests;
    }

    private static ClientRequest signOfLife(long millis) {
        return new ClientRequest.Submit(
                OPEN.session(CLIENT), millis, 0, new RequestBatch(0, List.of(), List.of(), 0, ByteSlice.EMPTY));
    }

    /** The service does not know it, so it needs no worker. */
    private static ClientRequest command(long millis, long number) {
        Encoder commands = new Encoder();
        RequestBatch.begin(commands, number, 0, SessionOrdering.ANY).bytes(ByteSlice.EMPTY);
        return new ClientRequest.Submit(
                OPEN.session(CLIENT),
                millis,
                0,
                new RequestBatch(0, List.of(), List.of("unknown"), 1, commands.done()));
    }
}
