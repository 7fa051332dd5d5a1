package dev.rookery.internal.transport;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;

/** Who is at the other end of a link, by its certificate. */
public record PeerIdentity(Role role, String name) {
    /** The order is part of the stored format. */
    public enum Role {
        /** The cluster has no TLS, so anyone who can connect has every permission. */
        UNKNOWN,
        CLIENT,
        ADMIN,
        REPLICA,
        /** May only act for clients, whose certificates it has checked itself. */
        PROXY
    }

    public static final PeerIdentity UNKNOWN = new PeerIdentity(Role.UNKNOWN, "");

    /** The limit of X.509 on a common name. */
    public static final int MAX_NAME_CHARS = 64;

    private static final Role[] ROLES = Role.values();

    @SuppressWarnings("EnumOrdinal") // The order is fixed by the format.
    public void write(Encoder out) {
        out.number(role.ordinal()).text(name);
    }

    public static PeerIdentity read(Decoder in) {
        return new PeerIdentity(ROLES[in.upTo(ROLES.length - 1)], in.text());
    }
}
