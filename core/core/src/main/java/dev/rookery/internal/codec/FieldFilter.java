package dev.rookery.internal.codec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@link JsonIgnoreProperties} and {@link JsonIncludeProperties} say of a class's fields, on the class or on a
 * field that holds it.
 *
 * @param only null unless the included fields are listed
 */
record FieldFilter(
        Set<String> notWritten,
        Set<String> notRead,
        @Nullable Set<String> only,
        boolean ignoresUnknown) {
    static final FieldFilter NONE = new FieldFilter(Set.of(), Set.of(), null, false);

    FieldFilter and(Annotations annotations) {
        JsonIgnoreProperties.Value ignored = JsonIgnoreProperties.Value.from(
                annotations.find(JsonIgnoreProperties.class).orElse(null));
        Set<String> included = annotations
                .find(JsonIncludeProperties.class)
                .map(listed -> Stream.of(listed.value())
                        .filter(name -> only == null || only.contains(name))
                        .collect(Collectors.toSet()))
                .orElse(only);
        return new FieldFilter(
                union(notWritten, ignored.findIgnoredForSerialization()),
                union(notRead, ignored.findIgnoredForDeserialization()),
                included,
                ignoresUnknown || ignored.getIgnoreUnknown());
    }

    boolean writes(Predicate<String> isName) {
        return notWritten.stream().noneMatch(isName)
                && (only == null || only.stream().anyMatch(isName));
    }

    boolean reads(Predicate<String> isName) {
        return notRead.stream().noneMatch(isName)
                && (only == null || only.stream().anyMatch(isName));
    }

    /** Whether every field in the bytes that the class lacks is skipped, whatever the {@link UnknownFields}. */
    boolean skipsAllUnknown() {
        return ignoresUnknown || only != null;
    }

    private static Set<String> union(Set<String> some, Set<String> more) {
        return Stream.concat(some.stream(), more.stream()).collect(Collectors.toSet());
    }
}
