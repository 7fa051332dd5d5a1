package dev.rookery.internal.codec;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Collects definitions from codecs and from other graphs. The types that it returns have temporary labels until
 * {@link #build}. The graph depends only on the structure of its roots, so equal code gives an equal graph on every JVM.
 */
public final class TypeGraphBuilder {
    /** A graph, and the function that replaces a type's temporary labels by the graph's. */
    public record Built(TypeGraph graph, UnaryOperator<WireType> labels) {}

    private final IdentityHashMap<Object, String> ids = new IdentityHashMap<>();
    private final Map<String, String> classNames = new HashMap<>();
    private final Map<String, TypeDefinition> definitions = new HashMap<>();

    public WireType add(TypeCodec codec) {
        return codec.describe(this);
    }

    /** Copies a type of another graph. */
    public WireType add(TypeGraph graph, WireType type) {
        return type.renamed(name -> {
            TypeDefinition definition = graph.definitions().get(name);
            return definition == null
                    ? name
                    : define(
                                    definition,
                                    TypeGraph.withoutSuffixes(name),
                                    () -> definition.mapTypes(inner -> add(graph, inner)))
                            .name();
        });
    }

    /** Gives a definition a member, in place of any of that name. */
    public void addMember(WireType type, String name, TypeDefinition.Member member) {
        TypeDefinition old = requireNonNull(definitions.get(type.name()));
        SortedMap<String, TypeDefinition.Member> members = new TreeMap<>(old.members());
        members.put(name, member);
        definitions.put(type.name(), new TypeDefinition(old.kind(), old.style(), members));
    }

    /** The graph of all that the roots reach, in which equal definitions of one name are merged. */
    public Built build(List<WireType> roots) {
        Set<String> reached = new LinkedHashSet<>();
        roots.forEach(root -> reach(root, reached));
        Set<String> taken = new HashSet<>(reached);
        reached.retainAll(definitions.keySet());
        Map<String, String> groups = groupEqual(reached);
        Map<String, String> labelOfGroup = new HashMap<>();
        Map<String, String> labels = new HashMap<>();
        for (String id : reached) {
            labels.put(id, labelOfGroup.computeIfAbsent(groups.get(id), group -> freeLabel(id, taken)));
        }
        UnaryOperator<WireType> relabel = type -> type.renamed(name -> labels.getOrDefault(name, name));
        SortedMap<String, TypeDefinition> graph = new TreeMap<>();
        labels.forEach((id, label) ->
                graph.put(label, requireNonNull(definitions.get(id)).mapTypes(relabel)));
        return new Built(new TypeGraph(graph), relabel);
    }

    WireType define(Object codec, Class<?> type, Supplier<TypeDefinition> definition) {
        return define(codec, labelOf(type), definition);
    }

    static String labelOf(Class<?> type) {
        String label = TypeCodec.nameOf(type).replaceAll("[^A-Za-z0-9_.$-]", "_");
        return label.isEmpty() ? "_" : label;
    }

    private WireType define(Object identity, String className, Supplier<TypeDefinition> definition) {
        String id = ids.get(identity);
        if (id == null) {
            id = TypeGraph.SUFFIX + Integer.toString(ids.size());
            ids.put(identity, id);
            classNames.put(id, className);
            definitions.put(id, definition.get());
        }
        return WireType.of(id);
    }

    private void reach(WireType type, Set<String> reached) {
        type.arguments().forEach(argument -> reach(argument, reached));
        TypeDefinition definition = definitions.get(type.name());
        if (reached.add(type.name()) && definition != null) {
            for (TypeDefinition.Member member : definition.members().values()) {
                if (member.type() != null) {
                    reach(member.type(), reached);
                }
            }
        }
    }

    /** Partition refinement: it starts with one group for each class name, and splits groups until none changes. */
    private Map<String, String> groupEqual(Set<String> reached) {
        Map<String, String> groups = classNames;
        for (int count = -1; ; ) {
            Map<String, String> before = groups;
            Map<List<Object>, String> bySignature = new HashMap<>();
            groups = new HashMap<>();
            for (String id : reached) {
                List<Object> signature = new ArrayList<>();
                signature.add(before.get(id));
                signature.add(requireNonNull(definitions.get(id))
                        .mapTypes(type -> type.renamed(
                                name -> reached.contains(name) ? TypeGraph.SUFFIX + before.get(name) : name)));
                groups.put(id, bySignature.computeIfAbsent(signature, unused -> id));
            }
            if (bySignature.size() == count) {
                return groups;
            }
            count = bySignature.size();
        }
    }

    private String freeLabel(String id, Set<String> taken) {
        String className = requireNonNull(classNames.get(id));
        String label = className;
        for (int number = 2; !taken.add(label); number++) {
            label = className + TypeGraph.SUFFIX + number;
        }
        return label;
    }
}
