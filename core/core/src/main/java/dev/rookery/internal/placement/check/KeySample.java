package dev.rookery.internal.placement.check;

import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Hashes;
import dev.rookery.internal.placement.KeySlot;
import dev.rookery.internal.placement.Placement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some keys that commands have written at this partition, with their logged slots. It is replicated state, and lets an
 * oracle be checked without a scan, and by another partition. A key may have been deleted since.
 *
 * <p>Keys that begin alike compete for the same few cells, so a kind of key that is seldom written keeps its place.
 */
public final class KeySample {
    public record Entry(String key, KeySlot slot) {
        public void write(Encoder out) {
            slot.write(out.text(key));
        }

        public static Entry read(Decoder in) {
            return new Entry(in.text(), KeySlot.read(in));
        }
    }

    public static final int MAX_KEYS = 256;

    private static final int MAX_KEY_CHARS = 256;
    private static final int PREFIX_CHARS = 4;
    private static final int CELLS_PER_PREFIX = 4;

    private final @Nullable Entry[] cells = new Entry[MAX_KEYS];

    void add(String key, KeySlot slot) {
        if (key.length() <= MAX_KEY_CHARS) {
            cells[cellOf(key)] = new Entry(key, slot);
        }
    }

    /** Drops the keys that the placement's oracle puts elsewhere. */
    public void retainAgreeing(Placement placement) {
        for (int i = 0; i < cells.length; i++) {
            Entry entry = cells[i];
            if (entry != null && !placement.agrees(entry.key(), entry.slot())) {
                cells[i] = null;
            }
        }
    }

    public List<Entry> entries() {
        List<Entry> entries = new ArrayList<>();
        for (Entry entry : cells) {
            if (entry != null) {
                entries.add(entry);
            }
        }
        return entries;
    }

    public void save(Encoder out) {
        out.list(entries(), Entry::write);
    }

    public void load(Decoder in) {
        in.list(MAX_KEYS, Entry::read).forEach(entry -> add(entry.key(), entry.slot()));
    }

    /** A key always has the same cell, so the sample never has two slots for it. */
    private static int cellOf(String key) {
        int prefix = 0;
        for (int i = 0; i < Math.min(PREFIX_CHARS, key.length()); i++) {
            char c = key.charAt(i);
            prefix = 31 * prefix + (c >= '0' && c <= '9' ? '0' : c);
        }
        return Math.floorMod(Hashes.of(prefix, Math.floorMod(key.hashCode(), CELLS_PER_PREFIX)), MAX_KEYS);
    }
}
