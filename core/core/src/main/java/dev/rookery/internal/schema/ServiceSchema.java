package dev.rookery.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.rookery.ListKeys;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.bytes.Sha256;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.CompatibilityResult;
import dev.rookery.internal.codec.TypeDefinition;
import dev.rookery.internal.codec.TypeDefinition.Member;
import dev.rookery.internal.codec.TypeDefinition.Role;
import dev.rookery.internal.codec.TypeGraph;
import dev.rookery.internal.codec.TypeGraphBuilder;
import dev.rookery.internal.codec.ValueCompatibilityCheck;
import dev.rookery.internal.codec.WireType;
import dev.rookery.internal.schema.Declaration.Group;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a release of a service reads and writes. An object keeps its bytes until a command writes it, so the schema
 * also has the former names and forms that the release still reads. A partition's schema is that of its active build,
 * plus the fields that this build keeps unread, and the fingerprints of the schemas that were active before. Immutable.
 */
public final class ServiceSchema {
    /** The schema of a new partition, and of data from the first release. Every service fits it. */
    public static final ServiceSchema EMPTY = of(new TypeGraphBuilder(), List.of(), List.of());

    /** How many distinct schemas a partition can go back. */
    static final int MAX_HISTORY = 32;

    private final List<Declaration> declarations;
    private final Map<Group, Map<String, Declaration>> byName = new EnumMap<>(Group.class);
    private final SortedMap<String, TableSchema> tables = new TreeMap<>();
    private final TypeGraph types;
    private final String text;

    /** The latest first. */
    private final List<Long> history;

    ServiceSchema(List<Declaration> declarations, Collection<TableSchema> tables, TypeGraph types, List<Long> history) {
        this.declarations = declarations.stream().sorted(Declaration.ORDER).toList();
        this.types = types;
        this.history = List.copyOf(history);
        tables.forEach(table -> this.tables.put(table.name(), table));
        for (Declaration declaration : declarations) {
            byName.computeIfAbsent(declaration.kind().group(), group -> new HashMap<>())
                    .put(declaration.name(), declaration);
        }
        text = SchemaText.write(this.declarations, this.tables.values(), types);
    }

    /** The schema of declarations whose types the builder has given. */
    public static ServiceSchema of(TypeGraphBuilder types, List<Declaration> declarations, List<TableSchema> tables) {
        return of(types, declarations, tables, List.of());
    }

    /** The reverse of {@link #toString}. A {@link dev.rookery.internal.bytes.MalformedException} names the faulty line. */
    public static ServiceSchema parse(String text) {
        return SchemaText.read(text, List.of());
    }

    public static ServiceSchema fromBytes(ByteSlice bytes) {
        Decoder in = new Decoder(bytes);
        String text = in.text();
        List<Long> history = new ArrayList<>();
        while (in.hasMore()) {
            history.add(in.number());
        }
        return SchemaText.read(text, history);
    }

    public ByteSlice toBytes() {
        Encoder out = new Encoder().text(text);
        history.forEach(out::number);
        return out.done();
    }

    /** A hash of the text. */
    public long fingerprint() {
        return ByteBuffer.wrap(Sha256.of(ByteSlice.of(text.getBytes(UTF_8))).toArray())
                .getLong();
    }

    /** The type of the command with this wire name, or null. */
    public @Nullable WireType commandType(String name) {
        Declaration declared = find(Group.COMMANDS, name);
        return declared == null ? null : declared.type();
    }

    /** The type of the objects or rows with this wire name, or null. */
    public @Nullable WireType storedType(String name) {
        Declaration declared = find(Group.OBJECTS, name);
        return declared == null ? null : declared.type();
    }

    /** Null if the service has no such command. */
    public CommandType.@Nullable ExecutionKind executionKind(String command) {
        Declaration declared = find(Group.COMMANDS, command);
        if (declared != null) {
            return declared.kind().executionKind();
        }
        return Stream.of(CommandType.of(ListKeys.class), CommandType.of(ListKeys.WithPrefix.class))
                .filter(builtIn -> builtIn.name().equals(command))
                .map(CommandType::executionKind)
                .findFirst()
                .orElse(null);
    }

    /** What a partition with this schema must remember once code with the given one is active. */
    public ServiceSchema after(ServiceSchema code) {
        return code.keeping(
                this,
                Stream.concat(Stream.of(code.fingerprint()), history.stream())
                        .distinct()
                        .limit(MAX_HISTORY)
                        .toList());
    }

    /** Whether this schema turns objects into rows that a partition with the other may hold. */
    public boolean migratesObjectsOf(ServiceSchema stored) {
        return stored.declarations.stream()
                .anyMatch(declared ->
                        declared.kind() == Declaration.Kind.STORED && find(Group.MIGRATED, declared.name()) != null);
    }

