package dev.rookery.internal.volery.tree;

import dev.rookery.internal.volery.wire.ErrorCode;
import dev.rookery.internal.volery.wire.ErrorCodeException;
import dev.rookery.internal.volery.wire.Jute;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.SetACLRequest;

/**
 * Access control lists. An ACL is stored as an encoded {@code SetACLRequest}, or as no bytes if it allows everything to
 * anyone.
 */
public final class Acls {
    public static final int READ = 1;
    static final int WRITE = 2;
    static final int CREATE = 4;
    static final int DELETE = 8;
    static final int ADMIN = 16;
    static final int ALL = 31;

    static final int MAX_BYTES = 8192;
    static final byte[] OPEN = {};

    private static final Id ANYONE = new Id("world", "anyone");

    private Acls() {}

    /** Whether the list grants any of these permissions to any of these identities. */
    public static boolean allows(byte[] acl, int permissions, List<AuthInfo> identities) {
        return acl.length == 0
                || identities.contains(AuthInfo.SUPER)
                || entries(acl).stream()
                        .anyMatch(entry -> (entry.getPerms() & permissions) != 0
                                && (entry.getId().equals(ANYONE)
                                        || identities.stream().anyMatch(own -> own.isWithin(identity(entry)))));
    }

    /** Validates a client's ACL, and expands the scheme {@code auth} to the client's authenticated identities. */
    static byte[] resolve(List<ACL> asked, List<AuthInfo> identities) throws ErrorCodeException {
        ErrorCode.INVALID_ACL.unless(!asked.isEmpty() && asked.size() <= MAX_BYTES / Integer.BYTES);
        for (ACL entry : asked) {
            Id id = entry.getId();
            ErrorCode.INVALID_ACL.unless(id.getScheme() != null);
            id.setId(Objects.requireNonNullElse(id.getId(), ""));
        }
        List<ACL> entries = new ArrayList<>();
        for (ACL entry : new LinkedHashSet<>(asked)) {
            if (entry.getId().getScheme().equals("auth")) {
                List<ACL> own = identities.stream()
                        .filter(AuthInfo::isAuthenticated)
                        .map(identity -> new ACL(entry.getPerms(), new Id(identity.scheme(), identity.id())))
                        .toList();
                ErrorCode.INVALID_ACL.unless(!own.isEmpty() && entries.size() < MAX_BYTES);
                entries.addAll(own);
            } else {
                ErrorCode.INVALID_ACL.unless(entry.getId().equals(ANYONE) || isValid(identity(entry), identities));
                entries.add(entry);
            }
        }
        byte[] acl = encode(entries);
        ErrorCode.INVALID_ACL.unless(acl.length <= MAX_BYTES);
        return acl;
    }

    /** The ACL as these identities may see it. Digests are masked unless the caller has the admin permission. */
    static List<ACL> shown(byte[] acl, List<AuthInfo> identities) {
        List<ACL> entries = entries(acl);
        if (!allows(acl, ADMIN, identities)) {
            entries.stream()
                    .filter(entry -> entry.getId().getScheme().equals(AuthInfo.DIGEST))
                    .forEach(entry -> entry.getId().setId(identity(entry).user() + ":x"));
        }
        return entries;
    }

    /** Encodes an ACL that ZooKeeper has stored, whatever its schemes. ZooKeeper treats an empty one as open. */
    static byte[] imported(List<ACL> entries) {
        return entries.isEmpty()
                ? OPEN
                : encode(entries.stream()
                        .map(entry -> new ACL(
                                entry.getPerms(),
                                new Id(
                                        entry.getId().getScheme(),
                                        Objects.requireNonNullElse(entry.getId().getId(), ""))))
                        .toList());
    }

    static byte[] forAnyone(int permissions) {
        return encode(List.of(new ACL(permissions, ANYONE)));
    }

    private static boolean isValid(AuthInfo named, List<AuthInfo> identities) {
        boolean inFirstRelease =
                named.scheme().equals(AuthInfo.DIGEST) || named.scheme().equals(AuthInfo.IP);
        return (inFirstRelease || identities.contains(AuthInfo.ANYONE)) && named.isValid();
    }

    private static byte[] encode(List<ACL> entries) {
        return entries.equals(List.of(new ACL(ALL, ANYONE))) ? OPEN : Jute.bytes(new SetACLRequest("", entries, 0));
    }

    private static List<ACL> entries(byte[] acl) {
        try {
            return acl.length == 0
                    ? List.of(new ACL(ALL, ANYONE))
                    : new Jute(acl).read(new SetACLRequest()).getAcl();
        } catch (ErrorCodeException e) {
            throw new IllegalStateException("A stored ACL is damaged.", e);
        }
    }

    private static AuthInfo identity(ACL entry) {
        return new AuthInfo(entry.getId().getScheme(), entry.getId().getId());
    }
}
