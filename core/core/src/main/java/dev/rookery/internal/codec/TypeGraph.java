package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The definitions that {@link WireType}s refer to, by label. No encoding holds a label, so classes may be renamed. */
public record TypeGraph(SortedMap<String, TypeDefinition> definitions) {
    /** Comes before the number that tells two definitions of one name apart. */
    static final char SUFFIX = '~';

    public TypeGraph {
        definitions = Collections.unmodifiableSortedMap(new TreeMap<>(definitions));
    }

    /** The text with no suffixes in its labels. */
    public static String withoutSuffixes(String text) {
        return text.replaceAll(SUFFIX + "[0-9]+", "");
    }

    /** Null for a container, and for one of the JDK's value types. */
    public @Nullable TypeDefinition definitionOf(WireType type) {
        return type.arguments().isEmpty() ? definitions.get(type.name()) : null;
    }

    public boolean is(WireType type, TypeDefinition.Kind kind) {
        TypeDefinition definition = definitionOf(type);
        return definition != null && definition.kind() == kind;
    }

    /** The type whose encoding this one has. A class may be declared as its own value, hence the bound. */
    public WireType resolve(WireType type) {
        WireType resolved = type;
        for (int steps = 0; steps < definitions.size() && is(resolved, TypeDefinition.Kind.VALUE); steps++) {
            SortedMap<String, TypeDefinition.Member> only =
                    requireNonNull(definitionOf(resolved)).members();
            resolved = requireNonNull(requireNonNull(only.get(only.firstKey())).type());
        }
        return resolved;
    }

    /** The forms that values of a type can have, by version. A type without migrations is its own first version. */
    public SortedMap<Integer, WireType> versionsOf(WireType type) {
        Map<Integer, WireType> versions = new HashMap<>();
        if (is(type, TypeDefinition.Kind.VERSIONS)) {
            requireNonNull(definitionOf(type))
                    .members()
                    .forEach((number, form) -> versions.put(Integer.valueOf(number), requireNonNull(form.type())));
        } else {
            versions.put(1, type);
        }
        return new TreeMap<>(versions);
    }

    /** The form in which values of a type are written. */
    public WireType currentForm(WireType type) {
        SortedMap<Integer, WireType> versions = versionsOf(type);
        return requireNonNull(versions.get(versions.lastKey()));
    }
}
