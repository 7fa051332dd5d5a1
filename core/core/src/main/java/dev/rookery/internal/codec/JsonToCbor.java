package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.rookery.internal.codec.TypeDefinition.Role;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;

/**
 * Follows a type through one JSON document, and writes bytes that the type's codec reads. It builds no tree. See {@link
 * JsonMapping}.
 */
final class JsonToCbor {
    /** A type may stand for itself without taking any input, which the parser's own limit would not notice. */
    private static final int MAX_STEPS = 4 * JsonMapping.MAX_INPUT_DEPTH;

    /** The size of the encoding is only estimated, so a value is refused at this multiple of the limit. */
    private static final int SIZE_MARGIN = 2;

    private final TypeGraph graph;
    private final JsonParser in;
    private final CborWriter out;
    private final int maxBytes;
    private int steps;

    /**
     * What the codec's own encoding of the value has beyond the output, roughly. It has the fields that the JSON leaves
     * out, and shorter forms of some text.
     */
    private long extraBytes;

    /** @param maxBytes the limit on the value's encoding, which the caller checks exactly */
    JsonToCbor(TypeGraph graph, JsonParser in, CborWriter out, int maxBytes) {
        this.maxBytes = maxBytes;
        this.graph = graph;
        this.in = in;
        this.out = out;
    }

    void document(WireType type) throws IOException {
        if (in.nextToken() == null) {
            throw ValueException.ofWhole("is empty");
        }
        value(type);
        if (in.nextToken() != null) {
            throw ValueException.ofWhole("has text after its end");
        }
    }

    /** Reads the value that starts at the current token, up to its last token. */
    private void value(WireType type) throws IOException {
        if (++steps > MAX_STEPS) {
            throw ValueException.tooDeep();
        }
        TypeDefinition definition = graph.definitionOf(type);
        if (in.hasToken(JsonToken.VALUE_NULL) && !type.isPrimitive()) {
            out.octet(Cbor.NULL);
        } else if (definition != null) {
            defined(type, definition);
        } else if (type.isOptional()) {
            value(type.arguments().get(0));
        } else if (type.arguments().size() == 1) {
            array(type.arguments().get(0));
        } else if (type.arguments().size() == 2) {
            map(type.arguments().get(0), type.arguments().get(1));
        } else {
            JsonScalar form = requireNonNull(JsonScalar.of(type));
            int start = out.size();
            scalar(form);
            discountText(type, form, start);
        }
        steps--;
        // Decoding takes many times the bytes, so a value that is far too large must not get there.
        if (out.size() + extraBytes > (long) SIZE_MARGIN * maxBytes) {
            throw ValueException.ofWhole("would take far over the limit of " + maxBytes
                    + " bytes; split it, or raise the cluster's limit on the size of commands");
        }
    }

    /** The text of a UUID, a time or the like counts as one byte, since its encoding may be several times shorter. */
    private void discountText(WireType type, JsonScalar form, int start) {
        if ((form == JsonScalar.TEXT || form == JsonScalar.UUID) && !type.name().equals("String")) {
            extraBytes -= out.size() - start - 1;
        }
    }

    private void defined(WireType type, TypeDefinition definition) throws IOException {
        switch (definition.kind()) {
            case OBJECT, CLASS -> fields(definition);
            case ENUM -> scalar(JsonScalar.TEXT);
            case SEALED -> sealedCase(definition);
            case VERSIONS -> {
                SortedMap<Integer, WireType> versions = graph.versionsOf(type);
                out.head(Cbor.TAG, Cbor.VERSION_TAGS + versions.lastKey());
                value(graph.currentForm(type));
            }
            case VALUE -> value(typeOf(definition, definition.members().firstKey()));
            case CODEC -> scalar(JsonScalar.BINARY);
        }
    }

    private void scalar(JsonScalar form) throws IOException {
        JsonToken token = in.currentToken();
        boolean isString = token == JsonToken.VALUE_STRING;
        boolean fits = switch (form) {
            case BOOLEAN -> token.isBoolean();
            case INT32 -> token == JsonToken.VALUE_NUMBER_INT;
            case INT64, BIG_INTEGER -> isString || isSafeInteger();
            case DECIMAL -> isString || token.isNumeric();
            case FLOAT, DOUBLE -> isString ? JsonScalar.isNotFinite(in.getText()) : token.isNumeric();
            case BINARY, DATE, UUID, TEXT, VOID -> isString;
        };
        require(fits && form.tryWrite(in.getText(), out), form.expected);
    }

