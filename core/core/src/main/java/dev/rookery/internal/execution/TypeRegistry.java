package dev.rookery.internal.execution;

import static java.util.Objects.requireNonNull;

import dev.rookery.Command;
import dev.rookery.Keys;
import dev.rookery.ListKeys;
import dev.rookery.PRObject;
import dev.rookery.RowMigration;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.Instantiator;
import dev.rookery.internal.codec.ReferenceResolver;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.codec.TypeGraphBuilder;
import dev.rookery.internal.protocol.SystemCommand;
import dev.rookery.internal.schema.Declaration;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.store.Timer;
import dev.rookery.internal.table.NameFormat;
import dev.rookery.internal.util.MessageText;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The commands and stored classes that a service's constructor declares. Nothing else is ever decoded. */
public final class TypeRegistry {
    record StoredType(
            Class<?> type,
            TypeCodec codec,
            Supplier<? extends PRObject> factory,
            boolean hasDiffs,
            boolean hasOwnUndo) {
        /** The reverse of {@link TypeCodec#encodeNamed(Object, ReferenceResolver)}. */
        Object decode(ByteSlice named, @Nullable ReferenceResolver references, EncodingOrigin source) {
            Decoder in = new Decoder(named);
            in.skipText();
            return codec.decodeObject(in.rest(), references, source.unknownFields);
        }
    }

    private static final int MAX_SCHEMAS_OF_CLASS = 16;
    private static final int RECENT_TYPES = 64;

    /** By service class and by what its constructor has declared, since a simulation makes thousands of instances. */
    private static final ClassValue<Map<List<Object>, ServiceSchema>> SCHEMAS = new ClassValue<>() {
        @Override
        protected Map<List<Object>, ServiceSchema> computeValue(Class<?> service) {
            return new ConcurrentHashMap<>();
        }
    };

    private final Map<String, Class<?>> commandClasses = new HashMap<>();
    private final Map<String, CommandType> commandTypes = new HashMap<>();
    private final Map<Class<?>, Function<Command<?>, @Nullable Object>> handlers = new HashMap<>();
    private final Map<Class<?>, StoredType> storedByClass = new LinkedHashMap<>();
    private final Map<String, Class<?>> storedClasses = new HashMap<>();
    private final Map<Class<?>, BiFunction<Command<?>, Object, @Nullable Object>> steps = new HashMap<>();
    private final Map<String, Class<?>> eventClasses = new HashMap<>();
    private final TableRegistry tables = new TableRegistry();
    private final RowMigrations migrations = new RowMigrations();
    private Set<Class<?>> linked = Set.of();

    /** Spares most look-ups of a class the decoding of its name. It only saves work, so threads may race. */
    private final @Nullable StoredType[] recentTypes = new StoredType[RECENT_TYPES];

    private boolean hasOwnUndo;
    private boolean frozen;

    TypeRegistry() {
        stores(Timer.class);
        stores(ChunkedObject.class);
        steps(
                ListKeys.class,
                (command, keys) -> ((Keys) keys).from(((ListKeys) command).from(), ((ListKeys) command).limit()));
        steps(ListKeys.WithPrefix.class, (command, keys) -> keysWithPrefix((ListKeys.WithPrefix) command, (Keys) keys));
    }

    public void stores(Class<? extends PRObject> type) {
        storesObjects(type);
        tables.allowOutside(type);
    }

    /** Declares a table. */
    public void stores(NameFormat<?> format, Class<?> rowType) {
        for (Class<?> type : TableRegistry.rowClasses(format, rowType)) {
            if (type.isRecord()) {
                storesRecords(type);
            } else {
                storesObjects(type.asSubclass(PRObject.class));
            }
        }
        tables.declare(format, rowType);
    }

    public <O extends PRObject, N, R> void migrates(
            Class<O> oldType, NameFormat<N> format, RowMigration<O, N, R> migration) {
        migrations.declare(oldType, format, migration);
    }

    public void handles(Class<?> type, Function<Command<?>, @Nullable Object> handler) {
        accepts(type);
        Instantiator.concrete(type).forEach(command -> registerHandler(handlers, command, handler));
    }

    public void accepts(Class<?> type) {
        for (Class<?> command : Instantiator.concrete(type)) {
            if (declare(command).executionKind() != CommandType.ExecutionKind.ATOMIC) {
                throw new IllegalArgumentException(command.getName()
                        + " is Independent or an Audit; declare it with onEachKey or onEachPartition.");
            }
        }
    }

    /** The step takes a key, or for an audit its {@link Keys}. */
    public void steps(Class<?> type, BiFunction<Command<?>, Object, @Nullable Object> step) {
        for (Class<?> command : Instantiator.concrete(type)) {
            declare(command);
            registerHandler(steps, command, step);
        }
    }

    public void emits(Class<?> type) {
        Instantiator.concrete(type)
                .forEach(event ->
                        registerWireName(eventClasses, TypeCodec.event(event).name(), event));
    }

