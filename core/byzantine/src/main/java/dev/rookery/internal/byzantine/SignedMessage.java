package dev.rookery.internal.byzantine;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Sha256;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.Signer;

/** A client's {@link ClientRequest}, or a replica's attestation, which lists the hashes of {@link AttestedMessage}s. */
record SignedMessage(PeerIdentity signer, ByteSlice body, ByteSlice seal) {
    private static final String PURPOSE = "Rookery evidence 1";

    /** Signs the body for one log of one partition. The signature is invalid in any other log. */
    static SignedMessage by(Signer keys, int partition, ByteSlice logId, ByteSlice body) {
        return new SignedMessage(keys.self(), body, keys.sign(content(partition, logId, body)));
    }

    boolean hasValidSignature(Signer keys, int partition, ByteSlice logId) {
        return keys.isSigned(signer, content(partition, logId, body), seal);
    }

    int size() {
        return body.length() + seal.length() + 3 * signer.name().length() + 16;
    }

    void write(Encoder out) {
        signer.write(out);
        out.bytes(body).bytes(seal);
    }

    /** Copies the bytes, since the message may outlive the decoder's buffer. */
    static SignedMessage read(Decoder in) {
        return new SignedMessage(
                PeerIdentity.read(in), in.bytes().copy(), in.bytes().copy());
    }

    private static ByteSlice content(int partition, ByteSlice logId, ByteSlice body) {
        return new Encoder()
                .text(PURPOSE)
                .number(partition)
                .bytes(logId)
                .raw(Sha256.of(body))
                .done();
    }
}
