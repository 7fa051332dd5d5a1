package dev.rookery.internal.byzantine;

import static dev.rookery.internal.byzantine.FaultyReplicaCluster.await;
import static dev.rookery.internal.byzantine.FaultyReplicaCluster.falsified;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.Admin;
import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.CommandFailedException;
import dev.rookery.Faults;
import dev.rookery.LocalCluster;
import dev.rookery.NotRunException;
import dev.rookery.StepFailedException;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.byzantine.NoteService.Append;
import dev.rookery.internal.byzantine.NoteService.Copy;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.AdminFrame;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.ReplicaStatus;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.volery.Gateway;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real servers and clients, with one Byzantine replica in each partition. */
@Execution(CONCURRENT)
class FaultyReplicaTest {
    private static ClusterConfig settings;

    @BeforeAll
    static void makeCertificates(@TempDir Path directory) {
        settings = FaultyReplicaCluster.settingsIn(directory);
    }

    @Test
    void falseResultsAreNotBelievedAndCommandsThatTheLeaderLogsAgainRunOnce() throws IOException {
        try (FaultyReplicaCluster cluster = new FaultyReplicaCluster(settings, 1)) {
            FaultyReplica faulty = cluster.liars.get(0);
            faulty.mouth = (frame, logId) -> {
                if (frame instanceof Frame.Replies replies) {
                    return List.of(new Frame.Replies(falsified(replies.outcomes())), new Frame.Expired());
                }
                // Twice, and before the commands have even been sent.
                Encoder early = new Encoder();
                LongStream.range(2, 40).forEach(i -> Outcome.refused("fake").write(early.number(i / 2)));
                return frame instanceof Frame.Accepted
                        ? List.of(frame, new Frame.Replies(early.done()))
                        : List.of(frame);
            };
            faulty.pen = entry -> {
                List<SignedMessage> requests = new ArrayList<>(entry.batch().requests());
                Collections.reverse(requests);
                if (!requests.isEmpty()) {
                    faulty.decided.stream()
                            .flatMap(old -> old.batch().requests().stream())
                            .distinct()
                            .limit(20)
                            .forEach(requests::add);
                }
                return new ByzantineEntry(
                        entry.stampMillis(),
                        new SignedBatch(
                                requests,
                                entry.batch().attestations(),
                                entry.batch().messages()));
            };

            for (int i = 1; i <= 4; i++) {
                assertThat(cluster.client.call(new Append("a0", "true"))).isEqualTo("true".repeat(i));
            }
            List<CompletableFuture<String>> overlapping = IntStream.range(0, 50)
                    .mapToObj(i -> cluster.client.submit(new Append("b0", "true")))
                    .toList();
            assertThat(overlapping.stream().map(CompletableFuture::join))
                    .containsExactlyElementsOf(IntStream.rangeClosed(1, 50)
                            .mapToObj("true"::repeat)
                            .toList());
            assertThatThrownBy(() -> cluster.client.call(new NoteService.Fail()))
                    .isInstanceOf(CommandFailedException.class)
                    .hasMessageContaining("true for client");

            assertThat(cluster.client.call(new NoteService.Later(new Append("c0", "rung"))))
                    .isBetween(Instant.now().minusSeconds(60), Instant.now());
            await("the timer", () -> cluster.client.call(new Append("c0", "")).equals("rung"));
            cluster.awaitAgreement();
        }
    }

    @Test
    void anOrderedClientsCallsOnTwoPartitionsGoAsASeries() throws IOException {
        try (FaultyReplicaCluster cluster = new FaultyReplicaCluster(settings, 2);
                Client ordered = Client.builder(cluster.config)
                        .oracle(new NoteService().oracle())
                        .timeout(Duration.ofMinutes(1))
                        .ordered(true)
                        .connect()) {
            List<CompletableFuture<String>> calls = IntStream.range(0, 60)
                    .mapToObj(i -> ordered.submit(new Append("s" + i % 2, "x")))
                    .toList();

            assertThat(calls.stream().map(call -> call.join().length()))
                    .containsExactlyElementsOf(
                            IntStream.range(0, 60).mapToObj(i -> i / 2 + 1).toList());
            assertThat(cluster.liars.stream()
                            .flatMap(replica -> replica.decided.stream())
                            .flatMap(entry -> entry.batch().requests().stream())
                            .map(request -> new String(request.body().toArray(), ISO_8859_1)))
                    .anyMatch(body -> body.contains(SystemCommand.OfSeries.HEAD.wireName()));
        }
    }

    enum Treachery {
        FORGES_A_COMMAND,
        LEAVES_COMMANDS_OUT,
        STAYS_SILENT
    }

