package dev.rookery.internal.volery.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.util.NetUtil;
import java.math.BigInteger;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import javax.security.auth.x500.X500Principal;
import org.jspecify.annotations.Nullable;

/** An identity of a connection, or one that an ACL names. */
public record AuthInfo(String scheme, String id) {
    public static final String IP = "ip";
    public static final String DIGEST = "digest";
    public static final String SASL = "sasl";
    public static final String X509 = "x509";

    /** A superuser has this identity besides its own. It passes every ACL, and no ACL can name it. */
    public static final AuthInfo SUPER = new AuthInfo("super", "");

    /**
     * Every connection has this identity. The commands that the first release logged lack it, which shows that their
     * ACLs must be refused the schemes {@code sasl} and {@code x509}, as they were then.
     */
    public static final AuthInfo ANYONE = new AuthInfo("world", "anyone");

    public static AuthInfo of(InetAddress address) {
        return new AuthInfo(IP, address.getHostAddress().replaceFirst("%.*", ""));
    }

    /** From {@code user:password}. */
    public static AuthInfo ofDigest(byte[] credential) {
        String text = new String(credential, UTF_8);
        return new AuthInfo(DIGEST, user(text) + ":" + hash("SHA-1", text.getBytes(UTF_8)));
    }

    /** The digest of the bytes, in Base64. */
    public static String hash(String algorithm, byte[] bytes) {
        try {
            return Base64.getEncoder()
                    .encodeToString(MessageDigest.getInstance(algorithm).digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has " + algorithm, e);
        }
    }

    /** The id without its password digest. */
    public String user() {
        return scheme.equals(DIGEST) ? user(id) : id;
    }

    /** Whether the client has proved this identity with a secret. The scheme {@code auth} stands for those. */
    public boolean isAuthenticated() {
        return scheme.equals(DIGEST) || scheme.equals(SASL) || scheme.equals(X509);
    }

    /**
     * Whether an ACL may contain this identity. For {@code ip}, the id must be an address with an optional prefix
     * length.
     */
    public boolean isValid() {
        return switch (scheme) {
            case DIGEST -> id.matches("[^:]*:[^:]+");
            case IP -> Network.parse(id) != null;
            case SASL -> id.indexOf('@') < 0 || id.matches("[^/@]*(/[^/@]*)?@[^/@]*");
            case X509 -> id.length() <= Acls.MAX_BYTES && isDistinguishedName(id);
            default -> false;
        };
    }

    boolean isWithin(AuthInfo granted) {
        if (!scheme.equals(IP) || !granted.scheme.equals(IP)) {
            return equals(granted);
        }
        Network own = Network.parse(id);
        Network network = Network.parse(granted.id);
        return own != null && network != null && network.holds(own);
    }

    private static String user(String credential) {
        return credential.split(":", 2)[0];
    }

    private static boolean isDistinguishedName(String text) {
        try {
            var unused = new X500Principal(text);
            return true;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    private record Network(BigInteger address, int addressBits, int prefixBits) {
        /**
         * Parses an address with an optional prefix length, without a DNS lookup. Returns null if the text is invalid.
         */
        static @Nullable Network parse(String text) {
            String[] parts = text.split("/", 2);
            byte[] address = NetUtil.createByteArrayFromIpAddressString(parts[0]);
            if (address == null || (parts.length == 2 && !parts[1].matches("[0-9]{1,3}"))) {
                return null;
            }
            int bits = address.length * Byte.SIZE;
            int prefix = parts.length == 2 ? Integer.parseInt(parts[1]) : bits;
            return prefix > bits ? null : new Network(new BigInteger(1, address), bits, prefix);
        }

        boolean holds(Network host) {
            return host.addressBits == addressBits && address.xor(host.address).bitLength() <= addressBits - prefixBits;
        }
    }
}
