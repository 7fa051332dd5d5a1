package dev.rookery.internal.schema;

import static dev.rookery.internal.util.MessageText.quote;
import static java.util.Objects.requireNonNull;

import dev.rookery.internal.codec.TypeDefinition;
import dev.rookery.internal.codec.TypeDefinition.Kind;
import dev.rookery.internal.codec.TypeDefinition.Member;
import dev.rookery.internal.codec.TypeDefinition.Role;
import dev.rookery.internal.codec.TypeGraph;
import dev.rookery.internal.codec.WireType;
import dev.rookery.internal.schema.SchemaDifference.Severity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.IntStream;

/** Compares a stored type with the code's by structure, and collects the differences. For one thread. */
final class TypeComparison {
    private final TypeGraph storedTypes;
    private final TypeGraph codeTypes;
    private final boolean isGoingBack;
    private final Set<List<WireType>> compared = new HashSet<>();
    private final List<List<WireType>> classes = new ArrayList<>();

    /** Whether two stored values that differ may be read as equal ones. */
    private boolean merges;

    private boolean isOfKeys;
    private final Set<SchemaDifference> differences = new LinkedHashSet<>();

    /** @param isGoingBack whether the code has been active before, so that the fields that it lacks were added since */
    TypeComparison(TypeGraph storedTypes, TypeGraph codeTypes, boolean isGoingBack) {
        this.storedTypes = storedTypes;
        this.codeTypes = codeTypes;
        this.isGoingBack = isGoingBack;
    }

    /** Whether the code could write a stored field back unread, or skip it where it is unset, and mistake nothing for it. */
    static boolean keeps(TypeDefinition stored, TypeDefinition code, String field) {
        boolean isCurrent = stored.has(field, Role.CURRENT) || stored.has(field, Role.KEPT);
        return (code.kind() == Kind.OBJECT || (code.kind() == Kind.CLASS && stored.kind() == Kind.CLASS && isCurrent))
                && (!code.members().containsKey(field) || code.has(field, Role.KEPT))
                && (stored.has(field, Role.KEPT) || stored.extendsAll(code));
    }

    /** The pairs of a stored class and the code's whose fields have been compared. */
    List<List<WireType>> classes() {
        return classes;
    }

    static String javaName(WireType type) {
        return TypeGraph.withoutSuffixes(type.toString())
                .replace(WireType.REFERENCE, "")
                .replace(",", ", ");
    }

    Set<SchemaDifference> differences() {
        return differences;
    }

    /**
     * Notes the differences within the classes of the two types.
     *
     * @return false if the types themselves differ, which only the field that has them can declare
     */
    boolean compare(WireType storedAs, WireType codeAs) {
        WireType stored = storedTypes.resolve(storedAs);
        WireType code = codeTypes.resolve(codeAs);
        TypeDefinition from = storedTypes.definitionOf(stored);
        TypeDefinition to = codeTypes.definitionOf(code);
        if (stored.equals(WireType.UNKNOWN)) {
            add(
                    Severity.OPAQUE,
                    "A restored object has a field of another release, which is now a " + javaName(code) + ".");
            return true;
        } else if (code.isOptional() && !stored.isOptional()) {
            return compare(stored, code.arguments().get(0));
        } else if (storedTypes.is(stored, Kind.VERSIONS) || codeTypes.is(code, Kind.VERSIONS)) {
            return compareVersions(stored, code);
        } else if (from != null && to != null) {
            return compareDefinitions(stored, from, code, to);
        } else if (from != null
                || to != null
                || stored.arguments().size() != code.arguments().size()) {
            return false;
        } else if (stored.isReference() && code.isReference() && !stored.equals(code)) {
            add(Severity.OPAQUE, "A reference to a " + javaName(stored) + " is now one to a " + javaName(code) + ".");
            return true;
        } else if (stored.arguments().isEmpty()) {
            return code.readsScalar(stored);
        }
        // A class that is encoded as its value can hold itself through a container alone.
        return code.readsContainer(stored) && (!compared.add(List.of(stored, code)) || compareArguments(stored, code));
    }

