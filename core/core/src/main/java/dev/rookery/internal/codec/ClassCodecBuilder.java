package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonBackReference;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import dev.rookery.WireName;
import dev.rookery.internal.util.MessageText;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Makes the codec of one declared class or interface of a user's, with its subtypes. */
final class ClassCodecBuilder {
    /** Bounds a search through a collection that is declared as its own element type. */
    private static final int MAX_NESTED_TYPES = 10;

    private final CodecBuilder builder;
    private final boolean isState;
    private final FieldFilter filter;
    private final String where;

    /** See {@link ClassSchema#needsJackson}. */
    private boolean needsJackson;

    /** Whether a stored field is one that the first release left out. */
    private boolean storesIgnoredField;

    ClassCodecBuilder(CodecBuilder builder, FieldFilter filter, String where) {
        this.builder = builder;
        this.isState = builder.use() == Use.STATE;
        this.filter = filter;
        this.where = where;
    }

    ValueCodec build(JavaType type) {
        Class<?> raw = type.getRawClass();
        Subtypes subtypes = raw.isAnnotationPresent(Encoded.class) ? null : Subtypes.of(raw, where);
        ValueCodec codec = subtypes == null ? versioned(type, null, false) : polymorphic(type, subtypes);
        return needsJackson || storesIgnoredField ? new MigratingCodec(type, codec, needsJackson) : codec;
    }

    private ValueCodec polymorphic(JavaType type, Subtypes subtypes) {
        Class<?> raw = type.getRawClass();
        needsJackson |= subtypes.needsJackson();
        Map<Class<?>, ValueCodec> codecs = new LinkedHashMap<>();
        subtypes.names().forEach((subtype, names) -> {
            boolean isOtherObject = isState && subtype != raw && PRObject.class.isAssignableFrom(subtype);
            if (isOtherObject && !PRObject.class.isAssignableFrom(raw)) {
                throw CodecBuilder.refusal(
                        where, raw, "which permits " + subtype.getSimpleName(), "permit only concrete values");
            } else if (!isOtherObject) {
                builder.noteSubtype(subtype, where);

                JavaType resolved = subtype.getTypeParameters().length == 0
                        ? CodecBuilder.resolve(subtype)
                        : TypeFactory.defaultInstance().constructSpecializedType(type, subtype);
                boolean hasEntry = subtypes.style() == Subtypes.Style.ENTRY;
                codecs.put(
                        subtype,
                        versioned(
                                resolved,
                                hasEntry ? new FieldsCodec.TypeEntry(subtypes.key(), names.get(0)) : null,
                                true));
            }
        });
        return new PolymorphicCodec(raw, subtypes, codecs);
    }

    private ValueCodec versioned(JavaType type, FieldsCodec.@Nullable TypeEntry entry, boolean isNamed) {
        Class<?> raw = type.getRawClass();
        ValueCodec current = concrete(type, entry, isNamed, isState && PRObject.class.isAssignableFrom(raw));
        SortedMap<Integer, ValueCodec> versions = new TreeMap<>();
        for (Migration migration : Migration.of(raw)) {
            if (migration.version() > 0) {
                JavaType earlier = typeOf(migration.earlierType(), type, raw);
                Class<?> form = earlier.getRawClass();
                if (form == raw
                        || form.isPrimitive()
                        || form.isArray()
                        || form.getName().startsWith("java.")) {
                    throw migration.refusal("its parameter is not another class, with the fields of that version");
                }
                versions.put(migration.version(), migration.after(concrete(earlier, entry, isNamed, false)));
            } else if (!(current instanceof FieldsCodec)) {
                throw migration.refusal("its class is not encoded as fields; migrate from a version");
            }
        }
        if (versions.isEmpty()) {
            return current;
        }
        versions.put(versions.lastKey() + 1, current);
        return new VersionedCodec(raw, versions);
    }

    private ValueCodec concrete(
            JavaType type, FieldsCodec.@Nullable TypeEntry entry, boolean isNamed, boolean keepsUnknown) {
        Class<?> raw = type.getRawClass();
        Encoded encoded = raw.getAnnotation(Encoded.class);
        if (encoded != null) {
            return userCodec(raw, encoded);
        }
        ClassSchema schema = new ClassSchema(raw, filter);
        if (!isState) {
            JacksonRedactionCheck.checkClass(schema, type, where);
        }
        if (raw.isEnum()) {
            EnumCodec codec = new EnumCodec(raw);
            needsJackson |= codec.needsJackson();
            return codec;
        } else if (type.isAbstract()) {
            throw CodecBuilder.abstractType(where, raw);
        }
        ValueCodec delegating = delegating(type, schema);
        if (delegating != null) {
            return delegating;
        }
        ValueConstructor creator = schema.creator()
                .orElseThrow(() -> CodecBuilder.refusal(
                        where,
                        raw,
                        "which cannot be constructed",
                        "make it a record, or a static class with a constructor without parameters"));
        if (schema.savesTransientFields()) {
            throw CodecBuilder.refusal(
                    where,
                    raw,
                    "whose Jackson annotations may save a transient field",
                    "keep its data in fields that are not transient");
        }
        if (!isState) {
            JacksonRedactionCheck.checkFields(schema, creator, type, where);
        }
        needsJackson |= schema.valueMember().isPresent() || schema.needsJackson(creator);
        boolean isCompactIfEmpty = !isNamed && !raw.isRecord() && !raw.isAnnotationPresent(WireName.class);
        return new FieldsCodec(schema, creator, layout(type, schema, creator), entry, isCompactIfEmpty, keepsUnknown);
    }

