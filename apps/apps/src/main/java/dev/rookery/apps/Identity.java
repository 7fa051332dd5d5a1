package dev.rookery.apps;

import dev.rookery.internal.apps.SignedPayload;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;

/** An Ed25519 key pair, whose holder owns entries of the authenticated store, or coins. */
public final class Identity {
    private final KeyPair keys;
    private final String address;

    private Identity(KeyPair keys) {
        this.keys = keys;
        this.address = SignedPayload.addressOf(keys.getPublic());
    }

    /** The identity of an Ed25519 key pair, as {@code KeyPairGenerator.getInstance("Ed25519")} makes one. */
    public static Identity of(KeyPair keys) {
        return new Identity(keys);
    }

    /** An identity derived from its name, which anyone can recreate. Use it only for workloads and tests. */
    public static Identity forTesting(String name) {
        try {
            // SHA1PRNG is deterministic if it is seeded before its first use.
            SecureRandom seeded = SecureRandom.getInstance("SHA1PRNG");
            seeded.setSeed(("identity " + name).getBytes(StandardCharsets.UTF_8));
            KeyPairGenerator generator = KeyPairGenerator.getInstance("Ed25519");
            generator.initialize(255, seeded);
            return new Identity(generator.generateKeyPair());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM cannot make Ed25519 keys.", e);
        }
    }

    /** The public key, as 64 hexadecimal digits. */
    public String address() {
        return address;
    }

    /** The signature of a message, as 128 hexadecimal digits. */
    public String sign(byte[] message) {
        return SignedPayload.sign(keys.getPrivate(), message);
    }
}
