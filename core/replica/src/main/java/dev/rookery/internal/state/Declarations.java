package dev.rookery.internal.state;

import dev.rookery.Command;
import dev.rookery.PRObject;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.Instances;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.wire.Text;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The commands and stored classes that a service's constructor declares. Nothing else is ever decoded. */
public final class Declarations {
    record StoredType(TypeCodec codec, Supplier<? extends PRObject> factory) {}

    private final Map<String, Class<?>> commandClasses = new HashMap<>();
    private final Map<Class<?>, Function<Command<?>, @Nullable Object>> handlers = new HashMap<>();
    private final Map<Class<?>, StoredType> storedByClass = new HashMap<>();
    private final Map<String, Class<?>> storedClasses = new HashMap<>();
    private boolean frozen;

    Declarations() {}

    public void stores(Class<? extends PRObject> type) {
        Supplier<? extends PRObject> factory = Instances.factory(type);
        TypeCodec codec = TypeCodec.stored(type);
        claim(storedClasses, codec.name(), type);
        storedByClass.put(type, new StoredType(codec, factory));
    }

    public void handles(Class<?> type, Function<Command<?>, @Nullable Object> handler) {
        for (Class<?> command : concrete(type)) {
            accepts(command);
            if (handlers.put(command, handler) != null) {
                throw new IllegalArgumentException(command.getName() + " has two handlers; remove one.");
            }
        }
    }

    public void accepts(Class<?> type) {
        concrete(type)
                .forEach(
                        command -> claim(commandClasses, CommandType.of(command).name(), command));
    }

    public @Nullable Object dispatch(Command<?> command) {
        Function<Command<?>, @Nullable Object> handler = handlers.get(command.getClass());
        if (handler == null) {
            throw new IllegalStateException(command.getClass().getSimpleName()
                    + " has no handler; declare one with on(...), or override executeCommand.");
        }
        return handler.apply(command);
    }

    /** Ends the declarations, so that workers can read them without locks. */
    void freeze() {
        frozen = true;
    }

    @Nullable
    CommandType command(String name) {
        Class<?> type = commandClasses.get(name);
        return type == null ? null : CommandType.of(type);
    }

    StoredType stored(Class<?> type) {
        StoredType stored = storedByClass.get(type);
        if (stored == null) {
            throw new IllegalStateException("The service does not declare " + type.getName() + "; call stores("
                    + type.getSimpleName() + ".class) in its constructor.");
        }
        return stored;
    }

    @Nullable
    StoredType stored(String name) {
        return storedByClass.get(storedClasses.get(name));
    }

    private void claim(Map<String, Class<?>> names, String name, Class<?> type) {
        if (frozen) {
            throw new IllegalStateException("A service declares its commands and classes in its constructor only.");
        }
        Class<?> other = names.putIfAbsent(name, type);
        if (other != null && other != type) {
            throw new IllegalArgumentException(other.getName() + " and " + type.getName() + " both travel as "
                    + Text.quote(name) + "; give one a @WireName.");
        }
    }

    private static List<Class<?>> concrete(Class<?> type) {
        return type.isSealed() && Modifier.isAbstract(type.getModifiers())
                ? Arrays.stream(type.getPermittedSubclasses())
                        .flatMap(permitted -> concrete(permitted).stream())
                        .distinct()
                        .toList()
                : List.of(type);
    }
}