    private ValueCodec userCodec(Class<?> type, Encoded encoded) {
        for (Field field : FieldSchema.instanceFields(type)) {
            if (Modifier.isTransient(field.getModifiers()) || field.getDeclaringClass() == Enum.class) {
                continue;
            }

            if (isState && holdsObjects(CodecBuilder.resolve(field.getGenericType()), MAX_NESTED_TYPES)) {
                throw CodecBuilder.refusal(
                        type.getSimpleName() + "." + field.getName(),
                        field.getType(),
                        "but a Codec cannot write a reference to a PRObject",
                        "hold a Ref, or drop @Encoded");
            }
        }
        return new UserCodec(type, encoded);
    }

    private static boolean holdsObjects(@Nullable JavaType type, int levels) {
        return type != null
                && levels > 0
                && (type.isTypeOrSubTypeOf(PRObject.class)
                        || holdsObjects(
                                OptionalCodec.applies(type.getRawClass())
                                        ? type.containedType(0)
                                        : type.getContentType(),
                                levels - 1));
    }

    /**
     * Null unless the class has a {@link JsonValue} that is used. In state, it must be the only field, or it might drop
     * data.
     */
    private @Nullable ValueCodec delegating(JavaType type, ClassSchema schema) {
        AccessibleObject member = schema.valueMember().orElse(null);
        if (member == null
                || (isState
                        && !(schema.fields().size() == 1
                                && schema.fields().get(0).field().equals(member)))) {
            return null;
        }
        JavaType content = typeOf(DelegatingCodec.typeOf(member), type, ((Member) member).getDeclaringClass());
        ValueConstructor creator =
                ValueConstructor.fromValue(schema.type(), content.getRawClass()).orElse(null);
        if (creator == null) {
            return null;
        }
        needsJackson |= schema.needsJackson(creator);

        String name = schema.type().getSimpleName() + "." + ((Member) member).getName();
        return new DelegatingCodec(schema.type(), member, creator, builder.of(content, filter, name), isState);
    }

    private FieldsCodec.Layout layout(JavaType type, ClassSchema schema, ValueConstructor creator) {
        List<Property> written = new ArrayList<>();
        Map<String, Property> read = new LinkedHashMap<>();
        Map<String, Property> aliases = new LinkedHashMap<>();
        Set<Property> expected = new HashSet<>();
        Set<String> known = new HashSet<>();
        List<Migration> migrations = Migration.of(schema.type()).stream()
                .filter(migration -> migration.version() == 0)
                .toList();
        for (FieldSchema field : schema.fields()) {
            String wireName = Migration.wireName(field.name(), migrations);
            if (!known.add(wireName)) {
                throw CodecBuilder.refusal(
                        where, schema.type(), "which has two fields named " + field.name(), "rename one");
            }
            storesIgnoredField |= isState && !(field.isWritten() && field.isRead());
            if (!isState
                    && !field.isWritten()
                    && (!field.isRead() || Annotations.of(field.field()).isIgnored())) {
                continue;
            }
            int parameter = schema.parameterOf(field, creator);
            Method accessor = isState ? null : schema.annotatedAccessor(field).orElse(null);
            Property property = property(type, field, wireName, accessor, parameter);
            if (isState || field.isWritten()) {
                written.add(property);
            }
            if (parameter != Property.NO_PARAMETER
                    && !creator.executable()
                            .getParameterTypes()[parameter]
                            .isAssignableFrom(field.field().getType())) {
                property = parameter(type, creator, parameter);
            }
            if (isState || field.isRead()) {
                read.put(wireName, property);
                for (String alias : field.annotations().aliases()) {
                    aliases.put(alias, property);
                }
                // The first release left out some values of such a field.
                if (!field.annotations().has(JsonInclude.class)
                        && !schema.annotations().has(JsonInclude.class)) {
                    expected.add(property);
                }
            }
        }
        addParameters(type, schema, creator, read, aliases);
        aliases.forEach((alias, property) -> {
            Property other = read.putIfAbsent(alias, property);
            if (other != null && !other.name().equals(property.name())) {
                throw CodecBuilder.refusal(
                        where,
                        schema.type(),
                        "whose @JsonAlias(" + MessageText.quote(alias)
                                + ") has no effect, since another field has that name",
                        "remove it, or to move the values use @MigratedFrom(field = " + MessageText.quote(alias) + ")");
            }
        });
        for (Migration migration : migrations) {
            read.put(migration.field(), migrated(type, schema, migration, read, migrations));
        }
        FieldSchema.instanceFields(schema.type()).stream()
                .filter(field -> Annotations.of(field).isIgnored())
                .forEach(field -> known.add(field.getName()));
        List<String> listed = schema.annotations()
                .find(JsonPropertyOrder.class)
                .map(order -> List.of(order.value()))
                .orElse(List.of());
        written.sort(Comparator.comparing(
                        (Property next) -> listed.contains(next.name()) ? listed.indexOf(next.name()) : listed.size())
                .thenComparing(next -> next.parameter() == Property.NO_PARAMETER)
                .thenComparing(Property::name));
        known.addAll(schema.filter().notRead());
        return new FieldsCodec.Layout(written, read, known, schema.filter().skipsAllUnknown(), expected);
    }

