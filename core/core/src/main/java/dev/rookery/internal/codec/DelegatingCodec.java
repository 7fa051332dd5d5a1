package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonValue;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes a class as what its {@link JsonValue} gives, and decodes it through a creator that takes that. */
final class DelegatingCodec extends ValueCodec {
    private final Class<?> type;
    private final AccessibleObject member;
    private final ValueConstructor creator;
    private final ValueCodec content;
    private final boolean isState;

    DelegatingCodec(
            Class<?> type, AccessibleObject member, ValueConstructor creator, ValueCodec content, boolean isState) {
        this.type = type;
        this.member = member;
        this.creator = creator;
        this.content = content;
        this.isState = isState;
        member.trySetAccessible();
    }

    static Type typeOf(AccessibleObject member) {
        return member instanceof Field field ? field.getGenericType() : ((Method) member).getGenericReturnType();
    }

    static @Nullable Object valueOf(AccessibleObject member, Object owner) {
        try {
            return member instanceof Field field ? field.get(owner) : ((Method) member).invoke(owner);
        } catch (ReflectiveOperationException e) {
            throw ValueException.thrownBy(
                    "the @JsonValue of " + owner.getClass().getSimpleName(), e);
        }
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        if (value.getClass() != type) {
            throw PolymorphicCodec.unlisted(type);
        }
        if (out.verifies()) {
            out.writeVerified(this, value);
            return;
        }
        Object inner = valueOf(member, value);
        if (isState && (inner == null || OptionalCodec.isEmpty(inner))) {
            throw ValueException.holds(
                    "a " + type.getSimpleName() + " whose @JsonValue is empty, which would come back as null",
                    "store null");
        }
        out.enter();
        content.write(inner, out);
        out.leave();
    }

    /** A tag before the value is its content's, so it is left to the content's codec. */
    @Override
    @Nullable
    Object read(CborReader in) {
        return in.skip(Cbor.NULL) ? null : readValue(in);
    }

    @Override
    @Nullable
    Object readValue(CborReader in) {
        in.enter();
        Object inner = content.read(in);
        in.leave();
        return creator.create(new @Nullable Object[] {inner});
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        return graph.define(
                this,
                type,
                () -> TypeDefinition.of(
                        TypeDefinition.Kind.VALUE,
                        Map.of("value", TypeDefinition.Member.current(content.describe(graph)))));
    }
}
