package dev.rookery.internal.store;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;

/**
 * The first {@code limit} names of one key from {@code from} (inclusive) to {@code to} (exclusive), or if descending the
 * last. A key's own object is in no range.
 */
public record NameRange(String from, String to, int limit, boolean descending) {
    public boolean contains(String name) {
        return !name.isEmpty() && name.compareTo(from) >= 0 && name.compareTo(to) < 0;
    }

    public boolean isEmpty() {
        return from.compareTo(to) >= 0;
    }

    /** The same range, with room for that many more names. */
    public NameRange widen(int names) {
        return new NameRange(from, to, (int) Math.min(Integer.MAX_VALUE, (long) limit + names), descending);
    }

    public void write(Encoder out) {
        out.text(from).text(to).number(limit).flag(descending);
    }

    public static NameRange read(Decoder in) {
        return new NameRange(in.text(), in.text(), in.integer(), in.flag());
    }
}
