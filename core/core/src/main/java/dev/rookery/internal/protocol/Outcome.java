package dev.rookery.internal.protocol;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.util.MessageText;
import dev.rookery.scheduling.Footprint;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** How a logged command ended. It is final for that command's number. */
public record Outcome(Kind kind, ByteSlice body) {
    /** The order is part of the wire format. */
    public enum Kind {
        /** The body is the encoded result. */
        DONE,
        /** The handler threw and was undone. The body is a {@link Failure}. */
        FAILED,
        /** The command did not run, and would not if sent again. The body is the reason. */
        REFUSED,
        /**
         * The command did not run, as too many commands are waiting already. It may be sent again under a new number.
         */
        BUSY,
        /** The command did not run, as its keys are on other partitions. The body has the right locations. */
        MISROUTED,
        /** The command was undone, as it needs more keys. The body is their footprint. */
        NEEDS,
        /** An independent command ran in steps. The body is their {@link Part}s. */
        PARTS,
        /** A system command ran. The body is what this replica knows, and so can differ from its peers'. */
        REPORT
    }

    /** How one step ended. The key is empty for a partition's part of an audit. */
    public record Part(String key, Outcome outcome) {}

    public static final Outcome BUSY = new Outcome(Kind.BUSY, ByteSlice.EMPTY);
    public static final Outcome NOTHING = done(ByteSlice.EMPTY);

    private static final Kind[] KINDS = Kind.values();
    /** Replaces a part's outcome that does not fit. */
    private static final Outcome DROPPED = new Outcome(Kind.REFUSED, ByteSlice.EMPTY);

    public static Outcome done(ByteSlice result) {
        return new Outcome(Kind.DONE, result);
    }

    public static Outcome failed(Exception cause) {
        return failed(Failure.of(cause.getClass(), cause, null));
    }

    public static Outcome failed(Failure failure) {
        return new Outcome(Kind.FAILED, failure.body());
    }

    public static Outcome refused(String reason) {
        return new Outcome(
                Kind.REFUSED,
                new Encoder()
                        .text(MessageText.truncate(reason, Failure.MAX_TEXT_CHARS))
                        .done());
    }

    public static Outcome report(ByteSlice body) {
        return new Outcome(Kind.REPORT, body);
    }

    public static Outcome needs(Footprint more) {
        return new Outcome(Kind.NEEDS, new Envelope("", more, ByteSlice.EMPTY).body());
    }

    /**
     * The parts in the order of their keys. Results that do not fit in {@code maxBytes} are dropped, and so are error
     * messages over a separate limit, so that they cannot affect which results are kept.
     */
    public static Outcome of(List<Part> parts, int maxBytes) {
        List<Part> sorted = new ArrayList<>(parts);
        sorted.sort(Comparator.comparing(Part::key));
        Encoder out = new Encoder();
        long room = maxBytes;
        for (Part part : sorted) {
            room -= Encoder.sizeOf(part.key()) + 2;
        }
        int messageRoom = SizeLimits.FRAME_TARGET_BYTES;
        for (Part part : sorted) {
            Outcome kept = part.outcome();
            int bytes = kept.body.length() + Integer.BYTES;
            if (kept.kind != Kind.DONE) {
                messageRoom -= bytes;
                kept = messageRoom < 0 ? kept.comparable() : kept;
            } else if (bytes <= room) {
                room -= bytes;
            } else {
                kept = DROPPED;
            }
            kept.write(out.text(part.key()));
        }
        return new Outcome(Kind.PARTS, out.done().copy());
    }

    /** Of {@link Kind#NEEDS}. */
    public Footprint needed() {
        return Envelope.read("", body).footprint();
    }

    /** Of {@link Kind#PARTS}. */
    public List<Part> parts() {
        List<Part> parts = new ArrayList<>();
        forEachPart(parts::add);
        return parts;
    }

    /** One at a time, since a small body can decode to very many parts. */
    private void forEachPart(Consumer<Part> visitor) {
        for (Decoder in = new Decoder(body); in.hasMore(); ) {
            Part part = new Part(in.text(), read(in));
            if (part.outcome().kind() == Kind.PARTS) {
                throw new MalformedException("a step has steps of its own");
            }
            visitor.accept(part);
        }
    }

    /** Why a command or a step that was {@link Kind#FAILED} or {@link Kind#REFUSED} has no result. */
    public String reason() {
        Decoder in = new Decoder(body);
        if (!in.hasMore()) {
            return kind == Kind.FAILED
                    ? "it failed"
                    : "it ran, but the results are too large together; ask for less at a time";
        }
        return kind == Kind.FAILED ? Failure.read(body).toString() : in.text();
    }

    /** Without reports and messages, which can differ between replicas: a JVM drops the message of an exception thrown often. */
    public Outcome comparable() {
        if (kind == Kind.PARTS) {
            Encoder out = new Encoder();
            forEachPart(part -> part.outcome().comparable().write(out.text(part.key())));
            return new Outcome(kind, out.done());
        }
        return kind == Kind.FAILED || kind == Kind.REFUSED || kind == Kind.REPORT
                ? new Outcome(kind, ByteSlice.EMPTY)
                : this;
    }

    @SuppressWarnings("EnumOrdinal") // The order is fixed by the format.
    public void write(Encoder out) {
        out.number(kind.ordinal()).bytes(body);
    }

    public static Outcome read(Decoder in) {
        return new Outcome(KINDS[in.upTo(KINDS.length - 1)], in.bytes());
    }
}
