package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.rookery.internal.codec.TypeDefinition.Member;
import dev.rookery.internal.codec.TypeDefinition.Role;
import java.io.IOException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** Follows a type through one encoded value, and writes its JSON. See {@link JsonMapping}. */
final class CborToJson {
    /** A type may stand for itself without taking any bytes, which the reader's own limit would not notice. */
    private static final int MAX_STEPS = 4 * Cbor.MAX_DEPTH;

    private final TypeGraph graph;
    private final CborReader in;
    private final JsonGenerator out;
    private int steps;

    CborToJson(TypeGraph graph, CborReader in, JsonGenerator out) {
        this.graph = graph;
        this.in = in;
        this.out = out;
    }

    void value(WireType type) throws IOException {
        if (++steps > MAX_STEPS) {
            throw ValueException.tooDeep();
        }
        skipPlainTags();
        TypeDefinition definition = graph.definitionOf(type);
        JsonScalar scalar = JsonScalar.of(type);
        if (in.skip(Cbor.NULL) || in.skip(Cbor.UNDEFINED)) {
            out.writeNull();
        } else if (definition != null) {
            defined(type, definition);
        } else if (type.isOptional()) {
            value(type.arguments().get(0));
        } else if (type.arguments().size() == 1) {
            in.tag();
            array(type.arguments().get(0));
        } else if (type.arguments().size() == 2) {
            map(type.arguments().get(0), type.arguments().get(1));
        } else if (type.isReference()) {
            reference();
        } else if (scalar != null) {
            scalar(scalar, scalar.read(type, in));
        } else {
            untyped();
        }
        steps--;
    }

    private void defined(WireType type, TypeDefinition definition) throws IOException {
        switch (definition.kind()) {
            case OBJECT, CLASS -> fields(definition, false);
            case ENUM -> out.writeString(currentName(definition, ScalarCodec.text(in)));
            case SEALED -> sealedCase(definition);
            case VERSIONS ->
                value(graph.versionsOf(type).getOrDefault(VersionedCodec.readVersion(in), WireType.UNKNOWN));
            case VALUE -> value(typeOf(definition, definition.members().firstKey()));
            case CODEC ->
                out.writeString(Base64.getEncoder().encodeToString(in.bytes().toArray()));
        }
    }

    private void scalar(JsonScalar form, String text) throws IOException {
        if (form == JsonScalar.BOOLEAN) {
            out.writeBoolean(Boolean.parseBoolean(text));
        } else if (form == JsonScalar.INT32
                || ((form == JsonScalar.FLOAT || form == JsonScalar.DOUBLE) && !JsonScalar.isNotFinite(text))) {
            out.writeNumber(text);
        } else {
            out.writeString(text);
        }
    }

    private void array(WireType elements) throws IOException {
        out.writeStartArray();
        int count = in.open(Cbor.ARRAY);
        for (int done = 0; in.hasMore(count, done); done++) {
            value(elements);
        }
        in.leave();
        out.writeEndArray();
    }

    private void map(WireType keys, WireType values) throws IOException {
        in.tag();
        int count = in.open(Cbor.MAP);
        if (keys.equals(WireType.UNKNOWN) || JsonMapping.hasTextKeys(graph, keys)) {
            out.writeStartObject();
            for (int done = 0; in.hasMore(count, done); done++) {
                out.writeFieldName(key(graph.resolve(keys)));
                value(values);
            }
            out.writeEndObject();
        } else {
            out.writeStartArray();
            for (int done = 0; in.hasMore(count, done); done++) {
                out.writeStartObject();
                out.writeFieldName("key");
                value(keys);
                out.writeFieldName("value");
                value(values);
                out.writeEndObject();
            }
            out.writeEndArray();
        }
        in.leave();
    }

    private String key(WireType type) {
        skipPlainTags();
        TypeDefinition constants = graph.definitionOf(type);
        JsonScalar scalar = JsonScalar.of(type);
        if (in.skip(Cbor.NULL)) {
            return KeyCodec.ESCAPE;
        } else if (constants != null) {
            return currentName(constants, ScalarCodec.text(in));
        } else if (in.isNext(Cbor.TEXT)) {
            return in.text();
        } else if (scalar != null) {
            return scalar.read(type, in);
        } else if (in.isIntegerNext()) {
            return Long.toString(in.integer());
        }
        int start = in.position();
        in.skipItem();
        return HexFormat.of().formatHex(in.since(start).toArray());
    }

