package dev.rookery.benchmarks.process;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;

/** Finds the entries of a child JVM's class path. */
public final class ClassPaths {
    private ClassPaths() {}

    public static List<Path> current() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .toList();
    }

    /** The jar or directory from which this JVM would load the class. */
    public static Path entryOf(String className) throws IOException {
        try {
            return Path.of(Class.forName(className, false, ClassPaths.class.getClassLoader())
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (ClassNotFoundException | URISyntaxException e) {
            throw new IOException("Cannot find the jar of " + className + ".", e);
        }
    }

    /** Copies a jar that is a resource beside {@code owner}, and so on no class path, to the directory. */
    public static Path extract(Class<?> owner, String jar, Path directory) throws IOException {
        try (InputStream bytes = requireNonNull(owner.getResourceAsStream(jar), jar)) {
            Files.copy(bytes, directory.resolve(jar), StandardCopyOption.REPLACE_EXISTING);
        }
        return directory.resolve(jar);
    }
}