    private boolean compareArguments(WireType stored, WireType code) {
        boolean reads = IntStream.range(0, code.arguments().size())
                .allMatch(
                        i -> compare(stored.arguments().get(i), code.arguments().get(i)));
        compared.remove(List.of(stored, code));
        if (reads && code.arguments().size() == 2 && !isOfKeys) {
            TypeComparison keys = new TypeComparison(storedTypes, codeTypes, isGoingBack);
            keys.isOfKeys = true;
            if (keys.compare(stored.arguments().get(0), code.arguments().get(0)) && keys.merges) {
                add(Severity.OPAQUE, "Two keys of a " + javaName(code) + " may have become equal.");
            }
        }
        return reads;
    }

    private boolean compareVersions(WireType stored, WireType code) {
        SortedMap<Integer, WireType> storedForms = storedTypes.versionsOf(stored);
        SortedMap<Integer, WireType> codeForms = codeTypes.versionsOf(code);
        merges |= codeForms.lastKey() > storedForms.lastKey();
        boolean reads = true;
        for (Map.Entry<Integer, WireType> version : storedForms.entrySet()) {
            WireType form = codeForms.get(version.getKey());
            if (form != null) {
                reads &= compare(version.getValue(), form);
            } else if (version.getKey() > codeForms.lastKey()) {
                add(
                        Severity.UNDECLARED,
                        javaName(code) + " is at version " + codeForms.lastKey() + ", and was at version "
                                + version.getKey() + "; keep its method that is marked @MigratedFrom(version = "
                                + (version.getKey() - 1) + ").");
            } else {
                add(
                        version.getKey().equals(storedForms.lastKey()) ? Severity.UNDECLARED : Severity.RETIRED,
                        javaName(code) + " does not read its version " + version.getKey() + "; give it the method "
                                + versionMigration(code, version.getKey()) + ".");
            }
        }
        return reads;
    }

    static String versionMigration(WireType type, int version) {
        String name = javaName(type);
        return "@MigratedFrom(version = " + version + ") static " + name + " from(" + name + "V" + version + " old)";
    }

    private boolean compareDefinitions(WireType stored, TypeDefinition from, WireType code, TypeDefinition to) {
        if (!(from.hasFields() && to.hasFields())
                && !(from.kind() == to.kind() && from.style().equals(to.style()))) {
            return false;
        } else if (!compared.add(List.of(stored, code))) {
            return true;
        }
        String owner = javaName(code);
        if (from.kind() == Kind.CODEC || from.kind() == Kind.VALUE) {
            if (!from.equals(to)) {
                add(
                        from.members().isEmpty() ? Severity.OPAQUE : Severity.CHANGED_CODEC,
                        owner + " has other fields; its Codec must still read what it wrote before, or the"
                                + " class needs a method like " + versionMigration(code, 1) + ".");
            }
            return true;
        }
        if (from.hasFields()) {
            classes.add(List.of(stored, code));
            noteNewFields(owner, from, to);
        }
        Map<String, String> sources = new HashMap<>();
        from.members().forEach((name, member) -> {
            String target = to.targetOf(name);
            if (target == null) {
                noteUnread(owner, name, from, to);
            } else if (member.role() == Role.DROPPED) {
                add(
                        Severity.RETIRED,
                        owner + "." + name + " was dropped, and old objects may still have a value of that"
                                + " name; give the new field another, and keep @JsonIgnoreProperties(" + quote(name)
                                + ").");
            } else {
                compareMember(owner, name, from, to);
                String other = !member.target().isEmpty() ? null : sources.put(target, name);
                merges |= other != null || (member.role() == Role.CURRENT && to.has(name, Role.MIGRATED));
                if (other != null && from.hasFields()) {
                    add(
                            Severity.UNDECLARED,
                            owner + "." + target + " would take both " + quote(other) + " and "
                                    + quote(name)
                                    + "; drop one with @JsonIgnoreProperties, or merge them in a method like "
                                    + versionMigration(code, 1) + ".");
                }
            }
        });
        return true;
    }

