package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.io.StringWriter;
import org.jspecify.annotations.Nullable;

/**
 * The one mapping between JSON and the encodings of a graph's types. It follows the schema and not the classes, so JSON has
 * the names and fields that the encoding has, and stored values can be shown without their code. Thread-safe. It fails only with
 * a {@link CodecException}.
 */
public final class JsonMapping {
    static final int MAX_INPUT_DEPTH = 100;

    /** The caller limits the length of the whole input, and so of its strings and names. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_INPUT_DEPTH)
                    .maxNumberLength(Cbor.MAX_NUMBER_LENGTH)
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            // Names may be users' keys, which do not belong in a shared table.
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            // With escapes, any string can be written, even half a surrogate pair.
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .build();

    private final TypeGraph graph;

    public JsonMapping(TypeGraph graph) {
        this.graph = graph;
    }

    /** Whether a map with such keys is a JSON object. Any other is an array of objects with a key and a value. */
    public static boolean hasTextKeys(TypeGraph graph, WireType keys) {
        WireType type = graph.resolve(keys);
        return graph.definitionOf(type) == null
                ? JsonScalar.of(type) != null
                : graph.is(type, TypeDefinition.Kind.ENUM);
    }

    /** The JSON of an encoded value, on one line. With {@link WireType#UNKNOWN} it shows the items as they are. */
    public String toJson(WireType type, ByteSlice encoded) {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            CborReader in = new CborReader(encoded, null, UnknownFields.KEEP, false);
            new CborToJson(graph, in, out).value(type);
            in.expectEnd();
        } catch (ValueException e) {
            throw new CodecException("A value cannot be shown as JSON: " + e.reason(), e);
        } catch (IOException e) {
            throw new CodecException("A value cannot be shown as JSON: " + e.getMessage(), e);
        }
        return text.toString();
    }

    /**
     * The value that the JSON stands for. The type is the one that the codec has in this graph.
     *
     * @param maxBytes a value whose encoding would be far longer is refused before it is built
     */
    public Object fromJson(TypeCodec codec, WireType type, String json, int maxBytes) {
        CborWriter out = new CborWriter(new byte[256], null, false);
        String problem;
        try (JsonParser in = JSON.createParser(json)) {
            new JsonToCbor(graph, in, out, maxBytes).document(type);
            @Nullable Object value = codec.decodeConverted(out.written());
            if (value != null) {
                return value;
            }
            problem = "it is null.";
        } catch (ValueException e) {
            problem = e.reason();
        } catch (StreamConstraintsException e) {
            problem = "it is nested over " + MAX_INPUT_DEPTH + " deep, or has a number of over "
                    + Cbor.MAX_NUMBER_LENGTH + " digits.";
        } catch (JsonProcessingException e) {
            problem = "it is malformed ("
                    + MessageText.line(MessageText.truncate(requireNonNull(e.getOriginalMessage()), 200)) + ").";
        } catch (IOException e) {
            throw new CodecException("A string cannot be read: " + e.getMessage(), e);
        }
        throw new CodecException("The JSON of " + codec.name() + " is refused: " + problem, null);
    }
}
