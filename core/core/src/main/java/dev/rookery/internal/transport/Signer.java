package dev.rookery.internal.transport;

import dev.rookery.internal.bytes.ByteSlice;

/** Signs with this process's certificate, and tells who has signed. For one thread. */
public interface Signer {
    int MAX_SEAL_BYTES = 16 << 10;

    PeerIdentity self();

    /** The seal: a signature, and the certificates that it rests on. */
    ByteSlice sign(ByteSlice content);

    /** Whether the cluster's authority vouches for that signer, now, and the seal is its own for this content. */
    boolean isSigned(PeerIdentity signer, ByteSlice content, ByteSlice seal);
}
