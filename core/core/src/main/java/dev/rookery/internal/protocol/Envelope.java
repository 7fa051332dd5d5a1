package dev.rookery.internal.protocol;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.scheduling.Footprint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An encoded command with its footprint beside it, so that it can be routed and scheduled without being decoded.
 *
 * @param system the type, if it is one of the library's; otherwise null
 */
public record Envelope(String type, @Nullable SystemCommand system, Footprint footprint, ByteSlice payload) {
    private static final int LISTED = 0;
    private static final int READS_EVERYTHING = 1;
    private static final int WRITES_EVERYTHING = 2;
    private static final int WRITES = 1;
    private static final int NAMED = 2;

    public Envelope(String type, Footprint footprint, ByteSlice payload) {
        this(type, SystemCommand.named(type), footprint, payload);
    }

    public Envelope(SystemCommand type, Footprint footprint, ByteSlice payload) {
        this(type.wireName(), type, footprint, payload);
    }

    /** Whether it is a system command that runs none of the service's handlers. */
    public boolean runsNoHandler() {
        return SystemCommand.runsNoHandler(system);
    }

    /** Whether its effects depend on the service's build: it runs a handler, or decodes a backup's objects. */
    public boolean runsServiceCode() {
        return !runsNoHandler() || system == BackupCommandType.LOAD;
    }

    /** The footprint and the payload. The type is sent separately, once for many commands. */
    public ByteSlice body() {
        return writeBody(new Encoder(payload.length() + 64)).done();
    }

    /** Appends the {@link #body}. */
    public Encoder writeBody(Encoder out) {
        if (footprint.coversEverything()) {
            out.number(footprint.isReadOnly() ? READS_EVERYTHING : WRITES_EVERYTHING);
        } else {
            List<Footprint.Entry> entries = footprint.entries();
            out.number(LISTED).number(entries.size());
            for (int i = 0; i < entries.size(); i++) {
                writeEntry(entries.get(i), out);
            }
        }
        return out.raw(payload);
    }

    /** The length of the {@link #body}, without encoding it. */
    public int bodyLength() {
        long bytes = 1L + payload.length();
        if (!footprint.coversEverything()) {
            List<Footprint.Entry> entries = footprint.entries();
            bytes += Encoder.sizeOf(entries.size());
            for (int i = 0; i < entries.size(); i++) {
                String name = entries.get(i).name();
                bytes += 1L + Encoder.sizeOf(entries.get(i).key()) + (name == null ? 0 : Encoder.sizeOf(name));
            }
        }
        return (int) Math.min(bytes, Integer.MAX_VALUE);
    }

    public Envelope widen(Footprint more) {
        return new Envelope(type, system, footprint.and(more), payload);
    }

    /**
     * The approximate size in memory, in bytes. A coordinator's credit is counted in it, and the log does not record
     * who had credit, so another formula would replay stored logs differently.
     */
    public int size() {
        return bodyLength() + 64 * footprint.keyCount();
    }

    public static Envelope read(String type, ByteSlice body) {
        Decoder in = new Decoder(body);
        Footprint footprint = switch (in.upTo(WRITES_EVERYTHING)) {
            case READS_EVERYTHING -> Footprint.readsEverything();
            case WRITES_EVERYTHING -> Footprint.everything();
            default -> {
                Footprint.Entry[] entries = new Footprint.Entry[in.count()];
                for (int i = 0; i < entries.length; i++) {
                    int flags = in.upTo(WRITES | NAMED);
                    entries[i] = new Footprint.Entry(
                            in.text(), (flags & NAMED) == 0 ? null : in.text(), (flags & WRITES) != 0);
                }
                yield Footprint.of(entries);
            }
        };
        return new Envelope(type, footprint, in.rest());
    }

    private static void writeEntry(Footprint.Entry entry, Encoder out) {
        String name = entry.name();
        out.number((entry.writes() ? WRITES : 0) | (name == null ? 0 : NAMED)).text(entry.key());
        if (name != null) {
            out.text(name);
        }
    }
}
