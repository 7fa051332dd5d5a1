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
 * @param isExclusive whether the command runs alone on the partitions of its footprint, so that its handler gets any
 *     key there that it needs
 * @param mayBeExclusive false if the command has opted out, so that nobody can make it exclusive
 * @param series the calls that are sequenced directly behind this command, or null
 */
public record Envelope(
        String type,
        @Nullable SystemCommand system,
        Footprint footprint,
        ByteSlice payload,
        boolean isExclusive,
        boolean mayBeExclusive,
        @Nullable Series series) {
    /** A command's first miss only shows its keys. A second one suggests that other commands keep changing them. */
    public static final int MISSES_UNTIL_EXCLUSIVE = 2;

    private static final int LISTED = 0;
    private static final int READS_EVERYTHING = 1;
    private static final int WRITES_EVERYTHING = 2;
    private static final int LISTED_AND_EXCLUSIVE = 3;

    /** Precedes a series, after which the body goes on in one of the other forms. */
    private static final int HEAD_OF_SERIES = 4;

    private static final int LISTED_AND_NEVER_EXCLUSIVE = 5;

    private static final int WRITES = 1;
    private static final int NAMED = 2;

    /** A footprint of everything excludes other commands by itself, and has one encoding. */
    public Envelope {
        isExclusive &= mayBeExclusive && !footprint.coversEverything();
        mayBeExclusive |= footprint.coversEverything();
    }

    public Envelope(String type, Footprint footprint, ByteSlice payload) {
        this(type, SystemCommand.named(type), footprint, payload, false, true, null);
    }

    public Envelope(SystemCommand type, Footprint footprint, ByteSlice payload) {
        this(type.wireName(), type, footprint, payload, false, true, null);
    }

    /** What the command conflicts on at its destinations. Those follow from {@link #footprint} alone. */
    public Footprint conflictFootprint() {
        if (!isExclusive) {
            return footprint;
        }
        return footprint.isReadOnly() ? Footprint.readsEverything() : Footprint.everything();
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
        if (series != null) {
            series.write(out.number(HEAD_OF_SERIES));
        }
        if (footprint.coversEverything()) {
            out.number(footprint.isReadOnly() ? READS_EVERYTHING : WRITES_EVERYTHING);
        } else {
            List<Footprint.Entry> entries = footprint.entries();
            int form = isExclusive ? LISTED_AND_EXCLUSIVE : mayBeExclusive ? LISTED : LISTED_AND_NEVER_EXCLUSIVE;
            out.number(form).number(entries.size());
            for (int i = 0; i < entries.size(); i++) {
                writeEntry(entries.get(i), out);
            }
        }
        return out.raw(payload);
    }

    /** The length of the {@link #body}, without encoding it. */
    public int bodyLength() {
        long bytes = 1L
                + payload.length()
                + (series == null ? 0 : 1 + series.write(new Encoder()).size());
        if (!footprint.coversEverything()) {
            List<Footprint.Entry> entries = footprint.entries();
            bytes += Encoder.sizeOf(entries.size());
            for (int i = 0; i < entries.size(); i++) {
                bytes += sizeOf(entries.get(i));
            }
        }
        return (int) Math.min(bytes, Integer.MAX_VALUE);
    }

    /** How many bytes the entry takes in the {@link #body}. */
    public static long sizeOf(Footprint.Entry entry) {
        String name = entry.name();
        return 1L + Encoder.sizeOf(entry.key()) + (name == null ? 0 : Encoder.sizeOf(name));
    }

    public Envelope widen(Footprint more) {
        return new Envelope(type, system, footprint.and(more), payload, isExclusive, mayBeExclusive, series);
    }

    public Envelope withSeries(Series calls) {
        // The head of a series runs no handler, so it has no use for the opt-out.
        return new Envelope(type, system, footprint, payload, isExclusive, true, calls);
    }

    public Envelope withPayload(ByteSlice other) {
        return new Envelope(type, system, footprint, other, isExclusive, mayBeExclusive, series);
    }

    /** Sets the mark, unless the command has opted out. */
    public Envelope withExclusive(boolean exclusive) {
        return exclusive == isExclusive
                ? this
                : new Envelope(type, system, footprint, payload, exclusive, mayBeExclusive, series);
    }

    public Envelope withMayBeExclusive(boolean may) {
        return may == mayBeExclusive ? this : new Envelope(type, system, footprint, payload, isExclusive, may, series);
    }

    /** The command for the next run, after that many runs have needed more keys, the last of them {@code more}. */
    public Envelope afterMisses(int misses, Footprint more) {
        return widen(more).withExclusive(isExclusive || misses >= MISSES_UNTIL_EXCLUSIVE);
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
        int form = in.upTo(LISTED_AND_NEVER_EXCLUSIVE);
        Series series = null;
        if (form == HEAD_OF_SERIES) {
            series = Series.read(in);
            form = in.upTo(LISTED_AND_EXCLUSIVE);
        }
        Footprint footprint = switch (form) {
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
        return new Envelope(
                type,
                SystemCommand.named(type),
                footprint,
                in.rest(),
                form == LISTED_AND_EXCLUSIVE,
                form != LISTED_AND_NEVER_EXCLUSIVE,
                series);
    }

    private static void writeEntry(Footprint.Entry entry, Encoder out) {
        String name = entry.name();
        out.number((entry.writes() ? WRITES : 0) | (name == null ? 0 : NAMED)).text(entry.key());
        if (name != null) {
            out.text(name);
        }
    }
}
