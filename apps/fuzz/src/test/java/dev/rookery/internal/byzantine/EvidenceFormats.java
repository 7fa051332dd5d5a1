package dev.rookery.internal.byzantine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.fuzz.Parser;
import dev.rookery.internal.net.Notary;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.MalformedException;
import dev.rookery.internal.wire.Outcome;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Requests;
import dev.rookery.internal.wire.Turn;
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

    private static final Peer CLIENT = new Peer(Peer.Role.CLIENT, "client");
    private static final Bytes SOME = Bytes.of(new byte[] {4, 1});
    private static final Request.Open OPEN = new Request.Open(1, 2);
    private static final Request.Submit SUBMIT = new Request.Submit(
            OPEN.session(CLIENT), 1, 0, new Requests(0, List.of(0L), List.of("a", "b"), 2, Parser.written(out -> {
                Requests.add(out, 1, 0, Turn.FIRST, SOME);
                Requests.add(out, 2, 1, Turn.NEXT, Bytes.EMPTY);
            })));

    private EvidenceFormats() {}

    public static Parser<?> bundles() {
        return Parser.wire(
                "bundle",
                input -> Bundle.read(new Decoder(input)),
                bundle -> Parser.written(bundle::write),
                someBundles().map(bundle -> Parser.written(bundle::write)));
    }

    public static Parser<?> requests() {
        return Parser.wire("request", Request::read, Request::body, Stream.of(OPEN.body(), SUBMIT.body()));
    }

    /** What a follower votes for is read later, when a refusal would stop the replica. */
    public static Parser<?> entries() {
        return new Parser<>(
                "entry",
                List.of(MalformedException.class),
                input -> {
                    new Examiner(CONFIG, 0, new Credulous(), () -> SOME).checkEntry(input.toArray(), 0, false);
                    return input.toArray();
                },
                bytes -> {
                    Entry entry = Entry.read(bytes);
                    assertThat(Entry.read(entry.toBytes())).isEqualTo(entry);
                    entry.bundle().requests().forEach(EvidenceFormats::readItem);
                },
                someBundles()
                        .map(bundle -> Bytes.of(new Entry(1, bundle).toBytes()))
                        .toList());
    }

    /** An input is what one replica tells a client, which is never enough. */
    public static Parser<?> replies() {
        Outcome parts = Outcome.of(List.of(new Outcome.Part("a", Outcome.refused("no"))), 100);
        return new Parser<>(
                "replies",
                List.of(MalformedException.class),
                input -> {
                    Tally tally = new Tally(2);
                    tally.sent(SUBMIT);
                    for (Decoder in = new Decoder(input); in.hasMore(); ) {
                        assertThat(tally.count(0, in.number(), Outcome.read(in)))
                                .isNull();
                    }
                    return tally;
                },
                tally -> assertThat(SUBMIT.numbers()).allMatch(tally::isOpen),
                List.of(Parser.written(out -> {
                    Outcome.done(SOME).write(out.number(1));
                    parts.write(out.number(2));
                })));
    }

    private static void readItem(Signed signed) {
        assertThat(Examiner.isClient(signed.signer())).isTrue();
        Request request = Request.read(signed.body());
        if (request instanceof Request.Submit submit) {
            assertThat(submit.numbers()).hasSize(submit.requests().count());
        } else if (request instanceof Request.Open open) {
            assertThat(open.session(signed.signer())).isPositive();
        }
    }

    private static Stream<Bundle> someBundles() {
        return Stream.of(
                Bundle.EMPTY,
                Bundle.of(new Signed(CLIENT, OPEN.body(), SOME)),
                Bundle.of(new Signed(CLIENT, SUBMIT.body(), SOME)),
                vouched(new Fact(0, SOME)),
                vouched(new Fact(1, SOME)));
    }

    private static Bundle vouched(Fact fact) {
        return new Bundle(
                List.of(),
                CONFIG.nodes(fact.from()).stream()
                        .limit(2)
                        .map(node -> new Signed(Examiner.peerOf(node), Fact.voucher(List.of(fact)), SOME))
                        .toList(),
                List.of(fact));
    }

    /** Takes any seal but an empty one, so that the fuzzer gets past them. */
    private static final class Credulous implements Notary {
        @Override
        public Peer self() {
            return CLIENT;
        }

        @Override
        public Bytes sign(Bytes content) {
            return SOME;
        }

        @Override
        public boolean isSigned(Peer signer, Bytes content, Bytes seal) {
            return seal.length() > 0;
        }
    }
}
