package dev.rookery.internal.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rookery.Command;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.util.MessageText;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** One JSON request of {@code kv pipe}. An {@link IllegalArgumentException} says what is wrong with it. */
final class KvRequest {
    private static final List<String> OPS = List.of("get", "put", "delete", "append", "cas", "mget", "mput", "swap");

    private final JsonNode fields;
    private final Set<String> used = new HashSet<>(Set.of("id"));

    private KvRequest(JsonNode fields) {
        this.fields = fields;
    }

    static Command<?> toCommand(JsonNode fields) {
        if (!fields.isObject()) {
            throw new IllegalArgumentException(
                    "A request must be a JSON object, such as {\"id\":1,\"op\":\"get\",\"key\":\"k\"}.");
        }
        KvRequest request = new KvRequest(fields);
        Command<?> command = request.command();
        // Reject unused fields, which may have been meant as conditions. Null is allowed, because many encoders write
        // it for an absent field.
        for (Map.Entry<String, JsonNode> field : fields.properties()) {
            if (!request.used.contains(field.getKey()) && !field.getValue().isNull()) {
                throw new IllegalArgumentException(
                        "This operation takes no " + MessageText.quote(field.getKey()) + "; remove it.");
            }
        }
        return command;
    }

    private Command<?> command() {
        return switch (EnumNames.choose("operation", text("op"), OPS)) {
            case "get" -> new KeyValueStore.Get(text("key"));
            case "put" -> new KeyValueStore.Put(text("key"), text("value"));
            case "delete" -> new KeyValueStore.Delete(text("key"));
            case "append" -> new KeyValueStore.Append(text("key"), text("value"));
            case "cas" ->
                new KeyValueStore.CompareAndSet(
                        text("key"), field("expect").isNull() ? null : text("expect"), text("value"));
            case "mget" -> new KeyValueStore.MultiGet(keys());
            case "mput" -> new KeyValueStore.MultiPut(entries());
            case "swap" -> swap(keys());
            default -> throw new AssertionError("Every operation has a case.");
        };
    }

    private static Command<?> swap(List<String> keys) {
        require(keys.size() == 2, "A swap takes exactly two keys.");
        return new KeyValueStore.Swap(keys.get(0), keys.get(1));
    }

    private List<String> keys() {
        JsonNode keys = field("keys");
        require(
                keys.isArray() && keys.valueStream().allMatch(JsonNode::isTextual),
                "\"keys\" must be a list of strings.");
        return keys.valueStream().map(JsonNode::textValue).toList();
    }

    private SortedMap<String, String> entries() {
        JsonNode entries = field("entries");
        require(
                entries.isObject() && entries.valueStream().allMatch(JsonNode::isTextual),
                "\"entries\" must be an object whose values are strings.");
        SortedMap<String, String> sorted = new TreeMap<>();
        entries.forEachEntry((key, value) -> sorted.put(key, value.textValue()));
        return sorted;
    }

    private String text(String name) {
        JsonNode value = field(name);
        if (!value.isTextual()) {
            throw new IllegalArgumentException("\"" + name + "\" must be a string.");
        }
        return value.textValue();
    }

    private JsonNode field(String name) {
        used.add(name);
        JsonNode value = fields.get(name);
        if (value == null) {
            throw new IllegalArgumentException("The request lacks \"" + name + "\".");
        }
        return value;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
