package dev.rookery.internal.config;

import dev.rookery.internal.util.MessageText;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * One mapping of a YAML file, whose refusals name the file and the line. Values stay text, so YAML's guesses at types
 * ({@code no}, {@code 010}) and its tags have no effect. Keys are case-insensitive. An environment variable that is
 * named after a key's path overrides the key's value.
 */
final class YamlSection {
    /** Room for any path. An alias repeats a value for a few bytes, so the file's size does not bound the work. */
    private static final int MAX_VALUE_CHARS = 4096;

    private final Path file;
    private final Mark start;
    private final Map<String, NodeTuple> entries = new LinkedHashMap<>();

    private final Map<String, String> environment;
    private final String prefix;

    private YamlSection(
            Path file, Mark start, @Nullable Node node, String what, Map<String, String> environment, String prefix) {
        this.environment = environment;
        this.prefix = prefix;
        this.file = file;
        this.start = start;
        if (!(node instanceof MappingNode mapping)) {
            throw refusal(file, start, what + " must hold entries of the form \"key: value\".");
        }
        for (NodeTuple entry : mapping.getValue()) {
            Mark at = entry.getKeyNode().getStartMark();
            if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                throw refusal(file, at, "A key must be a word.");
            }
            if (entries.put(key.getValue().toLowerCase(Locale.ROOT), entry) != null) {
                throw refusal(file, at, MessageText.quote(key.getValue()) + " is given twice; remove one.");
            }
        }
    }

    /** Parses a file, and returns its top-level mapping. */
    static YamlSection parse(Path file, byte[] content, Map<String, String> environment) {
        Node root;
        try {
            root = new Yaml(new LoaderOptions()).compose(new StringReader(text(file, content)));
        } catch (MarkedYAMLException e) {
            String context = e.getContext() == null || e.getContextMark() == null
                    ? ""
                    : " (" + e.getContext() + " from line "
                            + (e.getContextMark().getLine() + 1) + ")";
            throw refusal(
                    file,
                    e.getProblemMark(),
                    "This is not valid YAML: " + MessageText.line(MessageText.truncate(e.getProblem(), 200)) + context
                            + ".");
        } catch (YAMLException | IllegalArgumentException e) {
            // SnakeYAML throws IllegalArgumentException for an escape beyond Unicode's range.
            throw refusal(
                    file,
                    null,
                    "This is not valid YAML: "
                            + MessageText.line(MessageText.truncate(String.valueOf(e.getMessage()), 200)) + ".");
        }
        if (root == null) {
            throw refusal(file, null, "The file has no settings; \"rookery init\" writes a complete file.");
        }
        return new YamlSection(file, root.getStartMark(), root, "The file", environment, "ROOKERY");
    }

    /**
     * Decodes the file, and replaces no-break spaces with plain ones. Text pasted from a web page can have them, and
     * YAML does not treat them as spaces. No valid value contains one.
     */
    private static String text(Path file, byte[] content) {
        StringWriter text = new StringWriter();
        try (Reader in = new UnicodeReader(new ByteArrayInputStream(content))) {
            in.transferTo(text);
        } catch (IOException e) {
            throw refusal(file, null, "The file is not in UTF-8; save it in that encoding.");
        }
        return text.toString().replaceAll("\\p{Zs}", " ");
    }

    boolean has(String key) {
        return entries.containsKey(key) || isOverridden(key);
    }

    /** The keys in the file, without those that only the environment sets. */
    Set<String> keys() {
        return entries.keySet();
    }

    /** Refuses any other key. */
    void allow(List<String> known) {
        for (String key : keys()) {
            if (!known.contains(key)) {
                throw refusal(
                        key,
                        "There is no setting " + MessageText.quote(key) + " here; the nearest is \""
                                + EnumNames.nearest(key, known) + "\".");
            }
        }
    }

    YamlSection section(String key) {
        NodeTuple entry = required(key);
        return new YamlSection(
                file,
                entry.getKeyNode().getStartMark(),
                entry.getValueNode(),
                MessageText.quote(key),
                environment,
                variable(key));
    }

    /** Reads a value that must be there. The reader refuses it with an {@link IllegalArgumentException}. */
    <T> T value(String key, Function<String, T> reader) {
        if (isOverridden(key)) {
            return at(key, () -> reader.apply(override(key)));
        }
        if (!(required(key).getValueNode() instanceof ScalarNode scalar)
                || scalar.getTag().equals(Tag.NULL)
                || scalar.getValue().isBlank()) {
            throw refusal(key, MessageText.quote(key) + " needs one value.");
        }
        if (scalar.getValue().length() > MAX_VALUE_CHARS) {
            throw refusal(key, MessageText.quote(key) + " has over " + MAX_VALUE_CHARS + " characters; shorten it.");
        }
        return at(key, () -> reader.apply(scalar.getValue().strip()));
    }

    /** Reads a value if it is there. */
    void ifGiven(String key, Consumer<String> reader) {
        if (has(key)) {
            value(key, text -> {
                reader.accept(text);
                return text;
            });
        }
    }

    /** Runs an action, and reports an {@link IllegalArgumentException} from it at the line of the given key. */
    <T> T at(String key, Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException e) {
            throw refusal(key, String.valueOf(e.getMessage()));
        }
    }

    IllegalArgumentException refusal(String key, String sentence) {
        return isOverridden(key)
                ? new IllegalArgumentException("The variable " + variable(key) + ": " + sentence)
                : refusal(file, required(key).getKeyNode().getStartMark(), sentence);
    }

    static IllegalArgumentException refusal(Path file, @Nullable Mark at, String sentence) {
        return new IllegalArgumentException(
                MessageText.line(file.toString()) + (at == null ? "" : ":" + (at.getLine() + 1)) + ": " + sentence);
    }

    private String variable(String key) {
        return prefix + "_" + key.toUpperCase(Locale.ROOT).replace('-', '_');
    }

    /** An empty variable counts as unset, since templates often produce empty variables. */
    private String override(String key) {
        return environment.getOrDefault(variable(key), "").strip();
    }

    private boolean isOverridden(String key) {
        return !override(key).isEmpty();
    }

    private NodeTuple required(String key) {
        NodeTuple entry = entries.get(key);
        if (entry == null) {
            throw refusal(file, start, "The setting \"" + key + "\" is missing; add it.");
        }
        return entry;
    }
}
