package dev.rookery.internal.crossing;

import static java.util.Objects.requireNonNull;

import dev.rookery.PRObject;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.placement.Placement;
import dev.rookery.internal.replica.Site;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.scheduling.Footprint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The objects that one command's destinations send each other before it runs. Each goes whole, as a diff, or as a mark
 * that the receiver's cached copy still holds. One that does not fit, or cannot be encoded, is left for its first touch.
 */
final class Ahead {
    private static final int WHOLE = 0;
    private static final int UNCHANGED = 1;
    private static final int DIFF = 2;
    private static final int LEFT_OUT = 3;
    private static final int BYTES_PER_MARK = 6;

    /** Each object's encoding before the command, which is empty where there is no object. */
    final Map<Place, Bytes> values = new HashMap<>();

    private final Site site;
    private final int self;
    private final Footprint footprint;
    private final Map<Caches.Line, Caches.Use> uses;
    private final Map<Integer, List<Place>> placesByOwner;

    Ahead(Site site, Placement placement, Footprint footprint, Map<Caches.Line, Caches.Use> uses) {
        this.site = site;
        this.self = site.self().partition();
        this.footprint = footprint;
        this.uses = uses;
        this.placesByOwner =
                Place.namedBy(footprint).stream().collect(Collectors.groupingBy(place -> placement.owner(place.key())));
    }

    /** Completes when the earlier commands have filled in the cached copies that this owner's objects are compared with. */
    CompletableFuture<Void> cachedCopiesOf(int owner) {
        return CompletableFuture.allOf(uses.entrySet().stream()
                .filter(use -> use.getKey().owner() == owner)
                .map(use -> use.getValue().before())
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Encodes this partition's objects. */
    void gather() {
        long room = site.service().maxValueBytes()
                - (long) BYTES_PER_MARK * placesOf(self).size();
        for (Place place : placesOf(self)) {
            PRObject object = site.store().get(place.key(), place.name());
            try {
                Bytes encoded = object == null ? Bytes.EMPTY : site.service().encode(object);
                if (encoded.length() <= Math.max(0, room)) {
                    room -= encoded.length();
                    values.put(place, encoded);
                }
            } catch (CodecException leftForFirstTouch) {
                // There it fails the command, at every destination alike.
            }
        }
        keepReadOnly(self);
    }

    /** What one other destination gets, in the footprint's order. */
    Bytes pack(int receiver) {
        Encoder out = new Encoder();
        for (Place place : placesOf(self)) {
            Bytes value = values.get(place);
            Bytes cached = cached(new Caches.Line(self, receiver, place));
            if (value == null || value.equals(cached)) {
                out.number(value == null ? LEFT_OUT : UNCHANGED);
                continue;
            }
            PRObject object = site.store().get(place.key(), place.name());
            Bytes diff = object == null || cached == null || cached.length() == 0
                    ? null
                    : site.service().diff(cached, object, value);
            out.number(diff == null ? WHOLE : DIFF).bytes(diff == null ? value : diff);
        }
        return out.done();
    }

    void unpack(int owner, Bytes packed) {
        Decoder in = new Decoder(packed);
        for (Place place : placesOf(owner)) {
            Bytes cached = cached(new Caches.Line(owner, self, place));
            switch (in.upTo(LEFT_OUT)) {
                case WHOLE -> values.put(place, in.bytes());
                case UNCHANGED -> values.put(place, requireNonNull(cached));
                case DIFF -> values.put(place, site.service().patch(requireNonNull(cached), in.bytes()));
                default -> {}
            }
        }
        keepReadOnly(owner);
    }

    /** The values so far, with cached copies for all that have not come; null if one is lacking. */
    @Nullable
    Map<Place, Bytes> guess() {
        Map<Place, Bytes> guess = new HashMap<>(values);
        for (Caches.Line line : uses.keySet()) {
            if (line.keeper() == self && guess.computeIfAbsent(line.place(), unused -> cached(line)) == null) {
                return null;
            }
        }
        return guess;
    }

    /** Fills in the copies of what the command could write. Every destination has run it, so all have the same. */
    void keepWritten(Map<Place, Optional<PRObject>> changed) {
        Map<Place, Optional<Bytes>> kept = new HashMap<>();
        uses.forEach((line, use) -> {
            if (!use.after().isDone()) {
                use.after().complete(kept.computeIfAbsent(line.place(), place -> {
                    Optional<PRObject> object = changed.get(place);
                    try {
                        return keepable(
                                object == null
                                        ? values.get(place)
                                        : object.map(site.service()::encode).orElse(Bytes.EMPTY));
                    } catch (CodecException notKept) {
                        return Optional.empty();
                    }
                }));
            }
        });
    }

    /** At once, since later readers of the same objects run beside this command and wait for them. */
    private void keepReadOnly(int owner) {
        uses.forEach((line, use) -> {
            if (line.owner() == owner
                    && !footprint.allows(line.place().key(), line.place().name(), true)) {
                use.after().complete(keepable(values.get(line.place())));
            }
        });
    }

    private Optional<Bytes> keepable(@Nullable Bytes value) {
        return Optional.ofNullable(value)
                .filter(bytes -> bytes.length() <= site.config().caching().maxObjectBytes())
                .map(Bytes::copy);
    }

    private @Nullable Bytes cached(Caches.Line line) {
        Caches.Use use = uses.get(line);
        return use == null ? null : use.before().getNow(Optional.empty()).orElse(null);
    }

    private List<Place> placesOf(int owner) {
        return placesByOwner.getOrDefault(owner, List.of());
    }
}
