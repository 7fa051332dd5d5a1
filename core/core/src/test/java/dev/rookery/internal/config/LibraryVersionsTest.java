package dev.rookery.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryVersionsTest {
    private static final String COMMON = "io/netty/util/Version.class";
    private static final String BUFFER = "io/netty/buffer/ByteBuf.class";

    @TempDir
    Path directory;

    @Test
    void anOldLibraryIsNamedWithBothVersions() throws IOException {
        assertThat(problemWith(jar(COMMON, "io.netty/netty-common", "4.1.99.Final")))
                .isEqualTo("Rookery needs netty-common 4.1.100 or later, but the class path has 4.1.99.Final;"
                        + " raise that version in your build.");
        assertThat(problemWith(jar("org/slf4j/Logger.class", "org.slf4j/slf4j-api", "1.7.5")))
                .contains("slf4j-api 1.7.30", "1.7.5");
        assertThat(problemWith(jar(COMMON, "io.netty/netty-common", "4.1.100.Final")))
                .isNull();
    }

    @Test
    void twoLinesOfNettyAreRefused() throws IOException {
        URL common = jar(COMMON, "io.netty/netty-common", "4.2.1.Final");

        assertThat(problemWith(common, jar(BUFFER, "io.netty/netty-buffer", "4.1.120.Final")))
                .contains("mixes netty-common 4.2.1.Final with netty-buffer 4.1.120.Final");
        assertThat(problemWith(common, jar(BUFFER, "io.netty/netty-buffer", "4.2.2.Final")))
                .isNull();
    }

    @Test
    void aRelocatedCopyAndAJarWithoutItsVersionPass() throws IOException {
        assertThat(problemWith(
                        jar("shaded/" + COMMON, "io.netty/netty-common", "4.0.1.Final"),
                        jar(COMMON, "com.example/shop", "1.0")))
                .isNull();
    }

    private static String problemWith(URL... jars) throws IOException {
        try (URLClassLoader loader = new URLClassLoader(jars, null)) {
            return LibraryVersions.problemIn(loader);
        }
    }

    private URL jar(String classFile, String artifact, String version) throws IOException {
        Path file = directory.resolve(version + ".jar");
        try (FileSystem jar = FileSystems.newFileSystem(file, Map.of("create", "true"))) {
            for (String entry : new String[] {classFile, "META-INF/maven/" + artifact + "/pom.properties"}) {
                Files.createDirectories(jar.getPath(entry).getParent());
                Files.writeString(jar.getPath(entry), "version=" + version);
            }
        }
        return file.toUri().toURL();
    }
}
