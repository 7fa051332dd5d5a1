package dev.rookery.internal.byzantine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.engine.Checkpoint;
import dev.rookery.internal.net.Notary;
import dev.rookery.internal.netty.Tls;
import dev.rookery.internal.session.Sessions;
import dev.rookery.internal.snapshot.Fingerprint;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Requests;
import dev.rookery.internal.wire.Sha256;
import dev.rookery.internal.wire.Turn;
import dev.rookery.internal.wire.Wary;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a follower of partition 0 votes for, with real certificates; and the other checks that need no cluster. */
class ExaminerTest {
    private static final Bytes LOG = Sha256.of(Bytes.EMPTY);
    private static final long NOW = 1_000_000;
    private static final Bytes OPEN = new Request.Open(NOW, 1).body();
    private static final Fact MESSAGE = new Fact(1, Bytes.of(new byte[] {4, 1}));

    private static ClusterConfig settings;
    private static ClusterConfig stranger;

    @BeforeAll
    static void makeCertificates(@TempDir Path directory) {
        settings = Conspiracy.settingsIn(directory.resolve("own"));
        stranger = Conspiracy.settingsIn(directory.resolve("other"));
    }

    @Test
    void itTakesAClientsRequestAndAFactWithTwoWitnesses() {
        assertThatCode(() -> check(
                        NOW + 5000,
                        new Bundle(
                                List.of(signed("client", OPEN)),
                                List.of(voucher("p1r0"), voucher("p1r3")),
                                List.of(MESSAGE))))
                .doesNotThrowAnyException();
    }

    @Test
    void itRefusesATimeFarFromItsOwn() {
        for (long stamp : new long[] {NOW + 5001, NOW - 5001, Long.MIN_VALUE, Long.MAX_VALUE}) {
            assertThatThrownBy(() -> check(stamp, Bundle.EMPTY)).hasMessageContaining("clock");
        }
    }

    @Test
    void itRefusesARequestThatNoClientHasSignedForThisLog() {
        Signed real = signed("client", OPEN);
        Signed own = signed("p0r0", OPEN);
        refuses(Bundle.of(own), "no client's");
        for (Signed forged : List.of(
                new Signed(real.signer(), OPEN, own.seal()),
                new Signed(real.signer(), new Request.Open(NOW, 2).body(), real.seal()),
                new Signed(new Peer(Peer.Role.ADMIN, "admin"), OPEN, real.seal()),
                new Signed(real.signer(), OPEN, Bytes.EMPTY),
                new Signed(real.signer(), OPEN, new Encoder().bytes(OPEN).done()),
                Signed.by(Tls.of(stranger).notary(), 0, LOG, OPEN),
                Signed.by(notary("client"), 1, LOG, OPEN),
                Signed.by(notary("client"), 0, Sha256.of(LOG), OPEN))) {
            // Beside the real one, which is then remembered.
            refuses(new Bundle(List.of(real, forged), List.of(), List.of()), "false signature");
        }
    }

    @Test
    void aCertificateThatNestsWithoutEndDoesNotExhaustTheStack() {
        Bytes nested = Bytes.of(HexFormat.of().parseHex("3080".repeat(8000)));
        Bytes seal = new Encoder().bytes(new Encoder().bytes(nested).done()).done();
        FutureTask<Boolean> check =
                new FutureTask<>(() -> notary("p0r0").isSigned(new Peer(Peer.Role.CLIENT, "client"), OPEN, seal));

        new Thread(null, check, "small stack", 256 << 10).start();

        assertThat(check).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(false);
    }

    @Test
    void itRefusesAFactThatTooFewOfItsPartitionVouchFor() {
        refuses(with(), "too few");
        refuses(with(voucher("p1r0"), voucher("p1r0")), "too few");
        refuses(with(voucher("p1r0"), voucher("p0r0")), "too few");
        refuses(with(voucher("p1r0"), voucher("client")), "no replica");
        refuses(with(voucher("p1r0"), signed("p1r1", Fact.voucher(List.of(new Fact(1, OPEN))))), "too few");
        refuses(
                with(
                        voucher("p1r0"),
                        new Signed(
                                voucher("p1r1").signer(),
                                voucher("p1r0").body(),
                                voucher("p1r0").seal())),
                "false signature");
        refuses(
                with(voucher("p1r0"), Signed.by(notary("p1r1"), 2, LOG, Fact.voucher(List.of(MESSAGE)))),
                "false signature");
        refuses(
                with(voucher("p1r0"), Signed.by(notary("p1r1"), 0, Sha256.of(LOG), Fact.voucher(List.of(MESSAGE)))),
                "false signature");
    }