    /** The property that reads an earlier field into the one that has the name of the migration's method. */
    private Property migrated(
            JavaType owner, ClassSchema schema, Migration migration, Map<String, Property> read, List<Migration> all) {
        Method method = migration.method();
        Property target = schema.fields().stream()
                .filter(field -> field.field().getName().equals(method.getName())
                        && field.field().getType().isAssignableFrom(method.getReturnType()))
                .map(field -> read.get(Migration.wireName(field.name(), all)))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> migration.refusal("no field has its name and its type"));
        if (read.containsKey(migration.field())) {
            throw migration.refusal("a @JsonAlias names the same field; remove that");
        }
        JavaType earlier = typeOf(migration.earlierType(), owner, method.getDeclaringClass());
        return target.readWith(migration.after(builder.of(earlier, FieldFilter.NONE, migration.where())));
    }

    /** Adds the aliases of the creator's parameters, and the parameters that stand for no field. */
    private void addParameters(
            JavaType type,
            ClassSchema schema,
            ValueConstructor creator,
            Map<String, Property> read,
            Map<String, Property> aliases) {
        Parameter[] parameters = creator.executable().getParameters();
        for (int i = 0; i < parameters.length; i++) {
            int index = i;
            if (schema.fields().stream().noneMatch(field -> schema.parameterOf(field, creator) == index)) {
                read.put(creator.names().get(index), parameter(type, creator, index));
            }
            read.values().stream()
                    .filter(property -> property.parameter() == index)
                    .forEach(property ->
                            Annotations.of(parameters[index]).aliases().forEach(alias -> aliases.put(alias, property)));
        }
    }

    /** A property that is only read, as the type of the creator's parameter. */
    private Property parameter(JavaType owner, ValueConstructor creator, int index) {
        String name = creator.names().get(index);
        String at = owner.getRawClass().getSimpleName() + "." + name;
        JavaType type =
                typeOf(creator.executable().getParameters()[index].getParameterizedType(), owner, owner.getRawClass());
        return new Property(name, at, null, null, index, builder.of(type, FieldFilter.NONE, at));
    }

    private Property property(
            JavaType owner, FieldSchema schema, String wireName, @Nullable Method accessor, int parameter) {
        Field field = schema.field();
        String name = owner.getRawClass().getSimpleName() + "." + field.getName();
        if (!field.trySetAccessible()) {
            throw CodecBuilder.refusal(
                    where,
                    owner.getRawClass(),
                    "whose field " + field.getName() + " cannot be read",
                    "give it its own Codec");
        } else if (schema.annotations().has(JsonBackReference.class)) {
            throw CodecBuilder.refusal(
                    name, field.getType(), "which refers back to what holds it", "make it transient");
        }
        Subtypes.refuseClassNames(schema.annotations().find(JsonTypeInfo.class).orElse(null), name, field.getType());

        JavaType type = typeOf(field.getGenericType(), owner, field.getDeclaringClass());
        try {
            ValueCodec codec = builder.of(type, FieldFilter.NONE.and(schema.annotations()), name);
            return new Property(wireName, name, field, accessor, parameter, codec);
        } catch (IllegalArgumentException e) {
            if (schema.isWritten()) {
                throw e;
            }
            throw new IllegalArgumentException(
                    e.getMessage() + " If " + name
                            + " need not be stored, make it transient; no annotation leaves it out.",
                    e);
        }
    }

    /** The type of a member that {@code declarer} declares, with the type arguments that {@code owner} gives. */
    private static JavaType typeOf(Type member, JavaType owner, Class<?> declarer) {
        return TypeFactory.defaultInstance()
                .resolveMemberType(member, owner.findSuperType(declarer).getBindings());
    }
}
