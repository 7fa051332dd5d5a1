package dev.rookery.internal.bftsmart;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignedObject;

/**
 * A signature that is always empty. A leader change passes its reports around as signed objects, which need no keys
 * when no replica is Byzantine.
 */
final class NoOpSignature extends Signature {
    private InputStream content = InputStream.nullInputStream();

    private NoOpSignature() {
        super("none");
    }

    public static SignedObject wrap(Serializable content) {
        try {
            return new SignedObject(content, null, new NoOpSignature());
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** A {@code SignedObject} reveals its bytes only to a signature that verifies it. */
    public static InputStream contentOf(SignedObject signed) throws IOException {
        NoOpSignature reader = new NoOpSignature();
        try {
            signed.verify(null, reader);
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
        return reader.content;
    }

    @Override
    protected void engineInitVerify(PublicKey key) {}

    @Override
    protected void engineInitSign(PrivateKey key) {}

    @Override
    protected void engineUpdate(byte single) {
        throw new UnsupportedOperationException("A signed object hands over its content in one piece");
    }

    @Override
    protected void engineUpdate(byte[] bytes, int offset, int length) {
        content = new ByteArrayInputStream(bytes, offset, length);
    }

    @Override
    protected byte[] engineSign() {
        return new byte[0];
    }

    @Override
    protected boolean engineVerify(byte[] signature) {
        return true;
    }

    @Override
    @Deprecated
    protected void engineSetParameter(String name, Object value) {
        throw new UnsupportedOperationException();
    }

    @Override
    @Deprecated
    protected Object engineGetParameter(String name) {
        throw new UnsupportedOperationException();
    }
}
