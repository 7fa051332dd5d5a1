package dev.rookery.internal.transport;

import dev.rookery.internal.bytes.ByteSlice;

/** Signs with this process's certificate, and verifies the signatures of others. Not thread-safe. */
public interface Signer {
    int MAX_SEAL_BYTES = 16 << 10;

    PeerIdentity self();

    /** Returns a signature together with the signer's certificate chain. */
    ByteSlice sign(ByteSlice content);

    /**
     * Whether the seal is that signer's signature of this content, with a certificate of the cluster's authority that
     * is valid now.
     */
    boolean isSigned(PeerIdentity signer, ByteSlice content, ByteSlice seal);
}
