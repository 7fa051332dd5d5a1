package dev.rookery.internal.byzantine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.bytes.Sha256;
import dev.rookery.internal.consensus.LogPosition;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.session.SessionTable;
import dev.rookery.internal.snapshot.SnapshotHash;
import dev.rookery.internal.snapshot.SnapshotWriter;
import dev.rookery.internal.tls.Tls;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.Signer;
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
class ProofVerifierTest {
    private static final ByteSlice LOG = Sha256.of(ByteSlice.EMPTY);
    private static final long NOW = 1_000_000;
    private static final ByteSlice OPEN = new ClientRequest.Open(NOW, 1).body();
    private static final AttestedMessage MESSAGE = new AttestedMessage(1, ByteSlice.of(new byte[] {4, 1}));

    private static ClusterConfig settings;
    private static ClusterConfig stranger;

    @BeforeAll
    static void makeCertificates(@TempDir Path directory) {
        settings = FaultyReplicaCluster.settingsIn(directory.resolve("own"));
        stranger = FaultyReplicaCluster.settingsIn(directory.resolve("other"));
    }

    @Test
    void itTakesAClientsRequestAndAFactWithTwoWitnesses() {
        assertThatCode(() -> check(
                        NOW + 5000,
                        new SignedBatch(
                                List.of(signed("client", OPEN)),
                                List.of(voucher("p1r0"), voucher("p1r3")),
                                List.of(MESSAGE))))
                .doesNotThrowAnyException();
    }

    @Test
    void itRefusesATimeFarFromItsOwn() {
        for (long stamp : new long[] {NOW + 5001, NOW - 5001, Long.MIN_VALUE, Long.MAX_VALUE}) {
            assertThatThrownBy(() -> check(stamp, SignedBatch.EMPTY)).hasMessageContaining("clock");
        }
    }

    @Test
    void itRefusesARequestThatNoClientHasSignedForThisLog() {
        SignedMessage real = signed("client", OPEN);
        SignedMessage own = signed("p0r0", OPEN);
        refuses(SignedBatch.of(own), "not signed by a client");
        for (SignedMessage forged : List.of(
                new SignedMessage(real.signer(), OPEN, own.seal()),
                new SignedMessage(real.signer(), new ClientRequest.Open(NOW, 2).body(), real.seal()),
                new SignedMessage(new PeerIdentity(PeerIdentity.Role.ADMIN, "admin"), OPEN, real.seal()),
                new SignedMessage(real.signer(), OPEN, ByteSlice.EMPTY),
                new SignedMessage(real.signer(), OPEN, new Encoder().bytes(OPEN).done()),
                SignedMessage.by(Tls.of(stranger).signer(), 0, LOG, OPEN),
                SignedMessage.by(signerOf("client"), 1, LOG, OPEN),
                SignedMessage.by(signerOf("client"), 0, Sha256.of(LOG), OPEN))) {
            // Beside the real one, which is then remembered.
            refuses(new SignedBatch(List.of(real, forged), List.of(), List.of()), "invalid signature");
        }
    }

    @Test
    void aCertificateThatNestsWithoutEndDoesNotExhaustTheStack() {
        ByteSlice nested = ByteSlice.of(HexFormat.of().parseHex("3080".repeat(8000)));
        ByteSlice seal = new Encoder().bytes(new Encoder().bytes(nested).done()).done();
        FutureTask<Boolean> check = new FutureTask<>(
                () -> signerOf("p0r0").isSigned(new PeerIdentity(PeerIdentity.Role.CLIENT, "client"), OPEN, seal));

        new Thread(null, check, "small stack", 256 << 10).start();

        assertThat(check).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(false);
    }

    @Test
    void itRefusesAFactThatTooFewOfItsPartitionVouchFor() {
        refuses(with(), "too few");
        refuses(with(voucher("p1r0"), voucher("p1r0")), "too few");
        refuses(with(voucher("p1r0"), voucher("p0r0")), "too few");
        refuses(with(voucher("p1r0"), voucher("client")), "no replica");
        refuses(
                with(
                        voucher("p1r0"),
                        signed("p1r1", AttestedMessage.attestationBody(List.of(new AttestedMessage(1, OPEN))))),
                "too few");
        refuses(
                with(
                        voucher("p1r0"),
                        new SignedMessage(
                                voucher("p1r1").signer(),
                                voucher("p1r0").body(),
                                voucher("p1r0").seal())),
                "invalid signature");
        refuses(
                with(
                        voucher("p1r0"),
                        SignedMessage.by(signerOf("p1r1"), 2, LOG, AttestedMessage.attestationBody(List.of(MESSAGE)))),
                "invalid signature");
        refuses(
                with(
                        voucher("p1r0"),
                        SignedMessage.by(
                                signerOf("p1r1"),
                                0,
                                Sha256.of(LOG),
                                AttestedMessage.attestationBody(List.of(MESSAGE)))),
                "invalid signature");
    }

