package dev.rookery.internal.net;

import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Peer;

/** Signs with this process's certificate, and tells who has signed. For one thread. */
public interface Notary {
    int MAX_SEAL_BYTES = 16 << 10;

    Peer self();

    /** The seal: a signature, and the certificates that it rests on. */
    Bytes sign(Bytes content);

    /** Whether the cluster's authority vouches for that signer, now, and the seal is its own for this content. */
    boolean isSigned(Peer signer, Bytes content, Bytes seal);
}
