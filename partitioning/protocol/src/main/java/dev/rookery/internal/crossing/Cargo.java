package dev.rookery.internal.crossing;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.state.Accident;
import dev.rookery.internal.state.Service;
import dev.rookery.internal.state.Source;
import dev.rookery.internal.state.Store;
import dev.rookery.internal.state.View;
import dev.rookery.internal.wire.Bytes;
import dev.rookery.internal.wire.Decoder;
import dev.rookery.internal.wire.Encoder;
import dev.rookery.internal.wire.Hashes;
import dev.rookery.internal.wire.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The objects that a step takes from one partition to another, as values. They go in parcels of a fixed count, so replicas with
 * different versions of a service still send the same subjects. Only a parcel that is too large for one value goes in pieces.
 */
final class Cargo {
    private static final int OBJECTS_PER_PARCEL = 64;
    private static final int MAX_PIECES = 1024;
    private static final int HEADER_BYTES = 64;

    private final Service service;
    private final int source;
    private int parcels = 1;
    private int unloaded;

    /** For the receiver. */
    Cargo(Service service, int source) {
        this.service = service;
        this.source = source;
    }

    /** Gives each value with its subject. There is at least one. */
    static void pack(Service service, Store store, List<Place> places, BiConsumer<Integer, Bytes> values) {
        int parcels = Math.max(1, (places.size() + OBJECTS_PER_PARCEL - 1) / OBJECTS_PER_PARCEL);
        for (int parcel = 0; parcel < parcels; parcel++) {
            Encoder out = new Encoder();
            for (Place place : places.subList(
                    parcel * OBJECTS_PER_PARCEL, Math.min(places.size(), (parcel + 1) * OBJECTS_PER_PARCEL))) {
                out.text(place.key()).text(place.name()).bytes(encode(service, store, place));
            }
            Bytes whole = out.done();
            long checksum = Hashes.of(0, whole);
            int room = service.maxValueBytes() - HEADER_BYTES;
            int pieces = whole.length() / room + 1;
            for (int piece = 0; piece < pieces; piece++) {
                Bytes content = new Bytes(whole.array(), piece * room, Math.min(room, whole.length() - piece * room));
                values.accept(
                        subject(parcel, piece),
                        new Encoder()
                                .number(parcels)
                                .number(pieces)
                                .number(checksum)
                                .raw(content)
                                .done());
            }
        }
    }

    /** Stores the objects that have come, and says whether that was all. */
    boolean unload(Inbox inbox, View view) {
        for (; unloaded < parcels; unloaded++) {
            Bytes parcel = nextParcel(inbox);
            if (parcel == null) {
                return false;
            }
            for (Decoder in = new Decoder(parcel); in.hasMore(); ) {
                String key = in.text();
                String name = in.text();
                view.set(key, name, service.restore(key, name, in.bytes(), Source.PEER));
            }
        }
        return true;
    }

    private @Nullable Bytes nextParcel(Inbox inbox) {
        List<Bytes> contents = new ArrayList<>();
        long checksum = 0;
        for (int pieces = 1; contents.size() < pieces; ) {
            Bytes value = inbox.get(new Inbox.Key(source, subject(unloaded, contents.size())));
            if (value == null) {
                return null;
            }
            Decoder in = new Decoder(value);
            parcels = in.integer();
            pieces = in.integer();
            checksum = in.number();
            contents.add(in.rest());
        }
        Encoder whole = new Encoder();
        contents.forEach(whole::raw);
        if (Hashes.of(0, whole.done()) != checksum) {
            throw new Accident(
                    "Replicas of partition " + source + " sent different pieces of objects that move.", null);
        }
        return whole.done();
    }

    private static int subject(int parcel, int piece) {
        return Math.addExact(Message.Subject.SHARE + piece, Math.multiplyExact(parcel, MAX_PIECES));
    }

    /** The oracle moves no key that holds what cannot be encoded, so this is one that was written since it looked. */
    private static Bytes encode(Service service, Store store, Place place) {
        try {
            return service.encode(requireNonNull(store.get(place.key(), place.name())));
        } catch (CodecException e) {
            throw new Accident("The key " + Text.quote(place.key()) + " cannot move, since " + e.getMessage(), e);
        }
    }
}
