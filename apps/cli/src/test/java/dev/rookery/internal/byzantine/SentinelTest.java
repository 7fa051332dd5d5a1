package dev.rookery.internal.byzantine;

import static dev.rookery.internal.byzantine.Solo.CLIENT;
import static dev.rookery.internal.byzantine.Solo.CONFIG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.rookery.internal.net.Connection;
import dev.rookery.internal.net.Link;
import dev.rookery.internal.net.VirtualLoop;
import dev.rookery.internal.replica.Replica;
import dev.rookery.internal.replica.Ward;
import dev.rookery.internal.replica.Warden;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Requests;
import dev.rookery.internal.wire.Turn;
import dev.rookery.internal.wire.Wary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a liar can do with time, and with what others have really signed. */
class SentinelTest {
    private static final long TIMEOUT_MILLIS = CONFIG.leaderTimeout().toMillis();
    private static final long LIFETIME_MILLIS = CONFIG.sessionLifetime().toMillis();
    private static final Request.Open OPEN = new Request.Open(0, 0);

    private final Solo solo = new Solo();

    @AfterEach
    void close() {
        solo.close();
    }

    @Test
    void aSessionExpiresThoughItsRequestsAreLoggedAgainAndAgain() {
        solo.log(OPEN);
        assertThat(solo.sessions()).isOne();
        for (int i = 0; i < 10; i++) {
            solo.log(OPEN, signOfLife(0), command(0, 1));
            solo.loop.pass(LIFETIME_MILLIS / 4);
        }
        assertThat(solo.sessions()).isZero();
    }

    @Test
    void aSessionLastsOnSignsOfLifeAndOnNewCommandsWhateverTheirTime() {
        solo.log(OPEN);
        for (int i = 1; i <= 20; i++) {
            solo.log(i <= 10 ? signOfLife(solo.wallMillis() - LIFETIME_MILLIS / 2) : command(0, i));
            solo.loop.pass(LIFETIME_MILLIS / 4);
        }
        assertThat(solo.sessions()).isOne();
    }

    @Test
    void aLeaderThatLogsEachRequestJustInTimeIsSuspectedWhenTheirWaitsAddUp() {
        List<Request> requests = sendOpenings(10);
        for (Request request : requests.subList(0, 2)) {
            solo.loop.pass(TIMEOUT_MILLIS * 3 / 2);
            solo.log(request);
        }
        assertThat(solo.suspects).isFalse();
        solo.loop.pass(TIMEOUT_MILLIS * 3 / 2);
        assertThat(solo.suspects).isTrue();
    }

    /** Its certificate may have expired before the others saw it, and then they refuse every entry that has it. */
    @Test
    void aRequestThatIsNeverLoggedDoesNotSpoilItsProposalsForEver() {
        sendOpenings(1);
        solo.loop.pass(11 * TIMEOUT_MILLIS);
        assertThat(solo.proposal().requests()).hasSize(1);
        solo.loop.pass(2 * TIMEOUT_MILLIS);
        assertThat(solo.proposal().requests()).isEmpty();
    }

    @Test
    void aReceiptIsNotLostBehindOldOnesThatAreLoggedAgainDuringACut() {
        List<Ward> wards = new ArrayList<>();
        Replica replica = new Replica(CONFIG, CONFIG.node("p0r2"), new Notes(), solo, new Warden() {
            @Override
            public void guard(Ward ward) {
                wards.add(ward);
            }

            @Override
            public void read(byte[] entry) {}

            @Override
            public boolean takes(Connection connection, Frame purpose) {
                return false;
            }
        });
        try {
            Ward ward = wards.get(0);
            Clerk clerk = new Clerk(
                    ward,
                    ward.crossing().testify((to, message, atOnce) -> {}),
                    new Examiner(CONFIG, 0, solo, () -> Bytes.EMPTY));
            // As in a snapshot: the channel to partition 1 keeps the signal of command 0.
            Encoder kept = new Encoder().number(3).number(1).flag(true);
            ward.crossing()
                    .load(new Decoder(kept.number(3)
                            .number(0)
                            .number(0)
                            .bytes(Bytes.EMPTY)
                            .done()));
            assertThat(ward.crossing().unacknowledged()).isOne();
            clerk.holdReceipts();
            for (int command = Clerk.MAX_HELD_RECEIPTS; command >= 0; command--) {
                clerk.message(new Fact(
                        1, new Encoder(8).number(5).number(command).number(0).done()));
            }
            clerk.releaseReceipts();
            assertThat(ward.crossing().unacknowledged()).isZero();
        } finally {
            replica.close();
        }
    }

    @Test
    void aClientIsNotToldALiarsReasonAloneForARefusal() {
        Map<Integer, Link.Listener> replicas = new TreeMap<>();
        VirtualLoop loop = new VirtualLoop((node, listener) -> {
            replicas.put(node.replica(), listener);
            return solo.loop.linkTo(frame -> {});
        });
        List<Frame> heard = new ArrayList<>();
        new QuorumLoop(loop, CONFIG, solo, solo::wallMillis, solo::nonce)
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

    private List<Request> sendOpenings(int count) {
        List<Request> requests = IntStream.range(0, count)
                .<Request>mapToObj(nonce -> new Request.Open(0, nonce))
                .toList();
        solo.send(
                new Wary.Consult(OPEN.session(CLIENT)),
                new Bundle(requests.stream().map(Solo::signed).toList(), List.of(), List.of()).frame());
        return requests;
    }

    private static Request signOfLife(long millis) {
        return new Request.Submit(
                OPEN.session(CLIENT), millis, 0, new Requests(0, List.of(), List.of(), 0, Bytes.EMPTY));
    }

    /** The service does not know it, so it needs no worker. */
    private static Request command(long millis, long number) {
        Encoder commands = new Encoder();
        Requests.add(commands, number, 0, Turn.ANY, Bytes.EMPTY);
        return new Request.Submit(
                OPEN.session(CLIENT), millis, 0, new Requests(0, List.of(), List.of("unknown"), 1, commands.done()));
    }
}
