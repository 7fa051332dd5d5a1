package dev.rookery.internal.json;

import dev.rookery.StateMachine;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.JsonMapping;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.codec.TypeGraph;
import dev.rookery.internal.codec.TypeGraphBuilder;
import dev.rookery.internal.codec.WireType;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.util.MessageText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** A service's commands, by their wire names, with one graph of all their types. Immutable. */
public final class JsonService {
    private final SortedMap<String, JsonCommand> commands = new TreeMap<>();

    /** Why a command is left out: the type that its {@code combine} returns cannot be encoded. */
    private final Map<String, String> leftOut = new HashMap<>();

    private final String name;
    private final TypeGraph types;

    public JsonService(StateMachine service) {
        name = service.getClass().getSimpleName();
        Map<CommandType, TypeCodec> results = new LinkedHashMap<>();
        for (Class<?> command : CommandExecutor.declarations(service).commands()) {
            CommandType type = CommandType.of(command);
            try {
                results.put(type, CommandType.combinedResult(command));
            } catch (IllegalArgumentException e) {
                leftOut.put(type.name(), String.valueOf(e.getMessage()));
            }
        }
        TypeGraphBuilder builder = new TypeGraphBuilder();
        List<WireType> roots = new ArrayList<>();
        results.forEach((type, result) -> {
            roots.addAll(List.of(builder.add(type.command()), builder.add(result)));
            type.exceptions().all().forEach(exception -> roots.add(exception.describe(builder)));
        });
        TypeGraphBuilder.Built built = builder.build(roots);
        types = built.graph();
        JsonMapping mapping = new JsonMapping(types);
        UnaryOperator<WireType> label = built.labels();
        results.forEach((type, result) -> {
            SortedMap<String, WireType> exceptions = new TreeMap<>();
            type.exceptions()
                    .all()
                    .forEach(exception -> exceptions.put(exception.name(), label.apply(exception.describe(builder))));
            commands.put(
                    type.name(),
                    new JsonCommand(
                            type,
                            result,
                            mapping,
                            label.apply(builder.add(type.command())),
                            label.apply(builder.add(result)),
                            exceptions));
        });
    }

    /** The simple name of the service's class. */
    public String name() {
        return name;
    }

    public TypeGraph types() {
        return types;
    }

    public Collection<JsonCommand> commands() {
        return Collections.unmodifiableCollection(commands.values());
    }

    /** An {@link IllegalArgumentException} says why there is no such command. */
    public JsonCommand command(String wireName) {
        JsonCommand command = commands.get(wireName);
        if (command != null) {
            return command;
        } else if (leftOut.containsKey(wireName)) {
            throw new IllegalArgumentException(wireName + " cannot be called with JSON. " + leftOut.get(wireName));
        }
        throw new IllegalArgumentException(name + " has no command " + MessageText.quote(wireName) + "; it has "
                + MessageText.truncate(String.join(", ", commands.keySet()), 600) + ".");
    }
}
