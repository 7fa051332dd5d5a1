package dev.rookery.internal.byzantine;

import dev.rookery.internal.net.Notary;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Peer;
import dev.rookery.internal.wire.Sha256;

/** A client's {@link Request}, or a replica's voucher, which lists the hashes of {@link Fact}s. */
record Signed(Peer signer, Bytes body, Bytes seal) {
    private static final String PURPOSE = "Rookery evidence 1";

    /** For one log of one partition. It is void in any other. */
    static Signed by(Notary notary, int partition, Bytes logId, Bytes body) {
        return new Signed(notary.self(), body, notary.sign(content(partition, logId, body)));
    }

    boolean isGenuine(Notary notary, int partition, Bytes logId) {
        return notary.isSigned(signer, content(partition, logId, body), seal);
    }

    int size() {
        return body.length() + seal.length() + 3 * signer.name().length() + 16;
    }

    void write(Encoder out) {
        signer.write(out);
        out.bytes(body).bytes(seal);
    }

    /** It has bytes of its own, since it may be kept. */
    static Signed read(Decoder in) {
        return new Signed(Peer.read(in), in.bytes().copy(), in.bytes().copy());
    }

    private static Bytes content(int partition, Bytes logId, Bytes body) {
        return new Encoder()
                .text(PURPOSE)
                .number(partition)
                .bytes(logId)
                .raw(Sha256.of(body))
                .done();
    }
}
