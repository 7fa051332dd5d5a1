package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.util.MessageText;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides, for one decoding, whether to skip or to refuse the fields that the code does not know. Fields that a class
 * names with {@code @JsonAlias} or {@code @JsonIgnoreProperties} count as known.
 *
 * <p>An unknown field counts as added by a later version only if all fields that this version's class has are present
 * too. Otherwise it may be a known field that was renamed, and the known field would silently read as zero.
 */
final class UnknownFields {
    enum Policy {
        /** For stored objects, which would lose the field. */
        REFUSE,
        /**
         * For commands. A later version reads a missing field as null, zero or false, so skipping such a value loses
         * nothing.
         */
        SKIP_ADDED_IF_UNSET,
        /**
         * For objects from a running replica. This version would not have had the field, had it run the same commands.
         */
        SKIP_ADDED,
        /** For results and events, which are not part of the service's objects. */
        SKIP
    }

    /** Finds the instance among the attributes of the decoding. */
    static final DeserializationProblemHandler HANDLER = new DeserializationProblemHandler() {
        @Override
        public boolean handleUnknownProperty(
                DeserializationContext context, JsonParser in, JsonDeserializer<?> decoder, Object owner, String name)
                throws IOException {
            Class<?> type = owner instanceof Class<?> known ? known : owner.getClass();
            ((UnknownFields) context.getAttribute(UnknownFields.class)).onUnknownField(new Field(type, name), in);
            return true;
        }
    };

    private static final ClassValue<List<String>> ALWAYS_WRITTEN = new ClassValue<>() {
        @Override
        protected List<String> computeValue(Class<?> type) {
            return type.isAnnotationPresent(JsonInclude.class)
                    ? List.of()
                    : Cbor.MAPPER
                            .getSerializationConfig()
                            .introspect(Cbor.MAPPER.constructType(type))
                            .findProperties()
                            .stream()
                            .filter(field -> field.couldSerialize()
                                    && field.findInclusion().getValueInclusion() == JsonInclude.Include.USE_DEFAULTS)
                            .map(BeanPropertyDefinition::getName)
                            .toList();
        }
    };

    /** Checking a skipped field takes a search of the whole value. */
    private static final int MAX_SKIPPED = 64;

    private record Field(Class<?> owner, String name) {
        IOException refusal() {
            String quoted = MessageText.quote(name);
            return new IOException("it has a field " + quoted + " that the class " + owner.getSimpleName()
                    + " lacks; if that was renamed, mark the new field @JsonAlias(" + quoted
                    + "), and if it was dropped, mark the class @JsonIgnoreProperties(" + quoted + ").");
        }
    }

    private final Policy policy;
    private final Set<Field> skipped = new HashSet<>();

    UnknownFields(Policy policy) {
        this.policy = policy;
    }

    /** Call after decoding these bytes. Fails unless every skipped field counts as added by a later version. */
    void check(ByteSlice encoded) throws IOException {
        if (skipped.isEmpty()) {
            return;
        }
        JsonNode value = Cbor.MAPPER.readTree(encoded.array(), encoded.offset(), encoded.length());
        for (Field field : skipped) {
            List<String> known = ALWAYS_WRITTEN.get(field.owner());
            if (!hasMapWith(value, field.name(), known)) {
                throw field.refusal();
            }
        }
    }

    private void onUnknownField(Field field, JsonParser in) throws IOException {
        if (policy == Policy.REFUSE
                || (policy == Policy.SKIP_ADDED_IF_UNSET && !isUnset(in))
                || (policy != Policy.SKIP && skipped.add(field) && skipped.size() > MAX_SKIPPED)) {
            throw field.refusal();
        }
        in.skipChildren();
    }

    private static boolean isUnset(JsonParser in) throws IOException {
        return switch (in.currentToken()) {
            case VALUE_NULL, VALUE_FALSE -> true;
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> in.getDoubleValue() == 0;
            default -> false;
        };
    }

    private static boolean hasMapWith(JsonNode value, String name, List<String> others) {
        if (value.has(name) && others.stream().allMatch(value::has)) {
            return true;
        }
        for (JsonNode part : value) {
            if (hasMapWith(part, name, others)) {
                return true;
            }
        }
        return false;
    }
}