    /** @param isNamed whether the first entry names the case of a sealed type */
    private void fields(TypeDefinition definition, boolean isNamed) throws IOException {
        out.writeStartObject();
        int count = in.open(Cbor.MAP);
        for (int done = 0; in.hasMore(count, done); done++) {
            String name = in.text();
            if ((isNamed && done == 0) || definition.has(name, Role.DROPPED)) {
                in.skipItem();
            } else {
                out.writeFieldName(currentName(definition, name));
                value(typeOf(definition, name));
            }
        }
        in.leave();
        out.writeEndObject();
    }

    private void sealedCase(TypeDefinition cases) throws IOException {
        boolean isMap = cases.style().equals(PolymorphicCodec.MAP_STYLE);
        boolean isEntry = !isMap && in.isNext(Cbor.MAP);
        int start = in.position();
        int count = in.open(isMap || isEntry ? Cbor.MAP : Cbor.ARRAY);
        if (isEntry) {
            in.skipItem();
        }
        String name = in.text();
        out.writeStartObject();
        out.writeFieldName(currentName(cases, name));
        if (isEntry) {
            in.rewind(start);
            in.leave();
            // Only the first version of a class can be without a tag.
            WireType form = graph.versionsOf(typeOf(cases, name)).getOrDefault(1, WireType.UNKNOWN);
            TypeDefinition fields = graph.definitionOf(form);
            if (fields == null) {
                untyped();
            } else {
                fields(fields, true);
            }
        } else {
            value(typeOf(cases, name));
            if (count == CborReader.UNTIL_BREAK && !in.skip(Cbor.BREAK)) {
                throw in.unexpected("one name and one value");
            }
            in.leave();
        }
        out.writeEndObject();
    }

    private void reference() throws IOException {
        if (!in.skip(Cbor.ARRAY + 3)) {
            throw in.unexpected("a reference");
        }
        out.writeStartObject();
        for (String part : List.of("key", "name", "class")) {
            out.writeStringField(part, in.text());
        }
        out.writeEndObject();
    }

    /** Shows an item that no schema describes. It is not null. */
    private void untyped() throws IOException {
        if (in.isIntegerNext()) {
            long number = in.integer();
            boolean isSafe = number >= -JsonScalar.MAX_SAFE_INTEGER && number <= JsonScalar.MAX_SAFE_INTEGER;
            scalar(isSafe ? JsonScalar.INT32 : JsonScalar.INT64, Long.toString(number));
        } else if (in.isNext(Cbor.TAG)) {
            if (NumberCodecs.isNext(in)) {
                value(WireType.of("BigDecimal"));
            } else {
                in.tag();
                value(WireType.UNKNOWN);
            }
        } else if (in.isNext(Cbor.ARRAY)) {
            array(WireType.UNKNOWN);
        } else if (in.isNext(Cbor.MAP)) {
            map(WireType.UNKNOWN, WireType.UNKNOWN);
        } else if (in.isNext(Cbor.TEXT) || in.isNext(Cbor.BYTES)) {
            value(WireType.of(in.isNext(Cbor.TEXT) ? "String" : "byte[]"));
        } else {
            value(WireType.of(NumberCodecs.isNext(in) ? "Double" : "Boolean"));
        }
    }

    private void skipPlainTags() {
        while (in.skipTag(Cbor.PLAIN_FIELDS_TAG)) {
            // A class that is encoded as another may have one tag for each.
        }
    }

    /** A member that a migration converts keeps its stored name, since its value has the earlier type. */
    private static String currentName(TypeDefinition owner, String name) {
        return owner.has(name, Role.FORMER) ? requireNonNull(owner.targetOf(name)) : name;
    }

    private static WireType typeOf(TypeDefinition owner, String name) {
        Member member = owner.members().get(name);
        return member == null || member.type() == null ? WireType.UNKNOWN : member.type();
    }
}
