package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.rookery.internal.util.MessageText;
import java.lang.reflect.AccessibleObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes an enum's constant as its name, as its {@link JsonProperty}, or as the text or integer of its {@link
 * JsonValue}.
 */
final class EnumCodec extends ValueCodec {
    private final Class<?> type;
    private final byte[][] forms;

    /** By the text of each form, and by alias. */
    private final Map<String, Object> constants = new HashMap<>();

    /** Takes the values that no constant has any more. */
    private final @Nullable ValueConstructor creator;

    /** The text of each constant's form, in the order of the constants. */
    private final List<String> names;

    private final boolean needsJackson;

    EnumCodec(Class<?> type) {
        this.type = type;
        ClassSchema schema = new ClassSchema(type, FieldFilter.NONE);
        List<Enum<?>> all = Stream.of(type.getEnumConstants())
                .<Enum<?>>map(constant -> (Enum<?>) constant)
                .toList();
        AccessibleObject member =
                schema.valueMember().filter(AccessibleObject::trySetAccessible).orElse(null);
        List<Object> values = member == null
                ? List.of()
                : all.stream()
                        .map(constant -> DelegatingCodec.valueOf(member, constant))
                        .filter(value -> value instanceof String || value instanceof Integer || value instanceof Long)
                        .<Object>map(Objects::requireNonNull)
                        .toList();
        boolean usesValues = !all.isEmpty() && identifies(values, all);
        List<Object> renamed = all.stream()
                .<Object>map(constant -> annotationsOf(constant).name().orElse(constant.name()))
                .toList();
        boolean usesNames = identifies(renamed, all);
        List<Object> written = usesValues
                ? values
                : usesNames ? renamed : all.stream().<Object>map(Enum::name).toList();
        names = written.stream().map(Object::toString).toList();
        forms = new byte[all.size()][];
        for (int i = 0; i < forms.length; i++) {
            Object form = written.get(i);
            forms[i] = CborWriter.bytesOf(
                    out -> requireNonNull(Scalars.of(form.getClass())).write(form, out));
            constants.put(form.toString(), all.get(i));
        }
        all.forEach(constant -> annotationsOf(constant).aliases().forEach(alias -> {
            if (!constants.computeIfAbsent(alias, unused -> constant).equals(constant)) {
                throw new IllegalArgumentException("The @JsonAlias(" + MessageText.quote(alias) + ") of "
                        + type.getSimpleName() + "." + constant.name()
                        + " has no effect, since another constant has that name; remove it, or rename the other.");
            }
        }));
        creator = ValueConstructor.fromValue(
                        type, written.isEmpty() ? String.class : written.get(0).getClass())
                .orElse(null);
        needsJackson = (member == null ? !usesNames : !usesValues) || schema.needsJackson(creator);
    }

    /** See {@link ClassSchema#needsJackson}. */
    boolean needsJackson() {
        return needsJackson;
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // Only an index.
    void writeValue(Object value, CborWriter out) {
        out.raw(forms[((Enum<?>) type.cast(value)).ordinal()]);
    }

    @Override
    @Nullable
    Object readValue(CborReader in) {
        int start = in.position();
        String form = ScalarCodec.text(in);
        Object constant = constants.get(form);
        if (constant != null) {
            return constant;
        }
        ValueCodec argument =
                creator == null ? null : Scalars.of(creator.executable().getParameterTypes()[0]);
        if (creator == null || argument == null) {
            throw ValueException.holds(MessageText.quote(form) + ", which is no constant of " + type.getSimpleName());
        }
        in.rewind(start);
        return creator.create(new @Nullable Object[] {argument.read(in)});
    }

    @Override
    boolean isImmutable() {
        return true;
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // Only an index.
    WireType describe(TypeGraphBuilder graph) {
        return graph.define(this, type, () -> {
            Map<String, TypeDefinition.Member> members = new HashMap<>();
            constants.forEach((alias, constant) -> members.put(
                    alias,
                    new TypeDefinition.Member(
                            TypeDefinition.Role.FORMER, null, names.get(((Enum<?>) constant).ordinal()))));
            names.forEach(name -> members.put(name, TypeDefinition.Member.current(null)));
            return TypeDefinition.of(TypeDefinition.Kind.ENUM, members);
        });
    }

    private static boolean identifies(List<Object> forms, List<Enum<?>> constants) {
        return forms.stream().map(Object::toString).distinct().count() == constants.size();
    }

    private Annotations annotationsOf(Enum<?> constant) {
        try {
            return Annotations.of(type.getDeclaredField(constant.name()));
        } catch (NoSuchFieldException obfuscated) {
            return Annotations.NONE;
        }
    }
}
