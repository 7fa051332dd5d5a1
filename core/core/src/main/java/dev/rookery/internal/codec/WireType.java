package dev.rookery.internal.codec;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * A type as its encoding shows it: a {@code List}, {@code Set}, {@code Map} or {@code Optional} of its arguments, a
 * definition in a {@link TypeGraph}, or one of the JDK's value types.
 */
public record WireType(String name, List<WireType> arguments) {
    public static final String LIST = "List";
    public static final String SET = "Set";
    public static final String MAP = "Map";
    public static final String OPTIONAL = "Optional";
    static final String PRIORITY_QUEUE = "PriorityQueue";

    /** Starts the name of a reference to a stored object. */
    public static final String REFERENCE = "&";

    /** The type of a kept field that a restore has brought. */
    public static final WireType UNKNOWN = of("?");

    private static final Map<String, String> BOXES = Map.of(
            "boolean", "Boolean",
            "byte", "Byte",
            "short", "Short",
            "int", "Integer",
            "long", "Long",
            "float", "Float",
            "double", "Double",
            "char", "Character");

    /** The types that read each value of a type unchanged. The relation is transitive, since old values stay. */
    private static final Map<String, Set<String>> WIDER = Map.of(
            "Byte", Set.of("Short", "Integer", "Long", "BigInteger", "BigDecimal", "Double"),
            "Short", Set.of("Integer", "Long", "BigInteger", "BigDecimal", "Double"),
            "Integer", Set.of("Long", "BigInteger", "BigDecimal", "Double"),
            "Long", Set.of("BigInteger", "BigDecimal"),
            "BigInteger", Set.of("BigDecimal"),
            "Float", Set.of("Double"),
            "Character", Set.of("String"));

    public WireType {
        arguments = List.copyOf(arguments);
    }

    public static WireType of(String name, WireType... arguments) {
        return new WireType(name, List.of(arguments));
    }

    /** How many arguments a type of this name takes. The name of a stored set or map also gives its kind of order. */
    public static int arityOf(String name) {
        return name.endsWith(MAP)
                ? 2
                : name.endsWith(SET) || Set.of(LIST, OPTIONAL, PRIORITY_QUEUE).contains(name) ? 1 : 0;
    }

    public boolean isOptional() {
        return !arguments.isEmpty() && name.equals(OPTIONAL);
    }

    public boolean isReference() {
        return name.startsWith(REFERENCE);
    }

    /** For two of the JDK's value types. A primitive type does not read its box, whose null would become zero. */
    public boolean readsScalar(WireType written) {
        return (written.isPrimitive() || !isPrimitive())
                && (boxed().equals(written.boxed())
                        || WIDER.getOrDefault(written.boxed(), Set.of()).contains(boxed()));
    }

    /** For two types with arguments. A set does not read a list, whose repeated elements it would lose, and no collection takes another's kind of order. */
    public boolean readsContainer(WireType written) {
        return name.equals(written.name) || (name.equals(LIST) && written.name.endsWith(SET));
    }

    public boolean isPrimitive() {
        return BOXES.containsKey(name);
    }

    String boxed() {
        return BOXES.getOrDefault(name, name);
    }

    /** The same type, with other names for all that have no arguments. */
    WireType renamed(UnaryOperator<String> names) {
        return arguments.isEmpty()
                ? of(names.apply(name))
                : new WireType(
                        name,
                        arguments.stream().map(each -> each.renamed(names)).toList());
    }

    @Override
    public String toString() {
        return arguments.isEmpty()
                ? name
                : arguments.stream().map(WireType::toString).collect(joining(",", name + "<", ">"));
    }
}
