package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.codec.TypeDefinition.Kind;
import dev.rookery.internal.codec.TypeDefinition.Member;
import dev.rookery.internal.codec.TypeDefinition.Role;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes a record or a class as a map from its fields' names to their values. */
final class FieldsCodec extends ValueCodec {
    private static final Object[] NO_ARGUMENTS = {};

    /**
     * The fields of a class in the encoding.
     *
     * @param written in the order of the bytes
     * @param read by name and by alias
     * @param skipped the names that are skipped unless they are read, whatever the {@link UnknownFields}
     * @param skipsAll whether that holds for all names that are not kept
     * @param expected the properties that every version's bytes have, unless they were renamed
     */
    record Layout(
            List<Property> written,
            Map<String, Property> read,
            Set<String> skipped,
            boolean skipsAll,
            Set<Property> expected) {}

    /** An entry before the fields, which names the class. */
    record TypeEntry(String key, String name) {}

    /** What it takes to know that a value comes back. */
    private enum Proof {
        /** Decoding sets each field, so the constructor without parameters only has to succeed. */
        SETS_FIELDS,
        /** The constructor gets values that equal the fields, so it can be tried without decoding. */
        CALLS_CONSTRUCTOR,
        DECODES
    }

    private final Class<?> type;
    private final ValueConstructor creator;
    private final Layout layout;
    private final Property[] written;

    /** The written properties, if they are all read too. Bytes of this version of the class have them in this order. */
    private final Property[] readInOrder;

    /** The properties that are set after a creator with parameters has run. */
    private final List<Property> setLater;

    private final @Nullable Object[] absentArguments;
    private final byte[] start;
    private final byte @Nullable [] typeKey;
    private final boolean isEmptyMap;
    private final boolean keepsUnknown;
    private final Proof proof;

    /** Only saves work, so threads may race. */
    private boolean hasConstructed;

    /**
     * Makes the codec of a class with this layout.
     *
     * @param isCompactIfEmpty whether a class without fields is an empty map of definite length
     * @param keepsUnknown whether the values are {@link UnknownFieldHolder}s that are to keep unknown fields
     */
    FieldsCodec(
            ClassSchema schema,
            ValueConstructor creator,
            Layout layout,
            @Nullable TypeEntry entry,
            boolean isCompactIfEmpty,
            boolean keepsUnknown) {
        this.keepsUnknown = keepsUnknown;
        this.type = schema.type();
        this.creator = creator;
        this.layout = layout;
        written = layout.written().toArray(Property[]::new);
        readInOrder = layout.read().values().containsAll(layout.written()) ? written : new Property[0];
        setLater = layout.read().values().stream()
                .filter(property -> property.parameter() == Property.NO_PARAMETER)
                .distinct()
                .toList();
        absentArguments = Stream.of(creator.executable().getParameterTypes())
                .map(parameter -> parameter.isPrimitive()
                        ? requireNonNull(Scalars.of(parameter)).absent()
                        : null)
                .toArray();
        layout.read().values().stream()
                .filter(property -> property.parameter() != Property.NO_PARAMETER
                        && property.codec().absent() != null)
                .forEach(property ->
                        absentArguments[property.parameter()] = property.codec().absent());
        typeKey = entry == null ? null : CborWriter.bytesOf(out -> out.text(entry.key()));
        start = CborWriter.bytesOf(out -> {
            out.octet(Cbor.MAP + Cbor.INDEFINITE);
            if (entry != null) {
                out.text(entry.key());
                out.text(entry.name());
            }
        });
        isEmptyMap = isCompactIfEmpty && written.length == 0;
        if (absentArguments.length == 0 && creator.executable() instanceof Constructor) {
            proof = Proof.SETS_FIELDS;
        } else {
            boolean isFlat =
                    Stream.of(written).allMatch(property -> property.codec().isImmutable());
            proof = isFlat && schema.isCanonical(creator) ? Proof.CALLS_CONSTRUCTOR : Proof.DECODES;
        }
    }

    @Override
    void writeValue(Object value, CborWriter out) {
        if (value.getClass() != type) {
            throw PolymorphicCodec.unlisted(type);
        }
        byte[] unknown = keepsUnknown ? ((UnknownFieldHolder) value).unknownFields : null;
        try {
            if (out.verifies() && !isKnownToComeBack(value)) {
                out.writeVerified(this, value);
            } else if (isEmptyMap && unknown == null) {
                out.enter();
                out.head(Cbor.MAP, 0);
                out.leave();
            } else {
                out.enter();
                out.raw(start);
                for (Property property : written) {
                    property.write(value, out);
                }
                if (unknown != null) {
                    out.raw(unknown);
                }
                out.close();
            }
        } catch (IllegalAccessException e) {
            throw new LinkageError("The fields of " + type.getName() + " cannot be read.", e);
        }
    }

    @Override
    @Nullable
    Object readValue(CborReader in) {
        try {
            int count = in.open(Cbor.MAP);
            int done = 0;
            if (typeKey != null && count != 0 && in.skip(typeKey)) {
                in.skipItem();
                done++;
            }
            Object value = absentArguments.length == 0 ? readIntoNew(in, count, done) : readArguments(in, count, done);
            in.leave();
            return value;
        } catch (IllegalAccessException e) {
            throw new LinkageError("The fields of " + type.getName() + " cannot be set.", e);
        }
    }