    @Test
    void itRefusesATimerWhileItIsSwampedButNotTheMessagesThatItWaitsFor() {
        Fact timer = new Fact(0, OPEN);
        Bytes voucher = Fact.voucher(List.of(timer));
        byte[] fires = new Entry(
                        NOW,
                        new Bundle(
                                List.of(), List.of(signed("p0r0", voucher), signed("p0r2", voucher)), List.of(timer)))
                .toBytes();
        Examiner examiner = new Examiner(settings, 0, notary("p0r1"), () -> LOG);
        examiner.checkEntry(fires, NOW, false);
        examiner.checkEntry(new Entry(NOW, with(voucher("p1r0"), voucher("p1r1"))).toBytes(), NOW, true);
        assertThatThrownBy(() -> examiner.checkEntry(fires, NOW, true)).hasMessageContaining("no room");
    }

    @Test
    void aFingerprintIgnoresOnlyTheOrderOfObjectsAndStopsAtOneTooMany() {
        assertThat(fingerprint(List.of("a", "b"), List.of(OPEN, LOG)))
                .isEqualTo(fingerprint(List.of("b", "a"), List.of(OPEN, LOG)))
                .isNotEqualTo(fingerprint(List.of("a", "c"), List.of(OPEN, LOG)))
                .isNotEqualTo(fingerprint(List.of("a", "b"), List.of(LOG, OPEN)));
        assertThatThrownBy(() -> fingerprint(List.of("a", "b", "c"), List.of())).hasMessageContaining("over 2 objects");
    }

    @Test
    void anEntryThatIsCutShortIsMalformed() {
        byte[] entry = new Entry(
                        NOW, new Bundle(List.of(signed("client", OPEN)), List.of(voucher("p1r0")), List.of(MESSAGE)))
                .toBytes();
        for (int length = 0; length < entry.length; length++) {
            byte[] part = Arrays.copyOf(entry, length);
            assertThatThrownBy(() -> Entry.read(part)).isInstanceOf(MalformedException.class);
        }
    }

    @Test
    void aSessionCannotBeOpenedAgainOnceItMayHaveExpired() {
        Request.Open open = new Request.Open(NOW, 1);
        Duration lifetime = Duration.ofSeconds(60);
        long earliest = NOW - 30_000;
        assertThat(open.isGoodAt(earliest - 1, lifetime)).isFalse();
        assertThat(open.isGoodAt(earliest, lifetime)).isTrue();
        assertThat(open.isGoodAt(earliest + lifetime.toMillis() + 1, lifetime)).isFalse();
    }

    @Test
    void aClientCountsEachReplicaOnceAndDropsAMessageOnWhichTheyDiffer() {
        Tally tally = new Tally(2);
        Encoder commands = new Encoder();
        Requests.add(commands, 1, 0, Turn.ANY, Bytes.EMPTY);
        tally.sent(new Request.Submit(1, NOW, 0, new Requests(0, List.of(), List.of("a"), 1, commands.done())));
        assertThat(tally.count(0, 1, Outcome.refused("fake"))).isNull();
        assertThat(tally.count(0, 1, Outcome.refused("fake"))).isNull();
        assertThat(tally.count(1, 1, Outcome.refused("one"))).isNull();
        assertThat(tally.count(2, 1, Outcome.refused("other")))
                .isEqualTo(new Outcome(Outcome.Kind.REFUSED, Bytes.EMPTY));
        assertThat(tally.count(3, 1, Outcome.refused("one"))).isNull();
    }

    private static Wary.Attest fingerprint(List<String> keys, List<Bytes> crossing) {
        Fingerprint fingerprint = new Fingerprint(2);
        SnapshotWriter writer = new SnapshotWriter(new Checkpoint(1, 0), fingerprint::read);
        keys.forEach(key -> writer.object(key, "", OPEN));
        writer.finish(Sessions.Saved.NONE, crossing, Bytes.EMPTY);
        return fingerprint.attest();
    }

    private static Bundle with(Signed... vouchers) {
        return new Bundle(List.of(), List.of(vouchers), List.of(MESSAGE));
    }

    private static Signed voucher(String signer) {
        return signed(signer, Fact.voucher(List.of(MESSAGE)));
    }

    private static Signed signed(String signer, Bytes body) {
        return Signed.by(notary(signer), 0, LOG, body);
    }

    private static Notary notary(String identity) {
        return Tls.of(settings.toBuilder().identity(identity).build()).notary();
    }

    private static void refuses(Bundle bundle, String why) {
        assertThatThrownBy(() -> check(NOW, bundle))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining(why);
    }

    private static void check(long stampMillis, Bundle bundle) {
        new Examiner(settings, 0, notary("p0r1"), () -> LOG)
                .checkEntry(new Entry(stampMillis, bundle).toBytes(), NOW, false);
    }
}
