package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIgnoreType;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.annotation.JsonRootName;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.JsonView;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.util.Converter;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the declaration of a user's concrete class says of its encoding. */
final class ClassSchema {
    /** The annotations of a class that the codecs interpret themselves, or that do not bear on the bytes. */
    private static final Set<Class<?>> KNOWN_ON_CLASS = Set.of(
            JsonTypeInfo.class,
            JsonSubTypes.class,
            JsonTypeName.class,
            JsonIgnoreProperties.class,
            JsonIncludeProperties.class,
            JsonIgnoreType.class,
            JsonInclude.class,
            JsonPropertyOrder.class,
            JsonClassDescription.class,
            JsonRootName.class,
            JsonView.class);

    private static final Set<Class<?>> KNOWN_ON_MEMBER = Set.of(
            JsonProperty.class,
            JsonAlias.class,
            JsonIgnore.class,
            JsonIgnoreProperties.class,
            JsonIncludeProperties.class,
            JsonInclude.class,
            JsonCreator.class,
            JsonValue.class,
            JsonEnumDefaultValue.class,
            JsonPropertyDescription.class,
            JsonView.class);

    private final Class<?> type;
    private final Annotations annotations;
    private final List<Method> methods;
    private final FieldFilter filter;
    private final List<FieldSchema> fields;

    /** @param holder what the field that holds the value says of the value's fields */
    ClassSchema(Class<?> type, FieldFilter holder) {
        this.type = type;
        annotations = Annotations.inherited(type);
        methods = Annotations.annotatedMethods(type);
        filter = holder.and(annotations);
        fields = type.isEnum() ? List.of() : FieldSchema.of(type, filter);
    }

    Class<?> type() {
        return type;
    }

    Annotations annotations() {
        return annotations;
    }

    FieldFilter filter() {
        return filter;
    }

    List<FieldSchema> fields() {
        return fields;
    }

    /** The field or method that is marked {@link JsonValue}. For a record's accessor, it is the field. */
    Optional<AccessibleObject> valueMember() {
        Stream<AccessibleObject> members = Stream.concat(
                FieldSchema.instanceFields(type).stream(),
                methods.stream().filter(method -> method.getParameterCount() == 0));
        return members.filter(member -> Annotations.of(member).isValue()).findFirst();
    }

    /** What makes a value from its fields. */
    Optional<ValueConstructor> creator() {
        Optional<ValueConstructor> annotated = ValueConstructor.annotated(type);
        Optional<ValueConstructor> plain = ValueConstructor.plain(type);
        if (!type.isRecord()) {
            return annotated.or(() -> plain);
        }
        // A record's fields cannot be set, so its creator must take them all.
        return annotated
                .filter(creator ->
                        fields.stream().allMatch(field -> creator.names().contains(field.name())))
                .or(() -> plain);
    }

    /** The parameter of the creator that takes this field; negative if none does. */
    int parameterOf(FieldSchema field, ValueConstructor creator) {
        return IntStream.range(0, creator.names().size())
                .filter(index -> field.isCalled(creator.names().get(index), type))
                .filter(index -> !isCanonical(creator))
                .findFirst()
                .orElseGet(() -> creator.names().indexOf(field.field().getName()));
    }

    boolean isCanonical(ValueConstructor creator) {
        return type.isRecord()
                && ValueConstructor.plain(type).orElseThrow().executable().equals(creator.executable());
    }

    /**
     * Whether the first release, which encoded with Jackson, may have written bytes that only Jackson can interpret.
     *
     * @param creator the one that the codec calls
     */
    boolean needsJackson(@Nullable ValueConstructor creator) {
        List<AnnotatedElement> members = new ArrayList<>(methods);
        Annotations.supertypes(type).forEach(owner -> members.addAll(List.of(owner.getDeclaredFields())));
        List<Executable> creators = ValueConstructor.candidates(type).toList();
        creators.forEach(candidate -> members.addAll(List.of(candidate.getParameters())));
        Executable used = creator == null ? null : creator.executable();
        return JsonSerializable.class.isAssignableFrom(type)
                || !annotations.areAllIn(KNOWN_ON_CLASS)
                || !Annotations.of(members).areAllIn(KNOWN_ON_MEMBER)
                || (!type.isEnum() && methods.stream().anyMatch(this::isCalledByJackson))
                || creators.stream().anyMatch(other -> Annotations.of(other).isCreator() && !other.equals(used));
    }

    /** Whether Jackson would save what only a transient field holds, by calling the class's own code. */
    boolean savesTransientFields() {
        boolean hasOwnForm = JsonSerializable.class.isAssignableFrom(type)
                || valueMember().isPresent()
                || Annotations.of(methods).has(JsonAnyGetter.class)
                || annotations
                        .find(JsonSerialize.class)
                        .filter(own ->
                                own.using() != JsonSerializer.None.class || own.converter() != Converter.None.class)
                        .isPresent();
        return FieldSchema.instanceFields(type).stream()
                .filter(field ->
                        fields.stream().noneMatch(saved -> saved.field().equals(field)))
                .anyMatch(unsaved -> hasOwnForm
                        || methods.stream()
                                .anyMatch(method ->
                                        isCalledByJackson(method) && FieldSchema.isAccessor(method, unsaved)));
    }

    /** Whether a method or a parameter has an annotation, other than one that stands for a record's component. */
    boolean hasAnnotationsBesideFields() {
        return methods.stream().anyMatch(method -> !isComponent(method))
                || ValueConstructor.candidates(type)
                        .filter(creator -> !isCanonical(new ValueConstructor(creator, List.of())))
                        .flatMap(creator -> Stream.of(creator.getParameters()))
                        .anyMatch(parameter -> !Annotations.of(parameter).all().isEmpty());
    }

    /**
     * The accessor of a record's component, if it has an annotation. It may mask the value, but reflection cannot tell
     * it from one that the compiler made, so a message has what it returns.
     */
    Optional<Method> annotatedAccessor(FieldSchema field) {
        return methods.stream()
                .filter(method -> isComponent(method)
                        && method.getParameterCount() == 0
                        && method.getName().equals(field.field().getName()))
                .findFirst();
    }

    private boolean isComponent(Method method) {
        return type.isRecord()
                && fields.stream().anyMatch(field -> field.field().getName().equals(method.getName()));
    }

    private boolean isCalledByJackson(Method method) {
        return !isComponent(method) && FieldSchema.isMarked(Annotations.of(method));
    }
}
