package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.util.MessageText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Encodes a value of one of a type's {@link Subtypes}, with the name of its class. */
final class PolymorphicCodec extends ValueCodec {
    /** A class and its codec. In the style {@code ENTRY}, the codec writes the name itself. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Subtype(String name, byte[] label, ValueCodec codec, Subtypes.Style style) {}

    /** The {@linkplain TypeDefinition#style style} of a plain sealed type. */
    static final String MAP_STYLE = "";

    private final Class<?> declared;
    private final Subtypes.Style style;
    private final byte[] key;
    private final String styleName;
    private final Map<Class<?>, Subtype> byClass = new HashMap<>();
    private final Map<String, Subtype> byName = new HashMap<>();
    private final @Nullable Subtype fallback;

    PolymorphicCodec(Class<?> declared, Subtypes subtypes, Map<Class<?>, ValueCodec> codecs) {
        this.declared = declared;
        style = subtypes.style();
        styleName = switch (style) {
            case MAP -> MAP_STYLE;
            case ARRAY -> "array";
            case ENTRY -> "entry/" + subtypes.key();
        };
        key = CborWriter.bytesOf(out -> out.text(subtypes.key()));
        codecs.forEach((type, codec) -> {
            List<String> names = requireNonNull(subtypes.names().get(type));
            Subtype subtype = new Subtype(
                    names.get(0),
                    CborWriter.bytesOf(out -> out.text(names.get(0))),
                    codec,
                    style == Subtypes.Style.ENTRY && !(codec instanceof FieldsCodec) ? Subtypes.Style.ARRAY : style);
            byClass.put(type, subtype);
            names.forEach(name -> byName.putIfAbsent(name, subtype));
            byName.put(names.get(0), subtype);
        });
        fallback = subtypes.fallback() == null ? null : byClass.get(subtypes.fallback());
    }

    static ValueException unlisted(Class<?> declared) {
        return ValueException.holds(
                "a subclass of " + declared.getSimpleName() + ", which would not come back as itself",
                "declare that class, or list the subtypes with @JsonTypeInfo(use = NAME) and @JsonSubTypes");
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        Subtype subtype =
                byClass.get(value instanceof Enum<?> constant ? constant.getDeclaringClass() : value.getClass());
        if (subtype == null) {
            throw unlisted(declared);
        }
        if (subtype.style() == Subtypes.Style.ENTRY) {
            subtype.codec().writeValue(value, out);
            return;
        }
        out.open(subtype.style() == Subtypes.Style.MAP ? Cbor.MAP : Cbor.ARRAY);
        out.raw(subtype.label());
        subtype.codec().writeValue(value, out);
        out.close();
    }

    @Override
    @Nullable
    Object readValue(CborReader in) {
        if (style != Subtypes.Style.MAP && in.isNext(Cbor.MAP)) {
            int start = in.position();
            String name = in.count(Cbor.MAP) != 0 && style == Subtypes.Style.ENTRY && in.skip(key) ? in.text() : null;
            in.rewind(start);
            return named(name).codec().readValue(in);
        }
        boolean isMap = style == Subtypes.Style.MAP;
        int count = in.open(isMap ? Cbor.MAP : Cbor.ARRAY);
        if (count != CborReader.UNTIL_BREAK && count != (isMap ? 1 : 2)) {
            throw in.unexpected("one name and one value");
        }
        Object value = named(in.text()).codec().read(in);
        if (count == CborReader.UNTIL_BREAK && !in.skip(Cbor.BREAK)) {
            throw in.unexpected("one name and one value");
        }
        in.leave();
        return value;
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        return graph.define(this, declared, () -> {
            SortedMap<String, TypeDefinition.Member> cases = new TreeMap<>();
            byName.forEach((name, subtype) -> {
                WireType type = subtype.codec().describe(graph);
                cases.put(
                        name,
                        name.equals(subtype.name())
                                ? TypeDefinition.Member.current(type)
                                : new TypeDefinition.Member(TypeDefinition.Role.FORMER, type, subtype.name()));
            });
            return new TypeDefinition(TypeDefinition.Kind.SEALED, styleName, cases);
        });
    }

    private Subtype named(@Nullable String name) {
        Subtype subtype = name == null ? null : byName.get(name);
        if (subtype == null) {
            subtype = fallback;
        }
        if (subtype == null) {
            throw ValueException.holds(
                    name == null
                            ? "a value without the name of its class"
                            : "a " + MessageText.quote(name) + ", which is no class of " + declared.getSimpleName());
        }
        return subtype;
    }
}