    @ParameterizedTest
    @EnumSource
    void aLeaderIsReplacedThat(Treachery treachery) throws IOException {
        try (FaultyReplicaCluster cluster = new FaultyReplicaCluster(settings, 1)) {
            FaultyReplica faulty = cluster.liars.get(0);
            assertThat(cluster.client.call(new Append("a0", "true"))).isEqualTo("true");

            switch (treachery) {
                case FORGES_A_COMMAND ->
                    faulty.pen = entry -> new ByzantineEntry(
                            entry.stampMillis(),
                            new SignedBatch(
                                    entry.batch().requests().stream()
                                            .map(real -> new SignedMessage(
                                                    real.signer(), falsified(real.body()), real.seal()))
                                            .toList(),
                                    List.of(),
                                    List.of()));
                case LEAVES_COMMANDS_OUT ->
                    faulty.pen = entry -> new ByzantineEntry(entry.stampMillis(), SignedBatch.EMPTY);
                case STAYS_SILENT ->
                    faulty.mouth = (frame, logId) -> frame instanceof Frame.Heartbeat || frame instanceof ReplicaStatus
                            ? List.of(frame)
                            : List.of();
            }

            assertThat(cluster.client.call(new Append("a0", "true"))).isEqualTo("truetrue");
            cluster.awaitHonestLeader();
            cluster.awaitAgreement();
        }
    }

    @Test
    void falseValuesAndSignalsNeverReachAnotherPartitionsLogEvenWithItsLeadersHelp() throws IOException {
        try (FaultyReplicaCluster cluster = new FaultyReplicaCluster(settings, 2)) {
            FaultyReplica leader = cluster.liars.get(0);
            FaultyReplica sender = cluster.liars.get(1);
            // For a command that no partition has placed.
            AttestedMessage signal = new AttestedMessage(
                    1,
                    new Encoder()
                            .number(3)
                            .number(99L * SizeLimits.MAX_PARTITIONS)
                            .number(0)
                            .bytes(ByteSlice.EMPTY)
                            .done());
            Set<AttestedMessage> lies = ConcurrentHashMap.newKeySet();
            AtomicReference<SignedBatch> told = new AtomicReference<>();
            sender.mouth = (frame, logId) -> {
                List<AttestedMessage> facts = frame instanceof ByzantineFrame.Evidence evidence
                        ? SignedBatch.read(new Decoder(evidence.signedBatch())).messages()
                        : List.of();
                if (facts.isEmpty() || facts.get(0).from() != 1) {
                    return List.of(frame);
                }
                List<AttestedMessage> said = Stream.concat(
                                facts.stream()
                                        .limit(AttestedMessage.MAX_PER_ATTESTATION - 1)
                                        .map(fact -> new AttestedMessage(1, falsified(fact.content()))),
                                Stream.of(signal))
                        .toList();
                said.stream().filter(fact -> !facts.contains(fact)).forEach(lies::add);
                SignedMessage voucher =
                        SignedMessage.by(sender.ownSigner, 0, logId, AttestedMessage.attestationBody(said));
                told.set(new SignedBatch(
                        List.of(),
                        List.of(voucher, SignedMessage.by(sender.ownSigner, 0, logId, voucher.body())),
                        said));
                return List.of(told.get().frame(), told.get().frame());
            };

            cluster.client.call(new Append("a1", "true"));
            assertThat(cluster.client.call(new Copy("a1", "a0"))).isEqualTo("true");
            await("a false value and a false signal", () -> lies.size() >= 2);
            leader.pen = entry -> new ByzantineEntry(entry.stampMillis(), told.get());
            cluster.awaitHonestLeader();

            assertThat(cluster.client.call(new Copy("a1", "b0"))).isEqualTo("true");
            // The correct replicas must agree on the answers to a lookahead too.
            assertThat(cluster.client.call(new NoteService.AppendInTurn("a0", "a1", 20)))
                    .isEqualTo("true".repeat(20));
            assertThat(cluster.client.call(new Append("a0", ""))).isEqualTo("true");
            assertThat(leader.decided.stream().flatMap(entry -> entry.batch().messages().stream()))
                    .isNotEmpty()
                    .doesNotContainAnyElementsOf(lies);
            cluster.awaitAgreement();
        }
    }

    @Test
    void stepsThatFailWithAnotherMessageOnEachReplicaHoldNothingUp() throws IOException {
        try (FaultyReplicaCluster cluster = new FaultyReplicaCluster(settings, 2)) {
            assertThatThrownBy(() -> cluster.client.call(new NoteService.FailInSteps()))
                    .isInstanceOf(StepFailedException.class);
            assertThat(cluster.client.call(new Append("a0", "true"))).isEqualTo("true");
        }
    }

