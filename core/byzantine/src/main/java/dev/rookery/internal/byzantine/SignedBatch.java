package dev.rookery.internal.byzantine;

import dev.rookery.ClusterConfig;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.ByzantineFrame;
import dev.rookery.internal.protocol.Frame;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Log records with their signatures and attestations, as clients and replicas send them, and as a {@link
 * ByzantineEntry} holds them.
 */
record SignedBatch(List<SignedMessage> requests, List<SignedMessage> attestations, List<AttestedMessage> messages) {
    /** Bounds the time that a replica spends verifying the signatures of one batch. */
    static final int MAX_SIGNED = 128;

    static final int MAX_MESSAGES = MAX_SIGNED * AttestedMessage.MAX_PER_ATTESTATION;

    static final SignedBatch EMPTY = new SignedBatch(List.of(), List.of(), List.of());

    /** Room for a batch, plus one record of the largest size with its signatures. */
    static int maxBytes(ClusterConfig config) {
        return new SizeLimits(config.maxCommandBytes()).maxEntryBytes() + (512 << 10);
    }

    static SignedBatch of(SignedMessage request) {
        return new SignedBatch(List.of(request), List.of(), List.of());
    }

    boolean isEmpty() {
        return requests.isEmpty() && messages.isEmpty();
    }

    Frame frame() {
        return new ByzantineFrame.Evidence(write(new Encoder()).done());
    }

    Encoder write(Encoder out) {
        return out.list(requests, SignedMessage::write)
                .list(attestations, SignedMessage::write)
                .list(messages, AttestedMessage::write);
    }

    static SignedBatch read(Decoder in) {
        List<SignedMessage> requests = atMost(MAX_SIGNED, in, SignedMessage::read);
        return new SignedBatch(
                requests,
                atMost(MAX_SIGNED - requests.size(), in, SignedMessage::read),
                atMost(MAX_MESSAGES, in, AttestedMessage::read));
    }

    private static <T> List<T> atMost(int most, Decoder in, Function<Decoder, T> reader) {
        return IntStream.range(0, in.upTo(most)).mapToObj(i -> reader.apply(in)).toList();
    }
}
