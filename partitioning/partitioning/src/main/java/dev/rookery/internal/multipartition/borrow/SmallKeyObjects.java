package dev.rookery.internal.multipartition.borrow;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.execution.TransactionView;
import dev.rookery.internal.store.NameRange;
import dev.rookery.scheduling.Footprint;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All named objects and rows of the lenders' keys that have few. A lender sends them unasked for an independent command,
 * which may have thousands of steps that would each need a round trip.
 */
final class SmallKeyObjects {
    private static final int MAX_OBJECTS = 64;

    /** Every name of an object or a row is in this range. Its limit shows whether a key has too many. */
    private static final NameRange ALL = new NameRange("", "\uFFFF\3", MAX_OBJECTS + 1, false);

    private final Map<String, NavigableMap<String, ByteSlice>> byKey = new HashMap<>();

    /** Encodes the small keys that the lender's footprint covers whole, up to about that many bytes. */
    static ByteSlice pack(Footprint own, TransactionView lender, int maxBytes) {
        Encoder out = new Encoder();
        for (Footprint.Entry entry : own.entries()) {
            NavigableMap<String, ByteSlice> objects = entry.name() == null ? objectsOf(entry.key(), lender) : null;
            if (objects != null) {
                ByteSlice key = new Encoder()
                        .text(entry.key())
                        .list(
                                objects.entrySet(),
                                (object, to) -> to.text(object.getKey()).bytes(object.getValue()))
                        .done();
                if (key.length() > maxBytes - out.size()) {
                    break;
                }
                out.raw(key);
            }
        }
        return out.done();
    }

    void unpack(ByteSlice packed) {
        for (Decoder in = new Decoder(packed); in.hasMore(); ) {
            NavigableMap<String, ByteSlice> objects = new TreeMap<>();
            byKey.put(in.text(), objects);
            for (int left = in.count(); left > 0; left--) {
                objects.put(in.text(), in.bytes());
            }
        }
    }

    /** The object's encoding, which is empty if there is none; null if only its lender knows. */
    @Nullable
    ByteSlice get(String key, String name) {
        NavigableMap<String, ByteSlice> objects = byKey.get(key);
        return objects == null || !ALL.contains(name) ? null : objects.getOrDefault(name, ByteSlice.EMPTY);
    }

    /** The objects in the range; null if only their lender knows. */
    @Nullable
    NavigableMap<String, ByteSlice> scan(String key, NameRange range) {
        NavigableMap<String, ByteSlice> objects = byKey.get(key);
        if (objects == null || range.to().compareTo(ALL.to()) > 0) {
            return null;
        }
        NavigableMap<String, ByteSlice> found = new TreeMap<>();
        (range.descending() ? objects.descendingMap() : objects).forEach((name, encoded) -> {
            if (range.contains(name) && found.size() < range.limit()) {
                found.put(name, encoded);
            }
        });
        return found;
    }

    private static @Nullable NavigableMap<String, ByteSlice> objectsOf(String key, TransactionView lender) {
        try {
            NavigableMap<String, ByteSlice> objects = lender.scan(key, ALL);
            return objects.size() > MAX_OBJECTS ? null : objects;
        } catch (CodecException leftForRemoteRead) {
            return null;
        }
    }
}
