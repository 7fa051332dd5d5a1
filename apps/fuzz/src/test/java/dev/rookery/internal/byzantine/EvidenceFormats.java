package dev.rookery.internal.byzantine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.fuzz.FuzzedParser;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.protocol.Outcome;
import dev.rookery.internal.protocol.RequestBatch;
import dev.rookery.internal.protocol.SessionOrdering;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.Signer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lends this package's parsers to the fuzz targets. */
public final class EvidenceFormats {
    private static final ClusterConfig CONFIG = ClusterConfig.builder()
            .nodes(IntStream.range(0, 8)
                    .mapToObj(i -> new Node(i / 4, i % 4, "127.0.0.1", 1 + i, 11 + i))
                    .toList())
            .build();

    private static final PeerIdentity CLIENT = new PeerIdentity(PeerIdentity.Role.CLIENT, "client");
    private static final ByteSlice SOME = ByteSlice.of(new byte[] {4, 1});
    private static final ClientRequest.Open OPEN = new ClientRequest.Open(1, 2);
    private static final ClientRequest.Submit SUBMIT = new ClientRequest.Submit(
            OPEN.session(CLIENT),
            1,
            0,
            new RequestBatch(0, List.of(0L), List.of("a", "b"), 2, FuzzedParser.written(out -> {
                RequestBatch.begin(out, 1, 0, SessionOrdering.FIRST).bytes(SOME);
                RequestBatch.begin(out, 2, 1, SessionOrdering.NEXT).bytes(ByteSlice.EMPTY);
            })));

    private EvidenceFormats() {}

    public static FuzzedParser<?> bundles() {
        return FuzzedParser.wire(
                "bundle",
                input -> SignedBatch.read(new Decoder(input)),
                bundle -> FuzzedParser.written(bundle::write),
                someBundles().map(bundle -> FuzzedParser.written(bundle::write)));
    }

    public static FuzzedParser<?> requests() {
        return FuzzedParser.wire(
                "request", ClientRequest::read, ClientRequest::body, Stream.of(OPEN.body(), SUBMIT.body()));
    }

    /** What a follower votes for is read later, when a refusal would stop the replica. */
    public static FuzzedParser<?> entries() {
        return new FuzzedParser<>(
                "entry",
                List.of(MalformedException.class),
                input -> {
                    new ProofVerifier(CONFIG, 0, new Credulous(), () -> SOME).checkEntry(input.toArray(), 0, false);
                    return input.toArray();
                },
                bytes -> {
                    ByzantineEntry entry = ByzantineEntry.read(bytes);
                    assertThat(ByzantineEntry.read(entry.toBytes())).isEqualTo(entry);
                    entry.batch().requests().forEach(EvidenceFormats::readItem);
                },
                someBundles()
                        .map(bundle -> ByteSlice.of(new ByzantineEntry(1, bundle).toBytes()))
                        .toList());
    }

    /** An input is what one replica tells a client, which is never enough. */
    public static FuzzedParser<?> replies() {
        Outcome parts = Outcome.of(List.of(new Outcome.Part("a", Outcome.refused("no"))), 100);
        return new FuzzedParser<>(
                "replies",
                List.of(MalformedException.class),
                input -> {
                    ReplyCollector replies = new ReplyCollector(2);
                    replies.sent(SUBMIT);
                    for (Decoder in = new Decoder(input); in.hasMore(); ) {
                        assertThat(replies.count(0, in.number(), Outcome.read(in)))
                                .isNull();
                    }
                    return replies;
                },
                replies -> assertThat(SUBMIT.numbers()).allMatch(replies::isOpen),
                List.of(FuzzedParser.written(out -> {
                    Outcome.done(SOME).write(out.number(1));
                    parts.write(out.number(2));
                })));
    }

    private static void readItem(SignedMessage signed) {
        assertThat(ProofVerifier.isClient(signed.signer())).isTrue();
        ClientRequest request = ClientRequest.read(signed.body());
        if (request instanceof ClientRequest.Submit submit) {
            assertThat(submit.numbers()).hasSize(submit.requests().count());
        } else if (request instanceof ClientRequest.Open open) {
            assertThat(open.session(signed.signer())).isPositive();
        }
    }

    private static Stream<SignedBatch> someBundles() {
        return Stream.of(
                SignedBatch.EMPTY,
                SignedBatch.of(new SignedMessage(CLIENT, OPEN.body(), SOME)),
                SignedBatch.of(new SignedMessage(CLIENT, SUBMIT.body(), SOME)),
                vouched(new AttestedMessage(0, SOME)),
                vouched(new AttestedMessage(1, SOME)));
    }

    private static SignedBatch vouched(AttestedMessage fact) {
        return new SignedBatch(
                List.of(),
                CONFIG.nodes(fact.from()).stream()
                        .limit(2)
                        .map(node -> new SignedMessage(
                                ProofVerifier.peerOf(node), AttestedMessage.attestationBody(List.of(fact)), SOME))
                        .toList(),
                List.of(fact));
    }

    /** Takes any seal but an empty one, so that the fuzzer gets past them. */
    private static final class Credulous implements Signer {
        @Override
        public PeerIdentity self() {
            return CLIENT;
        }

        @Override
        public ByteSlice sign(ByteSlice content) {
            return SOME;
        }

        @Override
        public boolean isSigned(PeerIdentity signer, ByteSlice content, ByteSlice seal) {
            return seal.length() > 0;
        }
    }
}
