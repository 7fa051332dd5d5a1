package dev.rookery.internal.byzantine;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Frame;
import dev.rookery.internal.wire.Limits;
import dev.rookery.internal.wire.Wary;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Records for a log with all that proves them, as clients and replicas send them, and as an {@link Entry} holds them. */
record Bundle(List<Signed> requests, List<Signed> vouchers, List<Fact> facts) {
    /** So that no bundle keeps a replica checking signatures for long. */
    static final int MAX_SIGNED = 128;

    static final int MAX_FACTS = MAX_SIGNED * Fact.MAX_VOUCHED;

    static final Bundle EMPTY = new Bundle(List.of(), List.of(), List.of());

    /** Room for a batch, and one largest item with its seals. */
    static int maxBytes(ClusterConfig config) {
        return new Limits(config.maxCommandBytes()).maxEntryBytes() + (512 << 10);
    }

    static Bundle of(Signed request) {
        return new Bundle(List.of(request), List.of(), List.of());
    }

    boolean isEmpty() {
        return requests.isEmpty() && facts.isEmpty();
    }

    Frame frame() {
        return new Wary.Evidence(write(new Encoder()).done());
    }

    Encoder write(Encoder out) {
        return out.list(requests, Signed::write).list(vouchers, Signed::write).list(facts, Fact::write);
    }

    static Bundle read(Decoder in) {
        List<Signed> requests = atMost(MAX_SIGNED, in, Signed::read);
        return new Bundle(
                requests, atMost(MAX_SIGNED - requests.size(), in, Signed::read), atMost(MAX_FACTS, in, Fact::read));
    }

    private static <T> List<T> atMost(int most, Decoder in, Function<Decoder, T> reader) {
        return IntStream.range(0, in.upTo(most)).mapToObj(i -> reader.apply(in)).toList();
    }
}
