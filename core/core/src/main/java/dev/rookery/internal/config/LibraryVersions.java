package dev.rookery.internal.config;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Refuses libraries that would fail only later, as when a framework's BOM has chosen their versions. */
public final class LibraryVersions {
    /** An artifact, the file of one of its classes, and the oldest version that is tested. */
    private record Library(String group, String artifact, String classFile, String least) {}

    /** @param jar the start of the URLs of the files in the jar */
    private record Found(Library library, String jar, String version) {}

    private static final String NETTY = "io.netty";
    private static final String LEAST_NETTY = "4.1.100";
    private static final String JACKSON = "com.fasterxml.jackson.core";
    private static final String LEAST_JACKSON = "2.17.0";

    private static final List<Library> LIBRARIES = List.of(
            new Library(NETTY, "netty-common", "io/netty/util/Version.class", LEAST_NETTY),
            new Library(NETTY, "netty-buffer", "io/netty/buffer/ByteBuf.class", LEAST_NETTY),
            new Library(NETTY, "netty-transport", "io/netty/channel/Channel.class", LEAST_NETTY),
            new Library(NETTY, "netty-handler", "io/netty/handler/ssl/SslHandler.class", LEAST_NETTY),
            new Library("org.slf4j", "slf4j-api", "org/slf4j/Logger.class", "1.7.30"),
            new Library(
                    JACKSON, "jackson-annotations", "com/fasterxml/jackson/annotation/JsonAlias.class", LEAST_JACKSON),
            new Library(JACKSON, "jackson-databind", "com/fasterxml/jackson/databind/JavaType.class", LEAST_JACKSON),
            new Library("org.yaml", "snakeyaml", "org/yaml/snakeyaml/Yaml.class", "2.0"));

    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,9}");
    private static final @Nullable String PROBLEM = problemIn(LibraryVersions.class.getClassLoader());

    private LibraryVersions() {}

    /** Throws an {@link IllegalStateException} that names an unfit library. */
    public static void requireFit() {
        if (PROBLEM != null) {
            throw new IllegalStateException(PROBLEM);
        }
    }

    /** A library that does not tell its version passes, as in a jar that was repackaged without that file. */
    static @Nullable String problemIn(ClassLoader loader) {
        Found netty = null;
        for (Library library : LIBRARIES) {
            Found found = find(library, loader);
            if (found == null) {
                continue;
            }
            if (Arrays.compare(numbers(found.version(), 3), numbers(library.least(), 3)) < 0) {
                return "Rookery needs " + library.artifact() + " " + library.least()
                        + " or later, but the class path has " + found.version()
                        + "; raise that version in your build.";
            }
            if (library.group().equals(NETTY)) {
                // A merged jar may also hold the versions of the relocated copy of Netty that Ratis brings.
                if (netty != null
                        && !netty.jar().equals(found.jar())
                        && !Arrays.equals(numbers(netty.version(), 2), numbers(found.version(), 2))) {
                    return "The class path mixes " + netty.library().artifact() + " " + netty.version() + " with "
                            + library.artifact() + " " + found.version() + "; import one netty-bom in your build.";
                }
                netty = found;
            }
        }
        return null;
    }

    /** Looks only in the jar that has the class, since other jars may hold relocated copies of the library. */
    private static @Nullable Found find(Library library, ClassLoader loader) {
        URL classFile = loader.getResource(library.classFile());
        String location = classFile == null ? "" : classFile.toString();
        if (!location.endsWith(library.classFile())) {
            return null;
        }
        String jar =
                location.substring(0, location.length() - library.classFile().length());
        String file = jar + "META-INF/maven/" + library.group() + "/" + library.artifact() + "/pom.properties";
        try (InputStream in = URI.create(file).toURL().openStream()) {
            Properties properties = new Properties();
            properties.load(in);
            String version = properties.getProperty("version");
            return version == null ? null : new Found(library, jar, version);
        } catch (IOException | IllegalArgumentException unknown) {
            return null;
        }
    }

    /** The first numbers of a version, with zero for those that it lacks. */
    private static int[] numbers(String version, int count) {
        return Arrays.copyOf(
                NUMBER.matcher(version)
                        .results()
                        .mapToInt(number -> Integer.parseInt(number.group()))
                        .toArray(),
                count);
    }
}
