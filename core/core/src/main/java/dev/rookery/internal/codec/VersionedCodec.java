package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The codec of a class that has a {@link Migration} from an earlier version. A tag before the value gives its version,
 * and a value without one has the first.
 */
final class VersionedCodec extends ValueCodec {
    static final int MAX_VERSION = 255;

    private final Class<?> type;
    private final SortedMap<Integer, ValueCodec> versions;
    private final int version;
    private final ValueCodec current;

    /** @param versions the last writes, and the others only read */
    VersionedCodec(Class<?> type, SortedMap<Integer, ValueCodec> versions) {
        this.type = type;
        this.versions = versions;
        version = versions.lastKey();
        current = requireNonNull(versions.get(version));
    }

    /** Consumes the tag of a version, if one is next. */
    static int readVersion(CborReader in) {
        int start = in.position();
        long version = in.tag() - Cbor.VERSION_TAGS;
        if (version > 1 && version <= MAX_VERSION) {
            return (int) version;
        }
        in.rewind(start);
        return 1;
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        out.head(Cbor.TAG, Cbor.VERSION_TAGS + version);
        current.writeValue(value, out);
    }

    @Override
    @Nullable
    Object readValue(CborReader in) {
        int found = readVersion(in);
        ValueCodec codec = found == version ? current : versions.get(found);
        if (codec == null) {
            throw ValueException.holds("version " + found + " of " + type.getSimpleName() + ", which has no migration");
        }
        return codec.readValue(in);
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        return graph.define(this, type, () -> {
            Map<String, TypeDefinition.Member> members = new HashMap<>();
            versions.forEach((number, codec) ->
                    members.put(number.toString(), TypeDefinition.Member.current(codec.describe(graph))));
            return TypeDefinition.of(TypeDefinition.Kind.VERSIONS, members);
        });
    }
}
