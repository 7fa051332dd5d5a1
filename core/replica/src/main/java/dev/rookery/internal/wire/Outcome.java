package dev.rookery.internal.wire;

import java.util.Objects;

/** How a logged command ended. It is final for that command's number. */
public record Outcome(Kind kind, Bytes body) {
    /** The order is part of the wire format. */
    public enum Kind {
        /** The body is the encoded result. */
        DONE,
        /** The handler threw and was undone. The body is the exception's class and message. */
        FAILED,
        /** It did not run, and would not if sent again. The body is the reason. */
        REFUSED,
        /** It did not run, as a partition that it needs is out of credit. It may be sent again under a new number. */
        BUSY,
        /** It did not run, as it does not concern this partition. The body names one that it does. */
        MISROUTED
    }

    public static final Outcome BUSY = new Outcome(Kind.BUSY, Bytes.EMPTY);

    private static final Kind[] KINDS = Kind.values();
    private static final int MAX_MESSAGE_CHARS = 1000;

    public static Outcome done(Bytes result) {
        return new Outcome(Kind.DONE, result);
    }

    public static Outcome failed(Exception cause) {
        String message = Text.cut(Objects.toString(cause.getMessage(), ""), MAX_MESSAGE_CHARS);
        return new Outcome(
                Kind.FAILED,
                new Encoder().text(cause.getClass().getName()).text(message).done());
    }

    public static Outcome refused(String reason) {
        return new Outcome(
                Kind.REFUSED,
                new Encoder().text(Text.cut(reason, MAX_MESSAGE_CHARS)).done());
    }

    public static Outcome misrouted(int rightPartition) {
        return new Outcome(Kind.MISROUTED, new Encoder().number(rightPartition).done());
    }

    /** Without its message, which can differ between replicas: a JVM drops the message of an exception thrown often. */
    public Outcome comparable() {
        return kind == Kind.DONE ? this : new Outcome(kind, Bytes.EMPTY);
    }

    @SuppressWarnings("EnumOrdinal") // The order is fixed by the format.
    public void write(Encoder out) {
        out.number(kind.ordinal()).bytes(body);
    }

    public static Outcome read(Decoder in) {
        return new Outcome(KINDS[in.upTo(KINDS.length - 1)], in.bytes());
    }
}
