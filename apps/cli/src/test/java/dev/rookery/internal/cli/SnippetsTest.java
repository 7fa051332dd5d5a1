package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The Java in the manual compiles. A page's frame, in {@code snippets}, has {@code $1} where its first block goes. A frame
 * whose public class is {@link Runnable} is also run. */
class SnippetsTest {
    private static final Path ROOT = Path.of("../..");
    private static final Path TUTORIAL = ROOT.resolve("docs/tutorial.md");
    private static final Pattern BLOCK =
            Pattern.compile("^ *```java\n(.*?)^ *```$", Pattern.DOTALL | Pattern.MULTILINE);

    static Stream<Path> pages() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(ROOT.resolve("README.md")));
        pages.addAll(filesIn("docs", ".md"));
        pages.addAll(filesIn("deploy", ".md"));
        return pages.stream()
                .filter(page -> !page.equals(TUTORIAL) && !blocksOf(page).isEmpty());
    }

    @ParameterizedTest
    @MethodSource("pages")
    void aPageCompilesInItsFrame(Path page, @TempDir Path directory) throws Exception {
        String source;
        try (InputStream frame = getClass().getResourceAsStream("/snippets/" + page.getFileName() + ".frame")) {
            assertNotNull(frame, "it has no frame");
            source = new String(frame.readAllBytes(), UTF_8);
        }
        List<String> blocks = blocksOf(page);
        for (int number = blocks.size(); number > 0; number--) {
            assertTrue(source.contains("$" + number), "the frame has no place for block " + number);
            source = source.replace("$" + number, blocks.get(number - 1));
        }
        Matcher name = Pattern.compile("public class (\\w+)").matcher(source);
        String main = name.find() ? name.group(1) : "Page";
        Path file = Files.writeString(directory.resolve(main + ".java"), source);

        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-proc:none", file.toString());
        assertEquals(0, status, errors.toString(UTF_8));
        if (source.contains("implements Runnable")) {
            URL[] classes = {directory.toUri().toURL()};
            try (URLClassLoader loader = new URLClassLoader(classes, getClass().getClassLoader())) {
                ((Runnable) loader.loadClass(main).getConstructor().newInstance()).run();
            }
        }
    }

    @Test
    void theTutorialQuotesItsProject() throws IOException {
        String project = filesIn("docs/example/src", ".java").stream()
                .map(file -> withoutLayout(read(file)))
                .collect(joining());
        assertEquals(
                List.of(),
                blocksOf(TUTORIAL).stream()
                        .filter(block -> !project.contains(withoutLayout(block)))
                        .toList());
    }

    private static String withoutLayout(String code) {
        return code.replaceAll("\\s+", "");
    }

    private static List<String> blocksOf(Path page) {
        return BLOCK.matcher(read(page)).results().map(block -> block.group(1)).toList();
    }

    private static List<Path> filesIn(String directory, String suffix) throws IOException {
        try (Stream<Path> files = Files.walk(ROOT.resolve(directory))) {
            return files.filter(file -> file.toString().endsWith(suffix))
                    .sorted()
                    .toList();
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