    private void noteNewFields(String owner, TypeDefinition from, TypeDefinition to) {
        for (String name : to.members().keySet()) {
            if (to.kind() == Kind.CLASS
                    && to.has(name, Role.CURRENT)
                    && from.members().keySet().stream()
                            .noneMatch(stored -> from.has(stored, Role.CURRENT) && name.equals(to.targetOf(stored)))) {
                add(
                        Severity.SAMPLED,
                        owner + "." + name + " is new, so its constructor must take null, zero or false for it.");
            }
        }
    }

    private void compareMember(String owner, String name, TypeDefinition from, TypeDefinition to) {
        Member stored = requireNonNull(from.members().get(name));
        String target = requireNonNull(to.targetOf(name));
        String successor = stored.target().isEmpty() ? null : to.targetOf(stored.target());
        if (successor != null && !successor.equals(target)) {
            add(
                    Severity.RETIRED,
                    owner + "." + name + " is a former name of " + quote(successor)
                            + ", which old objects may still have; give the new one another name.");
        }
        WireType was = stored.type();
        WireType read = requireNonNull(to.members().get(name)).type();
        if (was == null || read == null || compare(was, read)) {
            return;
        }
        String change = owner + "." + name + " had the type " + javaName(was) + ", which " + javaName(read)
                + " does not read; ";
        if (from.hasFields()) {
            Member current = to.members().get(target);
            WireType type = current == null || current.type() == null ? read : current.type();
            add(
                    stored.role() == Role.KEPT ? Severity.RETIRED : Severity.UNDECLARED,
                    change + "give " + owner + " the method @MigratedFrom(field = " + quote(name)
                            + ") static " + javaName(type) + " " + target.replaceFirst("#[0-9]+$", "") + "("
                            + javaName(was)
                            + " old).");
        } else {
            add(Severity.UNDECLARED, change + "give the class a method like " + versionMigration(read, 1) + ".");
        }
    }

    private void noteUnread(String owner, String name, TypeDefinition from, TypeDefinition to) {
        Member stored = requireNonNull(from.members().get(name));
        String subject = owner + "." + name;
        String quoted = quote(name);
        boolean isCurrent = stored.role() == Role.CURRENT || stored.role() == Role.KEPT;
        if (to.has(name, Role.DROPPED)) {
            merges |= isCurrent;
            return;
        } else if (stored.type() != null
                && ((isGoingBack && to.kind() == Kind.OBJECT) || stored.role() == Role.KEPT)
                && keeps(from, to, name)) {
            return;
        }
        if (stored.role() == Role.DROPPED) {
            add(
                    Severity.RETIRED,
                    subject + " was dropped, and old objects may still have it; keep @JsonIgnoreProperties(" + quoted
                            + ") on the class.");
        } else if (!isCurrent) {
            add(
                    Severity.RETIRED,
                    subject + " became " + quote(stored.target()) + ", and old objects may still have it; keep"
                            + " the @JsonAlias(" + quoted + "), or whatever else declared that.");
        } else if (from.hasFields()) {
            add(
                    Severity.UNDECLARED,
                    subject + " is gone. If it was renamed, mark the new field @JsonAlias(" + quoted
                            + "). If it was dropped, mark the class @JsonIgnoreProperties(" + quoted + ").");
        } else if (from.kind() == Kind.ENUM) {
            add(
                    Severity.UNDECLARED,
                    subject + " is gone. Mark the constant that takes its place @JsonAlias(" + quoted + ").");
        } else {
            // Where no case is new, this one has not been renamed.
            add(
                    from.extendsAll(to) ? Severity.RETIRED : Severity.UNDECLARED,
                    "The case " + quoted + " of " + owner + " is gone. If it was renamed, mark the class "
                            + (from.style().isEmpty() ? "@WireName(" : "@JsonTypeName(") + quoted
                            + "). Otherwise keep it until"
                            + " nothing stored has it, and then remove it in a release that adds no case.");
        }
    }

    private void add(Severity severity, String sentence) {
        differences.add(new SchemaDifference(severity, sentence));
    }
}
