package dev.rookery.internal.wire;

/** Who is at the other end of a link, by its certificate. */
public record Peer(Role role, String name) {
    /** The order is part of the stored format. */
    public enum Role {
        /** The cluster has no TLS, so whoever reaches it may do all. */
        UNKNOWN,
        CLIENT,
        ADMIN,
        REPLICA
    }

    public static final Peer UNKNOWN = new Peer(Role.UNKNOWN, "");

    /** The limit of X.509 on a common name. */
    public static final int MAX_NAME_CHARS = 64;

    private static final Role[] ROLES = Role.values();

    @SuppressWarnings("EnumOrdinal") // The order is fixed by the format.
    public void write(Encoder out) {
        out.number(role.ordinal()).text(name);
    }

    public static Peer read(Decoder in) {
        return new Peer(ROLES[in.upTo(ROLES.length - 1)], in.text());
    }
}
