package dev.rookery.internal.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.JsonMapping;
import dev.rookery.internal.codec.WireType;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.protocol.Envelope;
import dev.rookery.internal.schema.Declaration;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.schema.TableSchema;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.table.NameFormat;
import dev.rookery.internal.table.RowNames;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Shows objects, rows, timers and the schema as JSON, from the schema that is stored with them. It runs no service's code. */
public final class StoredJson {
    private static final Set<String> NARROW_INTEGERS = Set.of("Byte", "Short", "Integer");

    private final ServiceSchema schema;
    private final JsonMapping mapping;

    public StoredJson(ServiceSchema schema) {
        this.schema = schema;
        this.mapping = new JsonMapping(schema.types());
    }

    /** An object or a row. */
    public ObjectNode object(String key, String name, ByteSlice encoded) {
        ObjectNode json = JsonNodes.object().put("key", key);
        String table = RowNames.tableOf(name);
        List<Object> components = RowNames.valuesOf(name);
        if (table == null || components == null) {
            json.put("name", name);
        } else {
            json.put("table", table).set("name", rowName(schema.tables().get(table), components));
        }
        Decoder in = new Decoder(encoded);
        String className = in.text();
        return json.put("class", className).putRawValue("value", value(schema.storedType(className), in.rest()));
    }

    public ObjectNode timer(String key, String name, Timer timer) {
        Envelope command = timer.command();
        return JsonNodes.object()
                .put("key", key)
                .put("name", name.substring(Timer.PREFIX.length()))
                .put("due", Instant.ofEpochMilli(timer.dueMillis).toString())
                .put("command", command.type())
                .putRawValue("value", value(schema.commandType(command.type()), command.payload()));
    }

    public ObjectNode schema() {
        JsonSchemas types = new JsonSchemas(schema.types(), "#/types/");
        ObjectNode json = JsonNodes.object();
        ArrayNode declarations = json.putArray("declarations");
        for (Declaration declared : schema.declarations()) {
            ObjectNode entry = declarations
                    .addObject()
                    .put("kind", EnumNames.of(declared.kind()))
                    .put("name", declared.name());
            entry.set("type", types.of(declared.types().get(0)));
            if (declared.types().size() > 1) {
                entry.set("result", types.nullable(declared.types().get(1)));
            }
        }
        ArrayNode tables = json.putArray("tables");
        for (TableSchema table : schema.tables().values()) {
            ObjectNode entry = tables.addObject().put("name", table.name());
            table.rows().forEach(entry.putArray("rows")::add);
            ArrayNode components = entry.putArray("components");
            table.components()
                    .forEach(part -> components
                            .addObject()
                            .put("path", part.path())
                            .put("type", part.type())
                            .put("descending", part.isDescending()));
        }
        json.set("types", types.definitions());
        return json.put("text", schema.toString());
    }

    /** The first release stored no schema, and its bytes may have a form that only a class's annotations explain. */
    private RawValue value(@Nullable WireType type, ByteSlice encoded) {
        try {
            return new RawValue(mapping.toJson(type == null ? WireType.UNKNOWN : type, encoded));
        } catch (CodecException otherForm) {
            return new RawValue(mapping.toJson(WireType.UNKNOWN, encoded));
        }
    }

    /** A name that is a record becomes an object, with the path of each component as its property. */
    private static JsonNode rowName(@Nullable TableSchema table, List<Object> values) {
        ObjectNode name = JsonNodes.object();
        for (int index = 0; index < values.size(); index++) {
            NameFormat.Component part = table == null || table.components().size() != values.size()
                    ? new NameFormat.Component(Integer.toString(index), "", false)
                    : table.components().get(index);
            JsonNode value = component(part.type(), values.get(index));
            if (part.path().isEmpty()) {
                return value;
            }
            name.set(part.path(), value);
        }
        return name;
    }

    private static JsonNode component(String type, Object value) {
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        if (value instanceof Boolean flag) {
            return nodes.booleanNode(flag);
        } else if (value instanceof Long number && NARROW_INTEGERS.contains(type)) {
            return nodes.numberNode(number);
        } else if (value instanceof Double number) {
            return type.equals("Float") ? nodes.numberNode(number.floatValue()) : nodes.numberNode(number);
        }
        return nodes.textNode(value.toString());
    }
}
