package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.jsontype.TypeResolverBuilder;
import com.fasterxml.jackson.databind.jsontype.impl.StdTypeResolverBuilder;
import dev.rookery.Encoded;
import dev.rookery.PRObject;
import java.lang.reflect.Modifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes a value of an abstract sealed type as a map of one entry, under the wire name of its class. */
final class SealedTypes extends NopAnnotationIntrospector {
    /** The concrete subtypes; empty if the type is not an abstract sealed type, or is encoded in another way. */
    static List<Class<?>> subtypes(Class<?> type) {
        boolean applies = type.isSealed()
                && Modifier.isAbstract(type.getModifiers())
                && !type.isEnum()
                && !type.getName().startsWith("java.")
                && !PRObject.class.isAssignableFrom(type)
                && !type.isAnnotationPresent(Encoded.class)
                && !hasTypeInfo(type);
        return applies ? Instantiator.concrete(type) : List.of();
    }

    @Override
    public @Nullable TypeResolverBuilder<?> findTypeResolver(
            MapperConfig<?> config, AnnotatedClass annotated, JavaType type) {
        return subtypes(annotated.getRawType()).isEmpty()
                ? null
                : new StdTypeResolverBuilder()
                        .init(JsonTypeInfo.Id.NAME, null)
                        .inclusion(JsonTypeInfo.As.WRAPPER_OBJECT);
    }

    @Override
    public @Nullable List<NamedType> findSubtypes(Annotated annotated) {
        return annotated instanceof AnnotatedClass
                ? subtypes(annotated.getRawType()).stream()
                        .map(subtype -> new NamedType(subtype, TypeCodec.nameOf(subtype)))
                        .toList()
                : null;
    }

    private static boolean hasTypeInfo(@Nullable Class<?> type) {
        return type != null
                && (type.isAnnotationPresent(JsonTypeInfo.class)
                        || hasTypeInfo(type.getSuperclass())
                        || List.of(type.getInterfaces()).stream().anyMatch(SealedTypes::hasTypeInfo));
    }
}
