package dev.rookery.internal.tls;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.transport.PeerIdentity;
import dev.rookery.internal.transport.Signer;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.X509TrustManager;

/**
 * Signs with the key that TLS uses. Signed content begins with its purpose, so it never equals what a TLS handshake
 * signs.
 */
final class CertificateSigner implements Signer {
    private static final int MAX_KNOWN_CHAINS = 1024;
    private static final int MAX_CHAIN_LENGTH = 4;

    private record Holder(PeerIdentity peer, X509Certificate certificate) {}

    private final String cluster;
    private final PeerIdentity self;
    private final PrivateKey key;
    private final ByteSlice ownChain;
    private final X509TrustManager authority;
    private final Map<ByteSlice, Holder> known = new HashMap<>();

    CertificateSigner(String cluster, PeerIdentity self, PemFile own, X509TrustManager authority) {
        this.cluster = cluster;
        this.self = self;
        this.key = own.key();
        this.authority = authority;
        Encoder chain = new Encoder();
        try {
            for (X509Certificate certificate : own.certificates()) {
                chain.bytes(ByteSlice.of(certificate.getEncoded()));
            }
        } catch (GeneralSecurityException e) {
            throw own.refusal("A certificate in it is damaged; copy the file again");
        }
        this.ownChain = chain.done();
        if (!isSigned(self, ByteSlice.EMPTY, sign(ByteSlice.EMPTY))) {
            throw own.refusal("What it signs would be refused; use its own key, and at most " + MAX_CHAIN_LENGTH
                    + " certificates");
        }
    }

    @Override
    public PeerIdentity self() {
        return self;
    }

    @Override
    public ByteSlice sign(ByteSlice content) {
        try {
            Signature signature = PrivateKeys.signatureFor(key);
            signature.initSign(key);
            signature.update(content.array(), content.offset(), content.length());
            return new Encoder()
                    .bytes(ownChain)
                    .raw(ByteSlice.of(signature.sign()))
                    .done();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("The key has signed before.", e);
        }
    }

    @Override
    public boolean isSigned(PeerIdentity signer, ByteSlice content, ByteSlice seal) {
        if (seal.length() > MAX_SEAL_BYTES) {
            return false;
        }
        try {
            Decoder in = new Decoder(seal);
            Holder holder = holderOf(in.bytes());
            // Only the signer's own dates are checked each time. A signer could add to its chain a certificate that
            // expires between two replicas' checks.
            holder.certificate().checkValidity();
            PublicKey publicKey = holder.certificate().getPublicKey();
            Signature signature = PrivateKeys.signatureFor(publicKey);
            signature.initVerify(publicKey);
            signature.update(content.array(), content.offset(), content.length());
            return holder.peer().equals(signer) && signature.verify(in.rest().toArray());
        } catch (GeneralSecurityException | RuntimeException forged) {
            // The JDK's parsers of certificates also throw unchecked exceptions.
            return false;
        }
    }

    private Holder holderOf(ByteSlice encoded) throws CertificateException {
        Holder holder = known.get(encoded);
        if (holder != null) {
            return holder;
        }
        List<X509Certificate> certificates = new ArrayList<>();
        for (Decoder in = new Decoder(encoded); in.hasMore() && certificates.size() <= MAX_CHAIN_LENGTH; ) {
            certificates.add(PemFile.certificate(in.bytes().toArray()));
        }
        if (certificates.isEmpty() || certificates.size() > MAX_CHAIN_LENGTH) {
            throw new CertificateException("a chain of " + certificates.size());
        }
        X509Certificate[] chain = certificates.toArray(X509Certificate[]::new);
        authority.checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
        holder = new Holder(ClusterTrustManager.subjectOf(chain[0], cluster), chain[0]);
        if (known.size() >= MAX_KNOWN_CHAINS) {
            known.clear();
        }
        known.put(encoded.copy(), holder);
        return holder;
    }
}
