package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Client;
import dev.rookery.ClusterConfig;
import dev.rookery.Node;
import dev.rookery.Server;
import dev.rookery.apps.kv.KeyValueStore;
import dev.rookery.internal.testsupport.JavaCommand;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;

/** The library on the oldest versions that the manual names. The build copies them into a directory. */
class OldestLibrariesTest {
    private static final Pattern REPLACED_JAR = Pattern.compile("(netty|slf4j|jackson|snakeyaml|micrometer)-.*");
    private static final Pattern LIBRARY_CLASS =
            Pattern.compile("(io/netty|org/slf4j|com/fasterxml|org/yaml|io/micrometer)/.*");

    /** The command brings its own libraries, and a client uses that loop only with Netty 4.2. */
    private static final Pattern EXEMPT_CLASS =
            Pattern.compile("dev/rookery/internal/(cli/|gateway/|json/|socket/ThreadHandoffEventLoop).*");

    // The tags of a class file's constants.
    private static final int CLASS = 7;
    private static final int FIELD = 9;
    private static final int INTERFACE_METHOD = 11;

    /** Runs in a JVM of its own. */
    static final class Program {
        private Program() {}

        public static void main(String[] args) throws IOException {
            ClusterConfig config = ClusterConfig.load(Path.of(args[0]));
            Node node = config.nodes().get(0);
            try (Server server = Server.start(config, node.name(), new KeyValueStore());
                    Client client = Client.connect(config)) {
                server.publishMetrics(new SimpleMeterRegistry());
                client.call(new KeyValueStore.Put("k", "a"));
                try (Socket stray = new Socket(node.host(), node.port())) {
                    stray.getOutputStream().write("GET /live HTTP/1.1\r\n\r\n".getBytes(US_ASCII));
                    stray.getInputStream().readAllBytes();
                } catch (SocketException reset) {
                    // The node has closed the connection either way.
                }
                System.out.println("value "
                        + client.submit(new KeyValueStore.Append("k", "b")).join());
            }
        }
    }

    @Test
    void aReplicaAndAClientRunAndOutliveAStrayRequest(@TempDir Path directory) throws IOException {
        try (Servers servers = new Servers(directory, 1, 1)) {
            Path log = directory.resolve("log");
            Process program = JavaCommand.withClassPath(
                            classPath().stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)),
                            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
                            Program.class.getName(),
                            List.of(servers.file.toString()))
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            try {
                assertThat(program.onExit()).succeedsWithin(Servers.PATIENCE);
            } finally {
                program.destroyForcibly();
            }
            assertThat(log).content().contains("value ab", "not Rookery's protocol");
            assertThat(program.exitValue()).isZero();
        }
    }

    /** A run meets few of the lines that log or fail, so this looks at every reference in the class files. */
    @Test
    void theyHaveAllThatTheLibraryRefersTo() throws IOException {
        List<URL> urls = new ArrayList<>();
        Set<String> references = new TreeSet<>();
        for (Path entry : classPath()) {
            urls.add(entry.toUri().toURL());
            String name = entry.getFileName().toString();
            if (name.equals("classes")) {
                collectReferences(entry, references);
            } else if (name.startsWith("rookery-") && !name.endsWith("-tests.jar")) {
                try (FileSystem jar = FileSystems.newFileSystem(entry)) {
                    collectReferences(jar.getPath("/"), references);
                }
            }
        }

        assertThat(references).contains("org/slf4j/Logger", "io/netty/channel/nio/NioEventLoopGroup");
        try (URLClassLoader oldest =
                new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThat(references.stream().filter(reference -> !resolves(reference.split(" ", -1), oldest)))
                    .isEmpty();
        }
    }

    private static List<Path> classPath() throws IOException {
        try (Stream<Path> oldest = Files.list(Path.of(System.getProperty("rookery.test.oldest-libraries")))) {
            return Stream.concat(
                            oldest,
                            Stream.of(Servers.CLASSPATH.split(File.pathSeparator))
                                    .map(Path::of)
                                    .filter(entry -> Files.exists(entry)
                                            && !REPLACED_JAR
                                                    .matcher(entry.getFileName().toString())
                                                    .matches()))
                    .toList();
        }
    }

    /** A reference is a class, or a class with a member's name and descriptor. */
    private static void collectReferences(Path root, Set<String> references) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".class")).toList()) {
                ClassReader reader = new ClassReader(Files.readAllBytes(file));
                char[] buffer = new char[reader.getMaxStringLength()];
                for (int item = 1;
                        item < reader.getItemCount()
                                && !EXEMPT_CLASS.matcher(reader.getClassName()).matches();
                        item++) {
                    int at = reader.getItem(item);
                    int tag = at == 0 ? 0 : reader.readByte(at - 1);
                    String reference = tag == CLASS ? reader.readUTF8(at, buffer) : "";
                    if (tag >= FIELD && tag <= INTERFACE_METHOD) {
                        int member = reader.getItem(reader.readUnsignedShort(at + 2));
                        reference = reader.readClass(at, buffer) + " " + reader.readUTF8(member, buffer) + " "
                                + reader.readUTF8(member + 2, buffer);
                    }
                    if (LIBRARY_CLASS.matcher(reference).matches()) {
                        references.add(reference);
                    }
                }
            }
        }
    }

    private static boolean resolves(String[] reference, ClassLoader loader) {
        try {
            Class<?> owner = Class.forName(reference[0].replace('/', '.'), false, loader);
            return reference.length == 1 || members(owner).anyMatch((reference[1] + " " + reference[2])::equals);
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    private static Stream<String> members(Class<?> type) {
        Stream<String> own = Stream.of(
                        Stream.of(type.getDeclaredFields())
                                .map(field -> field.getName() + " " + Type.getDescriptor(field.getType())),
                        Stream.of(type.getDeclaredMethods())
                                .map(method -> method.getName() + " " + Type.getMethodDescriptor(method)),
                        Stream.of(type.getDeclaredConstructors())
                                .map(constructor -> "<init> " + Type.getConstructorDescriptor(constructor)))
                .flatMap(members -> members);
        Class<?> parent = type.isInterface() ? Object.class : type.getSuperclass();
        return Stream.concat(
                own,
                Stream.concat(Stream.<Class<?>>ofNullable(parent), Stream.of(type.getInterfaces()))
                        .flatMap(OldestLibrariesTest::members)
                        .filter(member -> !member.startsWith("<init>")));
    }
}