    public @Nullable Object dispatch(Command<?> command) {
        Function<Command<?>, @Nullable Object> handler = handlers.get(command.getClass());
        if (handler == null) {
            throw new IllegalStateException(command.getClass().getSimpleName()
                    + " has no handler; declare one with on(...), or override executeCommand.");
        }
        return handler.apply(command);
    }

    @Nullable
    Object step(Command<?> command, Object subject) {
        return requireNonNull(steps.get(command.getClass())).apply(command, subject);
    }

    TypeCodec event(Class<?> type) {
        TypeCodec codec = TypeCodec.event(type);
        if (eventClasses.get(codec.name()) != type) {
            throw new IllegalStateException("The service does not declare " + type.getName() + "; call emits("
                    + type.getSimpleName() + ".class) in its constructor.");
        }
        return codec;
    }

    /** Ends the declarations, so that workers can read them without locks. */
    void freeze(Class<?> service) {
        frozen = true;
        migrations.requireNotStored(name -> {
            Class<?> type = storedClasses.get(name);
            return type != null && !tables.isOnlyForRows(type);
        });
        hasOwnUndo = storedByClass.values().stream().anyMatch(StoredType::hasOwnUndo);
        List<TypeCodec> messages = new ArrayList<>();
        commandClasses.values().stream()
                .map(CommandType::of)
                .forEach(type -> messages.addAll(List.of(type.command(), type.result())));
        commandTypes.values().forEach(type -> messages.addAll(type.exceptions().fieldCodecs()));
        eventClasses.values().forEach(event -> messages.add(TypeCodec.event(event)));
        linked = LinkedClasses.of(
                service,
                storedByClass.values().stream()
                        .filter(stored -> !stored.type().isRecord())
                        .toList(),
                messages);
    }

    /** Describes what the service has declared, without the library's own classes. */
    ServiceSchema schema(Class<?> service) {
        List<Object> declared = List.of(
                storedByClass.keySet().stream().collect(Collectors.toMap(type -> type, tables::isOnlyForRows)),
                Set.copyOf(commandClasses.values()),
                Set.copyOf(eventClasses.values()),
                tables.describe(),
                migrations.oldTypes());
        Map<List<Object>, ServiceSchema> known = SCHEMAS.get(service);
        if (known.size() > MAX_SCHEMAS_OF_CLASS) {
            known.clear();
        }
        return known.computeIfAbsent(declared, unused -> describe());
    }

    private ServiceSchema describe() {
        TypeGraphBuilder types = new TypeGraphBuilder();
        List<Declaration> declared = new ArrayList<>(migrations.describe(types));
        for (StoredType stored : storedByClass.values()) {
            if (stored.type() != Timer.class && stored.type() != ChunkedObject.class) {
                Declaration.Kind kind =
                        tables.isOnlyForRows(stored.type()) ? Declaration.Kind.ROW : Declaration.Kind.STORED;
                declared.add(new Declaration(kind, stored.codec().name(), List.of(types.add(stored.codec()))));
            }
        }
        commandClasses.forEach((name, command) -> {
            CommandType type = CommandType.of(command);
            if (!name.startsWith(SystemCommand.PREFIX)) {
                declared.add(new Declaration(
                        Declaration.Kind.of(type.executionKind()),
                        name,
                        List.of(types.add(type.command()), types.add(type.result()))));
            }
        });
        eventClasses.forEach((name, event) -> declared.add(
                new Declaration(Declaration.Kind.EVENT, name, List.of(types.add(TypeCodec.event(event))))));
        return ServiceSchema.of(types, declared, tables.describe());
    }

    /** The classes of the service's own commands. */
    public List<Class<?>> commands() {
        return commandClasses.keySet().stream()
                .filter(name -> !name.startsWith(SystemCommand.PREFIX))
                .sorted()
                .<Class<?>>map(name -> requireNonNull(commandClasses.get(name)))
                .toList();
    }

    /** The declared classes and handlers. */
    List<Object> declaredCode() {
        List<Object> code = new ArrayList<>(storedByClass.keySet());
        code.addAll(commandClasses.values());
        code.addAll(eventClasses.values());
        for (Map<Class<?>, ?> functions : List.of(handlers, steps)) {
            functions.keySet().stream()
                    .sorted(Comparator.comparing(Class::getName))
                    .forEach(command -> code.add(functions.get(command)));
        }
        return code;
    }

    /** Whether any stored class has its own {@code prepareUndo}. */
    boolean hasOwnUndo() {
        return hasOwnUndo;
    }

    boolean isLinked(StoredType type) {
        return !linked.isEmpty() && linked.contains(type.type());
    }

    /** The class of an encoded object. */
    StoredType typeOf(ByteSlice encoded) {
        int slot = TypeCodec.nameHashOf(encoded) & (RECENT_TYPES - 1);
        StoredType type = recentTypes[slot];
        if (type == null || !type.codec().isNamedIn(encoded)) {
            type = known(new Decoder(encoded).text());
            recentTypes[slot] = type;
        }
        return type;
    }

