package dev.rookery.internal.codec;

import dev.rookery.PRObject;
import org.jspecify.annotations.Nullable;

/** Encodes a {@link PRObject} within a stored object as an array of its key, name and class. */
final class ReferenceCodec extends ValueCodec {
    private static final int PARTS = 3;

    private final Class<?> declared;

    ReferenceCodec(Class<?> declared) {
        this.declared = declared;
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

    private static ReferenceResolver required(@Nullable ReferenceResolver references) {
        if (references == null) {
            throw ValueException.holds("a plain reference, which exists only within a handler", "hold a Ref");
        }
        return references;
    }
}
