package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.testsupport.JavaCommand;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/**
 * Starts the tests' JVMs from a class data sharing archive, since loading classes is most of their work. The first
 * caller of a build makes the archive, in the directory that the system property {@value #PROPERTY} names.
 */
final class ClassArchive {
    private static final String PROPERTY = "rookery.test.class-archive";

    private ClassArchive() {}

    /** Loads the classes that servers and clients use. The argument is an empty directory. */
    public static void main(String[] args) throws IOException {
        // The servers' threads would keep the JVM alive after a failure.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        for (String engine : List.of("raft", "bft-smart")) {
            try (Servers servers = new Servers(Path.of(args[0], engine), 1, 2, "static", "--tls", "--engine", engine)) {
                servers.startAllHere();
                rookery("kv", "--config", servers.file, "put", "k", "v").lines();
            }
        }
        System.exit(0);
    }

    static ProcessBuilder command(List<String> jvmOptions, String mainClass, List<String> arguments)
            throws IOException {
        String home = System.getProperty(PROPERTY);
        if (home == null) {
            return JavaCommand.of(jvmOptions, mainClass, arguments);
        }
        Path directory = Files.createDirectories(Path.of(home));
        String classPath = prepare(directory);
        List<String> options = new ArrayList<>(jvmOptions);
        options.add("-XX:SharedArchiveFile=" + directory.resolve("classes.jsa"));
        return JavaCommand.withClassPath(classPath, options, mainClass, arguments);
    }

    /** Returns the archive's class path. The lock keeps out the other JVMs that run tests. */
    private static synchronized String prepare(Path directory) throws IOException {
        List<Path> entries = Stream.of(Servers.CLASSPATH.split(File.pathSeparator))
                .map(Path::of)
                .filter(Files::exists)
                .toList();
        List<String> jars = new ArrayList<>();
        for (Path entry : entries) {
            jars.add((Files.isDirectory(entry) ? directory.resolve(jars.size() + ".jar") : entry).toString());
        }
        String classPath = String.join(File.pathSeparator, jars);
        String version = Runtime.version() + " " + entries + " " + lastChange(entries);
        Path versionFile = directory.resolve("version");
        try (FileChannel lockFile = FileChannel.open(directory.resolve("lock"), CREATE, WRITE);
                FileLock lock = lockFile.lock()) {
            if (!Files.exists(versionFile) || !Files.readString(versionFile).equals(version)) {
                // An archive takes classes from jars only.
                for (int index = 0; index < entries.size(); index++) {
                    if (Files.isDirectory(entries.get(index))) {
                        pack(entries.get(index), jars.get(index));
                    }
                }
                dump(directory, classPath);
                Files.writeString(versionFile, version);
            }
        }
        return classPath;
    }

    private static long lastChange(List<Path> entries) throws IOException {
        long latest = 0;
        for (Path entry : entries) {
            try (Stream<Path> files = Files.walk(entry)) {
                latest = files.mapToLong(file -> file.toFile().lastModified()).reduce(latest, Math::max);
            }
        }
        return latest;
    }

    private static void pack(Path classes, String jar) {
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "-c0Mf", jar, "-C", classes.toString(), "."))
                .isZero();
    }

    private static void dump(Path directory, String classPath) throws IOException {
        Path log = directory.resolve("dump.log");
        Path archive = directory.resolve("classes.jsa");
        Files.deleteIfExists(archive);
        Process process = JavaCommand.withClassPath(
                        classPath,
                        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:ArchiveClassesAtExit=" + archive),
                        ClassArchive.class.getName(),
                        List.of(Files.createTempDirectory(directory, "clusters").toString()))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(process.onExit())
                    .succeedsWithin(Servers.PATIENCE.multipliedBy(2))
                    .extracting(Process::exitValue)
                    .as("the exit status of the run that wrote %s", log)
                    .isEqualTo(0);
        } finally {
            process.destroyForcibly();
        }
    }
}