    @Test
    void commandsThatChangeEachOthersKeysAllTakeEffectOnce() throws IOException {
        try (FaultyReplicaCluster cluster = new FaultyReplicaCluster(settings, 2)) {
            List<CompletableFuture<Integer>> deals = IntStream.range(0, 8)
                    .mapToObj(i -> cluster.client.submit(new NoteService.Deal()))
                    .toList();

            assertThat(deals.stream().map(CompletableFuture::join))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.rangeClosed(1, 8).boxed().toList());
        }
    }

    @Test
    void aFalseSnapshotIsNotLoadedWhileCommandsCrossPartitions() throws IOException {
        try (FaultyReplicaCluster cluster = new FaultyReplicaCluster(settings, 2)) {
            cluster.client.call(new Append("kept0", "true"));
            AtomicInteger falseBlocks = new AtomicInteger();
            // It vouches for the true one, and sends another with the right checksums.
            cluster.liars.get(0).mouth = (frame, logId) -> {
                if (!(frame instanceof AdminFrame.Chunk chunk)) {
                    return List.of(frame);
                }
                falseBlocks.incrementAndGet();
                byte[] block = falsified(chunk.bytes()).toArray();
                CRC32C checksum = new CRC32C();
                checksum.update(block, 0, block.length - Integer.BYTES);
                ByteBuffer.wrap(block).putInt(block.length - Integer.BYTES, (int) checksum.getValue());
                return List.of(new AdminFrame.Chunk(ByteSlice.of(block)));
            };
            AtomicBoolean done = new AtomicBoolean();
            CompletableFuture<Void> load = CompletableFuture.runAsync(
                    () -> {
                        while (!done.get()) {
                            assertThat(cluster.client.call(new Copy("kept0", "copy1")))
                                    .isEqualTo("true");
                        }
                    },
                    task -> new Thread(task).start());

            try {
                await("the liar to be chosen as a donor", () -> {
                    cluster.restart("p0r3");
                    return falseBlocks.get() > 0;
                });
            } finally {
                done.set(true);
            }
            load.join();
            cluster.awaitAgreement();

            // Now it vouches for one of its own, alone.
            AtomicInteger falseClaims = new AtomicInteger();
            cluster.liars.get(0).mouth = (frame, logId) -> {
                falseClaims.addAndGet(frame instanceof ByzantineFrame.Attest ? 1 : 0);
                falseBlocks.addAndGet(frame instanceof AdminFrame.Chunk ? 1 : 0);
                return List.of(
                        frame instanceof ByzantineFrame.Attest real
                                ? new ByzantineFrame.Attest(
                                        real.position() + 1,
                                        real.objects(),
                                        real.recordBytes(),
                                        real.largestBytes(),
                                        real.fingerprint())
                                : frame);
            };
            falseBlocks.set(0);
            await("the liar to vouch", () -> {
                cluster.restart("p0r2");
                return falseClaims.get() > 0;
            });
            assertThat(falseBlocks).hasValue(0);
            cluster.awaitAgreement();
        }
    }

    @Test
    void whatIsNotProtectedIsRefused() throws IOException {
        try (FaultyReplicaCluster cluster = new FaultyReplicaCluster(settings, 1);
                Client crashMode = Client.connect(
                        cluster.config.toBuilder().faults(Faults.CRASH).build());
                Client replica = Client.connect(
                        cluster.config.toBuilder().identity("p0r0").build())) {
            assertThatThrownBy(() -> crashMode.call(new Append("a0", "x")))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContaining("faults: byzantine");
            assertThatThrownBy(() -> replica.call(new Append("a0", "x")))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContaining("does not allow this");
            assertThatThrownBy(() -> cluster.client.subscribe("a0", String.class, event -> {}))
                    .isInstanceOf(NotRunException.class)
                    .hasMessageContaining("no subscriptions");
            assertThatThrownBy(() -> Admin.of(cluster.config)).hasMessageContaining("does not protect backups");
            assertThatThrownBy(() -> Gateway.of(cluster.config)).hasMessageContaining("does not protect Volery");
            assertThatThrownBy(() -> LocalCluster.of(NoteService::new)
                            .replicas(4)
                            .configure(plain -> plain.faults(Faults.BYZANTINE))
                            .start())
                    .hasMessageContaining("needs TLS");
            assertThat(cluster.client.call(new Append("a0", ""))).isEmpty();
        }
    }
}
