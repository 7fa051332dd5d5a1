package dev.rookery.internal.schema;

import static java.util.stream.Collectors.joining;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.codec.TypeDefinition;
import dev.rookery.internal.codec.TypeDefinition.Member;
import dev.rookery.internal.codec.TypeDefinition.Role;
import dev.rookery.internal.codec.TypeGraph;
import dev.rookery.internal.codec.WireType;
import dev.rookery.internal.table.NameFormat;
import dev.rookery.internal.util.MessageText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringTokenizer;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The text of a {@link ServiceSchema}, which is a stored format. Each declaration and each table has a line, and each
 * definition a line for itself and an indented one for each member. Spaces separate the words of a line.
 */
final class SchemaText {
    private static final String HEADER = "rookery schema 1";
    private static final String INDENT = "  ";
    private static final String DESCENDING = "descending";
    private static final int MAX_TYPE_DEPTH = 100;
    private static final Pattern ESCAPED = Pattern.compile("%([0-9a-f]{4})?");

    private final List<Declaration> declarations = new ArrayList<>();
    private final List<TableSchema> tables = new ArrayList<>();
    private final SortedMap<String, TypeDefinition> definitions = new TreeMap<>();
    private final Set<List<Object>> declaredNames = new HashSet<>();
    private final List<String> lines;
    private int linesRead;

    private SchemaText(String text) {
        // Editors on Windows may add a byte order mark.
        lines = text.replaceFirst("^\\uFEFF", "").lines().toList();
    }

    static String write(List<Declaration> declarations, Collection<TableSchema> tables, TypeGraph types) {
        StringBuilder out = new StringBuilder(HEADER + "\n\n");
        for (Declaration declaration : declarations) {
            out.append(word(declaration.kind()) + " " + escape(declaration.name()) + ": ")
                    .append(declaration.types().stream().map(WireType::toString).collect(joining(" returns ")))
                    .append('\n');
        }
        for (TableSchema table : tables) {
            out.append("table " + table.name() + ":");
            table.rows().forEach(row -> out.append(" " + escape(row)));
            out.append(" by:");
            table.components()
                    .forEach(part -> out.append(
                            " " + part.path() + ":" + part.type() + (part.isDescending() ? ":" + DESCENDING : "")));
            out.append('\n');
        }
        types.definitions().forEach((label, definition) -> {
            out.append("\n" + word(definition.kind()) + " " + label)
                    .append(definition.style().isEmpty() ? "" : " as " + escape(definition.style()))
                    .append('\n');
            definition
                    .members()
                    .forEach((name, member) -> out.append(INDENT + escape(name))
                            .append(member.type() == null ? "" : ": " + member.type())
                            .append(
                                    switch (member.role()) {
                                        case CURRENT -> "";
                                        case FORMER -> " becomes " + escape(member.target());
                                        case MIGRATED -> " migrates-to " + escape(member.target());
                                        case DROPPED -> " dropped";
                                        case KEPT ->
                                            member.target().isEmpty()
                                                    ? " kept"
                                                    : " kept becomes " + escape(member.target());
                                    })
                            .append('\n'));
        });
        return out.toString();
    }

    static ServiceSchema read(String text, List<Long> history) {
        SchemaText reader = new SchemaText(text);
        reader.readAll();
        return new ServiceSchema(reader.declarations, reader.tables, new TypeGraph(reader.definitions), history);
    }

    private void readAll() {
        if (!hasLine() || !lines.get(linesRead++).strip().equals(HEADER)) {
            throw new MalformedException("it does not start with \"" + HEADER + "\", in UTF-8");
        }
        while (hasLine()) {
            Deque<String> words = nextLine();
            String first = next(words);
            Declaration.Kind declared = constant(Declaration.Kind.values(), first);
            TypeDefinition.Kind defined = constant(TypeDefinition.Kind.values(), first);
            if (declared != null) {
                readDeclaration(declared, words);
            } else if (defined != null) {
                readDefinition(defined, words);
            } else {
                require(first.equals("table"));
                readTable(words);
            }
        }
        TypeGraph graph = new TypeGraph(definitions);
        definitions.forEach((label, definition) -> {
            // Such a definition would stand for itself without end.
            if (definition.kind() == TypeDefinition.Kind.VERSIONS
                    && graph.versionsOf(WireType.of(label)).values().stream()
                            .anyMatch(form -> graph.is(form, TypeDefinition.Kind.VERSIONS))) {
                throw new MalformedException("a version of " + label + " has versions itself");
            }
        });
    }

    private void readDeclaration(Declaration.Kind kind, Deque<String> words) {
        String name = unescape(beforeColon(next(words)));
        List<WireType> types = new ArrayList<>(List.of(type(next(words))));
        if (kind.executionKind() != null) {
            require(skip(words, "returns"));
            types.add(type(next(words)));
        }
        require(words.isEmpty());
        requireFirst(kind.group(), name);
        declarations.add(new Declaration(kind, name, types));
    }

