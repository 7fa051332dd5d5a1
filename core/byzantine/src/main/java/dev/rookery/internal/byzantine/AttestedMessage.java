package dev.rookery.internal.byzantine;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.bytes.Sha256;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.protocol.Envelope;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A statement that takes effect once f + 1 replicas of the partition {@code from} attest it: a message from that
 * partition, or, within the partition itself, that a timer is due. Logging a statement twice is harmless.
 */
record AttestedMessage(int from, ByteSlice content) {
    /** The most messages that one attestation covers. */
    static final int MAX_PER_ATTESTATION = 64;

    /** The content is the timer's due time, and the command that fires the timer. */
    static AttestedMessage ofTimer(int partition, long dueMillis, Envelope fire) {
        return new AttestedMessage(
                partition, new Encoder().number(dueMillis).raw(fire.body()).done());
    }

    /** The body of an attestation: the hashes of these messages. */
    static ByteSlice attestationBody(List<AttestedMessage> messages) {
        Encoder out = new Encoder();
        messages.forEach(message -> out.raw(message.hash()));
        return out.done();
    }

    static List<ByteSlice> hashesIn(ByteSlice attestation) {
        if (attestation.length() % Sha256.BYTES != 0 || attestation.length() > MAX_PER_ATTESTATION * Sha256.BYTES) {
            throw new MalformedException("an attestation of " + attestation.length() + " bytes");
        }
        return IntStream.range(0, attestation.length() / Sha256.BYTES)
                .mapToObj(
                        i -> new ByteSlice(attestation.array(), attestation.offset() + i * Sha256.BYTES, Sha256.BYTES))
                .toList();
    }

    ByteSlice hash() {
        return Sha256.of(new Encoder().flag(true).number(from).done(), content);
    }

    void write(Encoder out) {
        out.number(from).bytes(content);
    }

    static AttestedMessage read(Decoder in) {
        return new AttestedMessage(
                in.upTo(SizeLimits.MAX_PARTITIONS), in.bytes().copy());
    }
}
