package dev.rookery.internal.json;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rookery.internal.codec.JsonMapping;
import dev.rookery.internal.codec.JsonScalar;
import dev.rookery.internal.codec.TypeDefinition;
import dev.rookery.internal.codec.TypeGraph;
import dev.rookery.internal.codec.WireType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Describes the {@link JsonMapping} of a graph's types in the dialect of JSON Schema that OpenAPI 3.0 has. For one thread. */
public final class JsonSchemas {
    private static final Map<String, String> TEXT_FORMATS = Map.of(
            "Instant", "date-time",
            "OffsetDateTime", "date-time",
            "LocalDate", "date");

    private final TypeGraph graph;
    private final String referencePrefix;
    private final ObjectNode definitions = JsonNodes.object();
    private final Map<WireType, String> names = new HashMap<>();

    /** Generators change the case and the punctuation of names, so two must differ in more than that. */
    private final Set<String> taken = new HashSet<>();

    /** @param referencePrefix where the document will have the {@link #definitions} */
    public JsonSchemas(TypeGraph graph, String referencePrefix) {
        this.graph = graph;
        this.referencePrefix = referencePrefix;
    }

    /** The schemas that those given out so far refer to, by name. */
    public ObjectNode definitions() {
        return definitions;
    }

    /** The schema of a field or a result, which can be null unless it is primitive. */
    public ObjectNode nullable(WireType type) {
        ObjectNode schema = of(type);
        return type.isPrimitive() ? schema : inline(schema).put("nullable", true);
    }

    /** The schema of a value that is not null. */
    public ObjectNode of(WireType type) {
        List<WireType> arguments = type.arguments();
        JsonScalar scalar = JsonScalar.of(type);
        if (graph.definitionOf(type) != null) {
            return defined(type);
        } else if (type.isOptional()) {
            return of(arguments.get(0));
        } else if (arguments.size() == 1) {
            return typed("array").set("items", nullable(arguments.get(0)));
        } else if (arguments.size() == 2 && JsonMapping.hasTextKeys(graph, arguments.get(0))) {
            return typed("object").set("additionalProperties", nullable(arguments.get(1)));
        } else if (arguments.size() == 2) {
            ObjectNode entry = JsonNodes.object();
            entry.set("key", nullable(arguments.get(0)));
            entry.set("value", nullable(arguments.get(1)));
            return typed("array").set("items", closedObject(entry, "key", "value"));
        } else if (type.isReference()) {
            ObjectNode parts = JsonNodes.object();
            List.of("key", "name", "class").forEach(part -> parts.set(part, typed("string")));
            return closedObject(parts, "key", "name", "class");
        }
        return scalar == null ? JsonNodes.object() : scalar(scalar, type.name());
    }

    /** Adds a definition under a name like the given one, and returns a reference to it. */
    public ObjectNode define(String name, ObjectNode schema) {
        String free = reserve(name);
        definitions.set(free, schema);
        return reference(free);
    }

    public static ObjectNode typed(String type) {
        return JsonNodes.object().put("type", type);
    }

    /** An object that has no other properties. */
    public static ObjectNode closedObject(ObjectNode properties, String... required) {
        ObjectNode schema = typed("object").put("additionalProperties", false).set("properties", properties);
        if (required.length > 0) {
            List.of(required).forEach(schema.putArray("required")::add);
        }
        return schema;
    }

    private ObjectNode defined(WireType type) {
        String name = names.get(type);
        if (name == null) {
            // The name comes first, since a type may hold itself.
            name = reserve(TypeGraph.withoutSuffixes(type.name()));
            names.put(type, name);
            definitions.set(name, body(graph.currentForm(type)));
        }
        return reference(name);
    }

    private ObjectNode body(WireType type) {
        TypeDefinition definition = graph.definitionOf(type);
        if (definition == null) {
            return of(type);
        }
        List<String> current = definition.members().keySet().stream()
                .filter(name -> definition.has(name, TypeDefinition.Role.CURRENT))
                .toList();
        ObjectNode properties = JsonNodes.object();
        return switch (definition.kind()) {
            case OBJECT, CLASS -> {
                current.forEach(name -> properties.set(name, nullable(typeOf(definition, name))));
                yield closedObject(properties);
            }
            case SEALED -> {
                current.forEach(name -> properties.set(name, of(typeOf(definition, name))));
                yield closedObject(properties).put("minProperties", 1).put("maxProperties", 1);
            }
            case ENUM -> {
                ObjectNode schema = typed("string");
                ArrayNode constants = schema.putArray("enum");
                current.forEach(constants::add);
                yield schema;
            }
            case VALUE -> inline(of(typeOf(definition, definition.members().firstKey())));
            case CODEC -> typed("string").put("format", "byte");
            case VERSIONS -> throw new IllegalStateException("A version has no versions of its own.");
        };
    }

    private static ObjectNode scalar(JsonScalar form, String type) {
        return switch (form) {
            case BOOLEAN -> typed("boolean");
            case INT32 -> typed("integer").put("format", "int32");
            case INT64 -> typed("string").put("format", "int64").put("pattern", "^-?[0-9]+$");
            case BIG_INTEGER -> typed("string").put("pattern", "^-?[0-9]+$");
            case DECIMAL -> typed("string").put("format", "decimal");
            case FLOAT -> typed("number").put("format", "float");
            case DOUBLE -> typed("number").put("format", "double");
            case BINARY -> typed("string").put("format", "byte");
            case DATE -> typed("string").put("format", "date-time");
            case UUID -> typed("string").put("format", "uuid");
            case TEXT -> {
                ObjectNode schema = typed("string");
                if (TEXT_FORMATS.containsKey(type)) {
                    yield schema.put("format", TEXT_FORMATS.get(type));
                }
                yield type.equals("String") ? schema : schema.put("description", "A Java " + type + ", as text.");
            }
            case VOID -> JsonNodes.object().put("description", "Always null.");
        };
    }

    /** OpenAPI 3.0 ignores all that stands beside a reference. */
    private static ObjectNode inline(ObjectNode schema) {
        if (!schema.has("$ref")) {
            return schema;
        }
        ObjectNode wrapper = JsonNodes.object();
        wrapper.putArray("allOf").add(schema);
        return wrapper;
    }

    private ObjectNode reference(String name) {
        return JsonNodes.object().put("$ref", referencePrefix + name);
    }

    private String reserve(String wanted) {
        String plain = wanted.replaceAll("[^A-Za-z0-9_]", "_");
        String name = plain;
        for (int number = 2; !taken.add(name.replace("_", "").toLowerCase(Locale.ROOT)); number++) {
            name = plain + number;
        }
        return name;
    }

    private static WireType typeOf(TypeDefinition owner, String member) {
        return requireNonNull(requireNonNull(owner.members().get(member)).type());
    }
}