    private void readTable(Deque<String> words) {
        String name = beforeColon(next(words));
        requireFirst(TableSchema.class, name);
        List<String> rows = new ArrayList<>();
        while (!skip(words, "by:")) {
            rows.add(unescape(next(words)));
        }
        List<NameFormat.Component> components = new ArrayList<>();
        for (String word : words) {
            String[] parts = word.split(":", -1);
            require(parts.length == 2 || (parts.length == 3 && parts[2].equals(DESCENDING)));
            components.add(new NameFormat.Component(parts[0], parts[1], parts.length == 3));
        }
        tables.add(new TableSchema(name, rows, components));
    }

    private void readDefinition(TypeDefinition.Kind kind, Deque<String> words) {
        String label = next(words);

        String style = skip(words, "as") ? unescape(next(words)) : "";
        require(words.isEmpty() && !definitions.containsKey(label));
        SortedMap<String, Member> members = new TreeMap<>();
        while (hasLine() && lines.get(linesRead).startsWith(" ")) {
            readMember(kind, nextLine(), members);
        }
        require(!members.isEmpty() || (kind != TypeDefinition.Kind.VERSIONS && kind != TypeDefinition.Kind.VALUE));
        definitions.put(label, new TypeDefinition(kind, style, members));
    }

    private void readMember(TypeDefinition.Kind kind, Deque<String> words, Map<String, Member> members) {
        String first = next(words);
        WireType type = first.endsWith(":") ? type(next(words)) : null;
        String name = unescape(type == null ? first : beforeColon(first));
        boolean isKept = skip(words, "kept");
        Member member = skip(words, "migrates-to")
                ? new Member(Role.MIGRATED, type, unescape(next(words)))
                : skip(words, "becomes")
                        ? new Member(isKept ? Role.KEPT : Role.FORMER, type, unescape(next(words)))
                        : new Member(
                                isKept ? Role.KEPT : skip(words, "dropped") ? Role.DROPPED : Role.CURRENT, type, "");
        require(words.isEmpty() && members.put(name, member) == null);
        require(
                switch (kind) {
                    case OBJECT, CLASS -> (type == null) == (member.role() == Role.DROPPED);
                    case ENUM, CODEC -> type == null;
                    case SEALED, VALUE -> type != null;
                    case VERSIONS -> type != null && name.matches("[1-9][0-9]{0,2}");
                });
    }

    private WireType type(String word) {
        Deque<String> tokens = new ArrayDeque<>();
        new StringTokenizer(word, "<>,", true).asIterator().forEachRemaining(token -> tokens.add((String) token));
        WireType type = type(tokens, 0);
        require(tokens.isEmpty());
        return type;
    }

    private WireType type(Deque<String> tokens, int depth) {
        String name = next(tokens);
        require(depth < MAX_TYPE_DEPTH && !"<>,".contains(name));
        List<WireType> arguments = new ArrayList<>();
        if (skip(tokens, "<")) {
            do {
                arguments.add(type(tokens, depth + 1));
            } while (skip(tokens, ","));
            require(skip(tokens, ">") && arguments.size() == WireType.arityOf(name));
        }
        return new WireType(name, arguments);
    }

    /** Skips empty lines and comments. */
    private boolean hasLine() {
        while (linesRead < lines.size()
                && (lines.get(linesRead).isBlank() || lines.get(linesRead).startsWith("#"))) {
            linesRead++;
        }
        return linesRead < lines.size();
    }

    private Deque<String> nextLine() {
        return new ArrayDeque<>(List.of(lines.get(linesRead++).strip().split(" +", -1)));
    }

    private String next(Deque<String> words) {
        require(!words.isEmpty());
        return words.remove();
    }

    private static boolean skip(Deque<String> words, String expected) {
        return expected.equals(words.peek()) && words.remove(expected);
    }

    private String beforeColon(String word) {
        require(word.endsWith(":"));
        return word.substring(0, word.length() - 1);
    }

    /** A merge of two branches may leave two lines for one name, of which the comparison would see only one. */
    private void requireFirst(Object group, String name) {
        if (!declaredNames.add(List.of(group, name))) {
            throw new MalformedException(
                    "line " + linesRead + " of the schema declares " + MessageText.quote(name) + " again");
        }
    }

    private void require(boolean isWellFormed) {
        if (!isWellFormed) {
            throw new MalformedException("line " + linesRead + " of the schema is malformed: "
                    + MessageText.quote(lines.get(linesRead - 1)));
        }
    }

    private static <E extends Enum<E>> @Nullable E constant(E[] constants, String word) {
        return Stream.of(constants)
                .filter(each -> word(each).equals(word))
                .findFirst()
                .orElse(null);
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** A name as one word. A percent sign starts the four hex digits of a character, and alone is the empty name. */
    private static String escape(String name) {
        StringBuilder word = new StringBuilder(name.isEmpty() ? "%" : "");
        for (int i = 0; i < name.length(); i++) {
            char next = name.charAt(i);
            boolean isPlain = next > ' ' && next <= '~' && next != '%' && next != ':';
            word.append(isPlain ? String.valueOf(next) : "%" + HexFormat.of().toHexDigits(next));
        }
        return word.toString();
    }

    private static String unescape(String word) {
        return ESCAPED.matcher(word)
                .replaceAll(match -> match.group(1) == null
                        ? ""
                        : Matcher.quoteReplacement(String.valueOf((char) HexFormat.fromHexDigits(match.group(1)))));
    }
}