    /** Whether nothing in a value can be changed. */
    boolean isFlatRecord() {
        return type.isRecord()
                && Stream.of(written).allMatch(property -> property.codec().isImmutable());
    }

    @Override
    WireType describe(TypeGraphBuilder graph) {
        return graph.define(this, type, () -> {
            Map<String, Member> members = new HashMap<>();
            layout.skipped().forEach(name -> members.put(name, new Member(Role.DROPPED, null, "")));
            layout.read().forEach((name, property) -> {
                WireType read = property.codec().describe(graph);
                members.put(
                        name,
                        name.equals(property.name())
                                ? Member.current(read)
                                : new Member(
                                        property.equals(layout.read().get(property.name()))
                                                ? Role.FORMER
                                                : Role.MIGRATED,
                                        read,
                                        property.name()));
            });
            for (Property property : written) {
                members.put(property.name(), Member.current(property.codec().describe(graph)));
            }
            return TypeDefinition.of(keepsUnknown ? Kind.OBJECT : Kind.CLASS, members);
        });
    }

    private Object readIntoNew(CborReader in, int count, int done) throws IllegalAccessException {
        Object value = requireNonNull(creator.create(NO_ARGUMENTS));
        int next = 0;
        while (next < readInOrder.length && done + next != count && readInOrder[next].skipName(in)) {
            readInOrder[next++].readInto(value, in);
        }
        if (in.hasMore(count, done + next)) {
            Encoder unknown = new Encoder();
            for (Map.Entry<Property, @Nullable Object> field :
                    readByName(in, count, done + next, next, unknown).entrySet()) {
                field.getKey().set(value, field.getValue());
            }
            keep(unknown, value);
        }
        return value;
    }

    private @Nullable Object readArguments(CborReader in, int count, int done) throws IllegalAccessException {
        @Nullable Object[] arguments = absentArguments.clone();
        int next = 0;
        while (next < readInOrder.length
                && done + next != count
                && readInOrder[next].parameter() != Property.NO_PARAMETER
                && readInOrder[next].skipName(in)) {
            Property property = readInOrder[next++];
            arguments[property.parameter()] = property.read(in);
        }
        if (!in.hasMore(count, done + next)) {
            return creator.create(arguments);
        }
        Encoder unknown = new Encoder();
        Map<Property, @Nullable Object> rest = readByName(in, count, done + next, next, unknown);
        rest.forEach((property, argument) -> {
            if (property.parameter() != Property.NO_PARAMETER) {
                arguments[property.parameter()] = argument;
            }
        });
        Object value = creator.create(arguments);
        for (Property property : setLater) {
            if (rest.containsKey(property)) {
                property.set(requireNonNull(value), rest.get(property));
            }
        }
        keep(unknown, value);
        return value;
    }

    private static void keep(Encoder unknown, @Nullable Object value) {
        if (unknown.size() > 0 && value instanceof UnknownFieldHolder holder) {
            holder.unknownFields = unknown.done().toArray();
        }
    }

    /** Reads the remaining entries, of which there is at least one, after the first {@code inOrder} properties. */
    private Map<Property, @Nullable Object> readByName(CborReader in, int count, int done, int inOrder, Encoder kept) {
        Map<Property, @Nullable Object> values = new LinkedHashMap<>();
        String unknown = null;
        int entries = done;
        do {
            int start = in.position();
            String name = in.text();
            Property property = layout.read().get(name);
            if (property != null) {
                values.put(property, property.read(in));
            } else if (layout.skipped().contains(name)
                    || (layout.skipsAll() && (!keepsUnknown || in.unknownFields() == UnknownFields.REFUSE))) {
                in.skipItem();
            } else {
                in.unknownFields().skip(type, name, keepsUnknown, in);
                if (keepsUnknown) {
                    kept.raw(in.since(start));
                }
                unknown = unknown == null ? name : unknown;
            }
        } while (in.hasMore(count, ++entries));
        if (unknown != null && !in.unknownFields().hasSchema()) {
            for (int i = inOrder; i < written.length; i++) {
                String expected = written[i].name();
                if (layout.expected().contains(written[i])
                        && values.keySet().stream()
                                .noneMatch(found -> found.name().equals(expected))) {
                    throw UnknownFields.refusal(type, unknown);
                }
            }
        }
        return values;
    }

    private boolean isKnownToComeBack(Object value) throws IllegalAccessException {
        if (proof == Proof.SETS_FIELDS && !hasConstructed) {
            creator.create(NO_ARGUMENTS);
            hasConstructed = true;
        }
        return proof == Proof.SETS_FIELDS || (proof == Proof.CALLS_CONSTRUCTOR && constructorKeeps(value));
    }

    private boolean constructorKeeps(Object value) throws IllegalAccessException {
        @Nullable Object[] arguments = new Object[written.length];
        for (Property property : written) {
            arguments[property.parameter()] = property.get(value);
        }
        Object copy = requireNonNull(creator.create(arguments));
        for (Property property : written) {
            if (!Objects.equals(arguments[property.parameter()], property.get(copy))) {
                return false;
            }
        }
        return true;
    }
}
