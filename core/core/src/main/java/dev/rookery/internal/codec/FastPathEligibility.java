package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JacksonAnnotation;
import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.util.ClassUtil;
import dev.rookery.Encoded;
import java.io.Serializable;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides whether Jackson encodes a class field by field with no customization, so that a {@link FastCodec} can match
 * it.
 */
final class FastPathEligibility {
    private static final Set<Class<?>> HARMLESS =
            Set.of(Record.class, Comparable.class, Serializable.class, Cloneable.class);

    private FastPathEligibility() {}

    static boolean isEligible(JavaType type) {
        Class<?> raw = type.getRawClass();
        return !(type.isAbstract()
                        || type.isContainerType()
                        || type.isReferenceType()
                        || TypeValidator.isValue(raw)
                        || raw.getName().startsWith("java."))
                && Stream.concat(Stream.of(raw), ClassUtil.findRawSuperTypes(raw, Object.class, false).stream())
                        .allMatch(FastPathEligibility::hasNoJacksonCustomization);
    }

    /**
     * A user's class can customize Jackson through its annotations, and through the interfaces that Jackson looks for.
     */
    private static boolean hasNoJacksonCustomization(Class<?> type) {
        Stream<AnnotatedElement> members = Stream.of(
                        new Class<?>[] {type},
                        type.getDeclaredFields(),
                        type.getDeclaredMethods(),
                        type.getDeclaredConstructors())
                .flatMap(Arrays::stream);
        return (!type.getName().matches("(com\\.fasterxml|javax?)\\..*") || HARMLESS.contains(type))
                && !type.isAnnotationPresent(Encoded.class)
                && members.flatMap(FastPathEligibility::annotations)
                        .map(Annotation::annotationType)
                        .noneMatch(FastPathEligibility::customizesJackson);
    }

    private static boolean customizesJackson(Class<?> annotation) {
        return annotation.isAnnotationPresent(JacksonAnnotation.class)
                || annotation.isAnnotationPresent(JacksonAnnotationsInside.class)
                || annotation.getPackageName().equals("java.beans");
    }

    private static Stream<Annotation> annotations(AnnotatedElement member) {
        Annotation[][] ofParameters =
                member instanceof Executable executable ? executable.getParameterAnnotations() : new Annotation[0][];
        return Stream.concat(
                Arrays.stream(member.getAnnotations()),
                Arrays.stream(ofParameters).flatMap(Arrays::stream));
    }
}