    /** What a partition with this schema must remember once it has objects, as they are, from one with the other. */
    public ServiceSchema with(ServiceSchema other) {
        return keeping(
                other,
                Stream.concat(history.stream(), other.history.stream())
                        .distinct()
                        .limit(MAX_HISTORY)
                        .toList());
    }

    /** Whether this schema's code reads, whole, all objects and commands that a partition with the other may hold. */
    public boolean canRead(ServiceSchema other) {
        return text.equals(other.text) || SchemaComparison.ofPeer(other, this).readsAll();
    }

    /**
     * As {@link #canRead}, but the code may have given up commands, classes and former names. It then reads those objects
     * that pass {@link #whyUnreadable}.
     */
    public boolean canReadAllButRetired(ServiceSchema other) {
        return text.equals(other.text) || SchemaComparison.ofPeer(other, this).readsAllButRetired();
    }

    /** Why this schema's code cannot read an object of a partition with the other schema, or null. */
    public @Nullable String whyUnreadable(String name, ByteSlice object, ServiceSchema other) {
        return text.equals(other.text)
                ? null
                : new ObjectCompatibilityCheck(other, this, ValueCompatibilityCheck.Reader.SUCCESSOR)
                        .fit(name, object)
                        .whyNot();
    }

    /** The bytes, if any, with which a partition of the target schema can store an object that this code has written. */
    public CompatibilityResult fit(String name, ByteSlice object, ServiceSchema target) {
        return text.equals(target.text)
                ? CompatibilityResult.as(object)
                : new ObjectCompatibilityCheck(this, target, ValueCompatibilityCheck.Reader.PEER).fit(name, object);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ServiceSchema schema && text.equals(schema.text) && history.equals(schema.history);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    /** The text, which is also that of a schema file. It leaves out which schemas were active before. */
    @Override
    public String toString() {
        return text;
    }

    boolean hasBeenActive(ServiceSchema code) {
        return history.contains(code.fingerprint());
    }

    public List<Declaration> declarations() {
        return declarations;
    }

    @Nullable
    Declaration find(Group group, String name) {
        return byName.getOrDefault(group, Map.of()).get(name);
    }

    public SortedMap<String, TableSchema> tables() {
        return Collections.unmodifiableSortedMap(tables);
    }

    public TypeGraph types() {
        return types;
    }

    private static ServiceSchema of(
            TypeGraphBuilder types,
            List<Declaration> declarations,
            Collection<TableSchema> tables,
            List<Long> history) {
        TypeGraphBuilder.Built built = types.build(declarations.stream()
                .sorted(Declaration.ORDER)
                .flatMap(declaration -> declaration.types().stream())
                .toList());
        return new ServiceSchema(
                declarations.stream().map(each -> each.mapTypes(built.labels())).toList(),
                tables,
                built.graph(),
                history);
    }

    /** This schema, plus the fields of the other's objects that its code keeps unread. */
    private ServiceSchema keeping(ServiceSchema other, List<Long> newHistory) {
        TypeGraphBuilder builder = new TypeGraphBuilder();
        for (Declaration declaration : declarations) {
            Group group = declaration.kind().group();
            Declaration stored = other.find(group, declaration.name());
            if (stored != null && (group == Group.OBJECTS || group == Group.COMMANDS)) {
                TypeComparison comparison = new TypeComparison(other.types, types, true);
                comparison.compare(stored.type(), declaration.type());
                comparison.classes().forEach(pair -> keepFields(builder, pair.get(1), other.types, pair.get(0)));
            }
        }
        return rebuilt(builder, newHistory);
    }

    /** This schema, with the members that the builder has added to its copies of this schema's types. */
    ServiceSchema rebuilt(TypeGraphBuilder builder) {
        return rebuilt(builder, history);
    }

    private ServiceSchema rebuilt(TypeGraphBuilder builder, List<Long> newHistory) {
        List<Declaration> copies = declarations.stream()
                .map(declaration -> declaration.mapTypes(type -> builder.add(types, type)))
                .toList();
        return of(builder, copies, tables.values(), newHistory);
    }

    private void keepFields(TypeGraphBuilder builder, WireType form, TypeGraph storedTypes, WireType storedForm) {
        TypeDefinition stored = requireNonNull(storedTypes.definitionOf(storedForm));
        TypeDefinition own = requireNonNull(types.definitionOf(form));
        stored.members().forEach((name, member) -> {
            WireType type = member.type();
            if (type != null && TypeComparison.keeps(stored, own, name)) {
                Member known = own.members().get(name);
                WireType keptAs = known == null || known.type() == null
                        ? builder.add(storedTypes, type)
                        : builder.add(types, known.type());
                // No object has both a field and its former name, unless a release that uses the former name writes it.
                String target = known != null
                                && member.role() == Role.KEPT
                                && member.target().isEmpty()
                        ? known.target()
                        : member.target();
                builder.addMember(builder.add(types, form), name, new Member(Role.KEPT, keptAs, target));
            }
        });
    }
}
