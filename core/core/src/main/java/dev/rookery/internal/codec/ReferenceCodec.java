package dev.rookery.internal.codec;

import dev.rookery.PRObject;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Encodes a {@link PRObject} within a stored object as an array of its key, name and class. */
final class ReferenceCodec extends ValueCodec {
    private static final int PARTS = 3;

    private final Class<?> declared;

    ReferenceCodec(Class<?> declared) {
        this.declared = declared;
    }

    /** A set may hold an object and its replacement, which are one object once decoded. */
    static Collection<?> distinct(Collection<?> objects, CborWriter out) {
        Set<ReferenceResolver.Target> targets = new HashSet<>();
        return objects.stream()
                .filter(object ->
                        object == null || targets.add(required(out.references()).targetOf((PRObject) object)))
                .toList();
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        ReferenceResolver.Target target = required(out.references()).targetOf((PRObject) value);
        out.head(Cbor.ARRAY, PARTS);
        out.text(target.key());
        out.text(target.name());
        out.text(target.type());
    }

    @Override
    Object readValue(CborReader in) {
        if (!in.skip(Cbor.ARRAY + PARTS)) {
            throw in.unexpected("a reference");
        }
        PRObject object =
                required(in.references()).objectAt(new ReferenceResolver.Target(in.text(), in.text(), in.text()));
        if (!declared.isInstance(object)) {
            throw ValueException.holds("a reference to an object that is no " + declared.getSimpleName());
        }
        return object;
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        return WireType.of(WireType.REFERENCE + TypeGraphBuilder.labelOf(declared));
    }

    private static ReferenceResolver required(@Nullable ReferenceResolver references) {
        if (references == null) {
            throw ValueException.holds("a plain reference, which exists only within a handler", "hold a Ref");
        }
        return references;
    }
}
