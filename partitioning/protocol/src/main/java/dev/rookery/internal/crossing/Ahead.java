package dev.rookery.internal.crossing;

import dev.rookery.PRObject;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.scheduling.Footprint;
import java.util.Map;
import java.util.Objects;

/**
 * The objects that a partition sends before a command runs: those that its footprint names, and each whole key's own.
 * One that does not fit, or cannot be encoded, is left for its first touch.
 */
final class Ahead {
    private Ahead() {}

    static Bytes pack(Site site, Footprint footprint) {
        Encoder out = new Encoder();
        for (Footprint.Entry entry : footprint.entries()) {
            if (site.placement().owner(entry.key()) == site.self().partition()) {
                String name = Objects.requireNonNullElse(entry.name(), "");
                PRObject object = site.store().get(entry.key(), name);
                try {
                    Bytes item = new Encoder()
                            .text(entry.key())
                            .text(name)
                            .bytes(object == null ? Bytes.EMPTY : site.service().encode(object))
                            .done();
                    if (item.length() <= site.service().maxValueBytes() - out.size()) {
                        out.raw(item);
                    }
                } catch (CodecException leftForFirstTouch) {
                    // There it fails the command, at every destination alike.
                }
            }
        }
        return out.done();
    }

    /** Adds each object's encoding, which is empty where there is no object. */
    static void unpack(Bytes packed, Map<Place, Bytes> into) {
        for (Decoder in = new Decoder(packed); in.hasMore(); ) {
            into.put(new Place(in.text(), in.text()), in.bytes());
        }
    }
}