    /** A larger number may have been rounded by its sender. */
    private boolean isSafeInteger() throws IOException {
        return in.hasToken(JsonToken.VALUE_NUMBER_INT)
                && in.getNumberType() != JsonParser.NumberType.BIG_INTEGER
                && in.getLongValue() >= -JsonScalar.MAX_SAFE_INTEGER
                && in.getLongValue() <= JsonScalar.MAX_SAFE_INTEGER;
    }

    private void array(WireType elements) throws IOException {
        require(in.isExpectedStartArrayToken(), "an array");
        out.open(Cbor.ARRAY);
        while (in.nextToken() != JsonToken.END_ARRAY) {
            value(elements);
        }
        out.close();
    }

    private void map(WireType keys, WireType values) throws IOException {
        out.open(Cbor.MAP);
        if (JsonMapping.hasTextKeys(graph, keys)) {
            require(in.isExpectedStartObjectToken(), "an object");
            JsonScalar form = graph.definitionOf(graph.resolve(keys)) == null
                    ? requireNonNull(JsonScalar.of(graph.resolve(keys)))
                    : JsonScalar.TEXT;
            for (String key = in.nextFieldName(); key != null; key = in.nextFieldName()) {
                if (key.equals(KeyCodec.ESCAPE)) {
                    out.octet(Cbor.NULL);
                } else {
                    require(form.tryWrite(key, out), "under a key that is " + form.expected);
                }
                in.nextToken();
                value(values);
            }
        } else {
            require(in.isExpectedStartArrayToken(), "an array of objects with \"key\" and \"value\"");
            while (in.nextToken() != JsonToken.END_ARRAY) {
                entry(keys, values);
            }
        }
        out.close();
    }

    private void entry(WireType keys, WireType values) throws IOException {
        String expected = "an object with \"key\" and \"value\"";
        require(in.isExpectedStartObjectToken(), expected);
        byte[] key = null;
        byte[] value = null;
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
            require(name.equals("key") || name.equals("value"), "\"key\" or \"value\"");
            int start = out.size();
            in.nextToken();
            if (name.equals("key")) {
                value(keys);
                key = out.cut(start);
            } else {
                value(values);
                value = out.cut(start);
            }
        }
        require(key != null && value != null, expected);
        out.raw(requireNonNull(key));
        out.raw(requireNonNull(value));
    }

    /** A field that is left out stays unset, as for a client of an earlier release. An unknown one may be a misspelling. */
    private void fields(TypeDefinition definition) throws IOException {
        require(in.isExpectedStartObjectToken(), "an object");
        out.open(Cbor.MAP);
        Set<String> given = new HashSet<>();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
            in.nextToken();
            String target = definition.targetOf(name);
            if (definition.has(name, Role.DROPPED)) {
                in.skipChildren();
            } else if (target == null) {
                throw misfit("is no field; the fields are " + currentMembers(definition));
            } else if (!given.add(target)) {
                throw misfit("is given under two names");
            } else {
                out.text(name);
                value(typeOf(definition, name));
            }
        }
        for (String name : definition.members().keySet()) {
            if (definition.has(name, Role.CURRENT) && !given.contains(name)) {
                // The name has a head, and the initial value takes a byte at least.
                extraBytes += name.length() + 2;
            }
        }
        out.close();
    }

    private void sealedCase(TypeDefinition cases) throws IOException {
        String name = in.isExpectedStartObjectToken() ? in.nextFieldName() : null;
        if (name != null && cases.targetOf(name) != null) {
            // A type that writes the name as its first entry also reads this array.
            out.open(cases.style().equals(PolymorphicCodec.MAP_STYLE) ? Cbor.MAP : Cbor.ARRAY);
            out.text(name);
            in.nextToken();
            value(typeOf(cases, name));
            out.close();
            if (in.nextToken() == JsonToken.END_OBJECT) {
                return;
            }
        }
        throw misfit("does not fit; use an object with exactly one of " + currentMembers(cases));
    }

    private void require(boolean fits, String expected) {
        if (!fits) {
            throw misfit("must be " + expected);
        }
    }

    private ValueException misfit(String problem) {
        String path = in.getParsingContext().pathAsPointer().toString();
        return ValueException.of(path.isEmpty() ? "it" : MessageText.quote(path), problem);
    }

    private static List<String> currentMembers(TypeDefinition owner) {
        return owner.members().keySet().stream()
                .filter(name -> owner.has(name, Role.CURRENT))
                .toList();
    }

    private static WireType typeOf(TypeDefinition owner, String name) {
        return requireNonNull(requireNonNull(owner.members().get(name)).type());
    }
}