    /** The command with this wire name. A leader has accepted the name, so a missing command is a {@link ReplicaFatalError}. */
    CommandType knownCommand(String name) {
        CommandType type = command(name);
        if (type == null) {
            throw CommandExecutor.missingTypeError("command", name);
        }
        return type;
    }

    /** See {@link LinkedClasses}. */
    Set<Class<?>> linked() {
        return linked;
    }

    /** A new object of the stored class with this wire name. A reference may outlive its target, and that class. */
    PRObject create(String name) {
        if (!storedClasses.containsKey(name)) {
            throw new IllegalStateException("A reference leads to the class " + MessageText.quote(name)
                    + ", which the service no longer declares.");
        }
        return known(name).factory().get();
    }

    @Nullable
    CommandType command(String name) {
        return commandTypes.get(name);
    }

    StoredType stored(Class<?> type) {
        StoredType stored = storedByClass.get(type);
        if (stored == null) {
            throw undeclared(type);
        }
        return stored;
    }

    RowMigrations migrations() {
        return migrations;
    }

    TableRegistry tables() {
        return tables;
    }

    static IllegalStateException undeclared(Class<?> type) {
        return new IllegalStateException(
                Modifier.isAbstract(type.getModifiers())
                        ? type.getSimpleName()
                                + " is abstract, so write(...) cannot create one; put an object of a concrete class."
                        : "The service does not declare " + type.getName() + "; call stores(" + type.getSimpleName()
                                + ".class) in its constructor.");
    }

    static IllegalStateException recordCannotChange(Class<?> type) {
        return new IllegalStateException(type.getSimpleName()
                + " is a record, which write(...) cannot change; put another, or make the row a PRObject.");
    }

    /**
     * The stored class with this wire name. A replica has written the name, so a missing class is a
     * {@link ReplicaFatalError}.
     */
    StoredType known(String name) {
        StoredType stored = storedByClass.get(storedClasses.get(name));
        if (stored == null) {
            throw CommandExecutor.missingTypeError("stored class", name);
        }
        return stored;
    }

    private void storesObjects(Class<? extends PRObject> type) {
        Supplier<? extends PRObject> factory = Instantiator.factory(type);
        TypeCodec codec = TypeCodec.stored(type);
        registerWireName(storedClasses, codec.name(), type);
        storedByClass.put(
                type, new StoredType(type, codec, factory, overrides(type, "getDiff"), overrides(type, "prepareUndo")));
    }

    private void storesRecords(Class<?> type) {
        TypeCodec codec = TypeCodec.stored(type);
        codec.objectsWithin().forEach((held, field) -> {
            throw new IllegalArgumentException(field + " refers to the PRObject " + held.getSimpleName()
                    + ", which a row that is a record cannot; hold its key and name, or make the row a PRObject.");
        });
        registerWireName(storedClasses, codec.name(), type);
        Supplier<PRObject> noFactory = () -> {
            throw recordCannotChange(type);
        };
        storedByClass.put(type, new StoredType(type, codec, noFactory, false, false));
    }

    private static List<String> keysWithPrefix(ListKeys.WithPrefix command, Keys keys) {
        String from = command.page().from();
        return keys
                .from(
                        from.compareTo(command.prefix()) < 0 ? command.prefix() : from,
                        command.page().limit())
                .stream()
                .takeWhile(key -> key.startsWith(command.prefix()))
                .toList();
    }

    private void registerWireName(Map<String, Class<?>> names, String name, Class<?> type) {
        if (frozen) {
            throw new IllegalStateException("A service declares its commands and classes in its constructor only.");
        }
        Class<?> other = names.putIfAbsent(name, type);
        if (other != null && other != type) {
            throw new IllegalArgumentException(other.getName() + " and " + type.getName() + " both have the wire name "
                    + MessageText.quote(name) + "; give one a @WireName.");
        }
    }

    private CommandType declare(Class<?> command) {
        CommandType type = CommandType.of(command);
        if (type.name().startsWith(SystemCommand.PREFIX)
                && command != ListKeys.class
                && command != ListKeys.WithPrefix.class) {
            throw new IllegalArgumentException(
                    command.getName() + " has a wire name that is reserved for the library; choose another.");
        }
        registerWireName(commandClasses, type.name(), command);
        commandTypes.put(type.name(), type);
        return type;
    }

    private static <T> void registerHandler(Map<Class<?>, T> table, Class<?> command, T handler) {
        if (table.put(command, handler) != null) {
            throw new IllegalArgumentException(command.getName() + " has two handlers; remove one.");
        }
    }

    private static boolean overrides(Class<?> type, String name) {
        return type != PRObject.class
                && (Arrays.stream(type.getDeclaredMethods())
                                .anyMatch(method -> method.getName().equals(name))
                        || overrides(type.getSuperclass(), name));
    }
}