    @Test
    void itRefusesATimerWhileItIsSwampedButNotTheMessagesThatItWaitsFor() {
        AttestedMessage timer = new AttestedMessage(0, OPEN);
        ByteSlice voucher = AttestedMessage.attestationBody(List.of(timer));
        byte[] fires = new ByzantineEntry(
                        NOW,
                        new SignedBatch(
                                List.of(), List.of(signed("p0r0", voucher), signed("p0r2", voucher)), List.of(timer)))
                .toBytes();
        ProofVerifier verifier = new ProofVerifier(settings, 0, signerOf("p0r1"), () -> LOG);
        verifier.checkEntry(fires, NOW, false);
        verifier.checkEntry(new ByzantineEntry(NOW, with(voucher("p1r0"), voucher("p1r1"))).toBytes(), NOW, true);
        assertThatThrownBy(() -> verifier.checkEntry(fires, NOW, true)).hasMessageContaining("no room");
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
        byte[] entry = new ByzantineEntry(
                        NOW,
                        new SignedBatch(List.of(signed("client", OPEN)), List.of(voucher("p1r0")), List.of(MESSAGE)))
                .toBytes();
        for (int length = 0; length < entry.length; length++) {
            byte[] part = Arrays.copyOf(entry, length);
            assertThatThrownBy(() -> ByzantineEntry.read(part)).isInstanceOf(MalformedException.class);
        }
    }

    @Test
    void aSessionCannotBeOpenedAgainOnceItMayHaveExpired() {
        ClientRequest.Open open = new ClientRequest.Open(NOW, 1);
        Duration lifetime = Duration.ofSeconds(60);
        long earliest = NOW - 30_000;
        assertThat(open.isValidAt(earliest - 1, lifetime)).isFalse();
        assertThat(open.isValidAt(earliest, lifetime)).isTrue();
        assertThat(open.isValidAt(earliest + lifetime.toMillis() + 1, lifetime)).isFalse();
    }

    @Test
    void aClientCountsEachReplicaOnceAndDropsAMessageOnWhichTheyDiffer() {
        ReplyCollector replies = new ReplyCollector(2);
        Encoder commands = new Encoder();
        RequestBatch.begin(commands, 1, 0, SessionOrdering.ANY).bytes(ByteSlice.EMPTY);
        replies.sent(
                new ClientRequest.Submit(1, NOW, 0, new RequestBatch(0, List.of(), List.of("a"), 1, commands.done())));
        assertThat(replies.count(0, 1, Outcome.refused("fake"))).isNull();
        assertThat(replies.count(0, 1, Outcome.refused("fake"))).isNull();
        assertThat(replies.count(1, 1, Outcome.refused("one"))).isNull();
        assertThat(replies.count(2, 1, Outcome.refused("other")))
                .isEqualTo(new Outcome(Outcome.Kind.REFUSED, ByteSlice.EMPTY));
        assertThat(replies.count(3, 1, Outcome.refused("one"))).isNull();
    }

    private static ByzantineFrame.Attest fingerprint(List<String> keys, List<ByteSlice> crossing) {
        SnapshotHash fingerprint = new SnapshotHash(2);
        SnapshotWriter writer = new SnapshotWriter(new LogPosition(1, 0), fingerprint::read);
        keys.forEach(key -> writer.object(key, "", OPEN));
        writer.finish(SessionTable.Saved.NONE, crossing, ByteSlice.EMPTY);
        return fingerprint.attest();
    }

    private static SignedBatch with(SignedMessage... vouchers) {
        return new SignedBatch(List.of(), List.of(vouchers), List.of(MESSAGE));
    }

    private static SignedMessage voucher(String signer) {
        return signed(signer, AttestedMessage.attestationBody(List.of(MESSAGE)));
    }

    private static SignedMessage signed(String signer, ByteSlice body) {
        return SignedMessage.by(signerOf(signer), 0, LOG, body);
    }

    private static Signer signerOf(String identity) {
        return Tls.of(settings.toBuilder().identity(identity).build()).signer();
    }

    private static void refuses(SignedBatch batch, String why) {
        assertThatThrownBy(() -> check(NOW, batch))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining(why);
    }

    private static void check(long stampMillis, SignedBatch batch) {
        new ProofVerifier(settings, 0, signerOf("p0r1"), () -> LOG)
                .checkEntry(new ByzantineEntry(stampMillis, batch).toBytes(), NOW, false);
    }
}
