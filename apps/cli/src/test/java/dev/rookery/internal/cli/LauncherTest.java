package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher script in a project of its own, with stand-ins for Maven and the JVM that tell how they were called. */
class LauncherTest {
    private static final String MVN = """
            #!/bin/sh
            echo "$*" >> "$TOOLS/builds"
            echo "chatter on standard output"
            while [ -e "$TOOLS/hold" ]; do sleep 0.05; done
            if grep -q broken apps/cli/src/main/Main.java; then echo "[ERROR] Main.java is broken"; exit 1; fi
            for module in apps/cli benchmarks; do
              mkdir -p $module/target/dependency
              cp apps/cli/src/main/Main.java $module/target/main.jar
            done
            """;
    private static final String JAVA = """
            #!/bin/sh
            printf '%s\\n' $$ "$@"
            """;

    @TempDir
    Path directory;

    private Path project;
    private Path tools;
    private final List<Process> started = new ArrayList<>();

    @BeforeEach
    void layOutAProject() throws IOException {
        project = directory.resolve("my project");
        tools = directory.resolve("tools");
        script(project.resolve("rookery"), Files.readString(Path.of("../../rookery")));
        script(tools.resolve("bin/mvn"), MVN);
        script(tools.resolve("bin/java"), JAVA);
        write(tools.resolve("builds"), "");
        write(project.resolve("pom.xml"), "<project/>");
        write(project.resolve("apps/cli/src/main/Main.java"), "first");
    }

    @AfterEach
    void endWhatStillRuns() throws IOException {
        Files.deleteIfExists(tools.resolve("hold"));
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Test
    void itBuildsOnceAndBecomesTheJvmWithItsArgumentsIntact() throws Exception {
        Process first = start("kv", "put", "two words", "*", "$HOME");
        CliCall call = finish(first);
        assertThat(call.lines())
                .startsWith(Long.toString(first.pid()))
                .anyMatch(word -> word.matches("-Drookery.launcher=.*rookery"))
                .endsWith(Main.class.getName(), "kv", "put", "two words", "*", "$HOME");
        assertThat(call.err()).contains("Building");

        assertThat(finish(start("status")).err()).isEmpty();
        assertThat(builds()).singleElement().asString().contains("-pl apps/cli").doesNotContain("install");
    }

    @Test
    void aChangedSourceGivesNewJarsAndLeavesTheOldOnesToRunningServers() throws Exception {
        Path before = jars();
        write(project.resolve("apps/cli/src/test/MainTest.java"), "not a source of the command");
        write(project.resolve("benchmarks/src/main/Bench.java"), "nor this");
        assertThat(jars()).isEqualTo(before);

        write(project.resolve("apps/cli/src/main/Main.java"), "again");
        assertThat(jars().resolve("main.jar")).hasContent("again");
        assertThat(before.resolve("main.jar")).hasContent("first");
    }

    @Test
    void onlyBenchRunsOnTheBenchmarksJars() throws Exception {
        assertThat(finish(start("bench", "--list")).out()).contains("/launcher/benchmarks-");
        assertThat(finish(start("server", "--node", "bench")).out()).contains("/launcher/cli-");
    }

    @Test
    void manyThatStartAtOnceShareOneBuild() throws Exception {
        write(tools.resolve("hold"), "");
        Process builder = start("server");
        await().atMost(Servers.PATIENCE).until(() -> !builds().isEmpty());
        List<Process> waiting = List.of(start("server"), start("server"), start("server"));
        for (Process process : waiting) {
            assertThat(process.errorReader().readLine()).startsWith("Waiting for process " + builder.pid());
        }
        Files.delete(tools.resolve("hold"));

        for (Process process : started) {
            assertThat(finish(process).lines()).endsWith("server");
        }
        assertThat(builds()).hasSize(1);
    }

    @Test
    void aKilledBuildDoesNotHoldUpTheNext() throws Exception {
        write(tools.resolve("hold"), "");
        Process builder = start("server");
        await().atMost(Servers.PATIENCE).until(() -> !builds().isEmpty());
        List<ProcessHandle> children = builder.descendants().toList();
        builder.destroyForcibly().waitFor();
        children.forEach(ProcessHandle::destroyForcibly);
        Files.delete(tools.resolve("hold"));

        assertThat(finish(start("server")).lines()).endsWith("server");
    }

    @Test
    void aFailedBuildShowsItsErrorAndRunsNoOlderJars() throws Exception {
        jars();
        write(project.resolve("apps/cli/src/main/Main.java"), "broken");
        CliCall call = finish(start("demo"));

        assertThat(call.status()).isEqualTo(1);
        assertThat(call.out()).isEmpty();
        assertThat(call.err()).contains("Main.java is broken", "build.log");
    }

    private Path jars() throws Exception {
        return Path.of(finish(start("jars")).lines().get(0));
    }

    private List<String> builds() throws IOException {
        return Files.readAllLines(tools.resolve("builds"));
    }

    private Process start(String... args) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.concat(Stream.of(project.resolve("rookery").toString()), Arrays.stream(args))
                                .toList())
                .directory(directory.toFile());
        builder.environment()
                .putAll(Map.of(
                        "TOOLS",
                        tools.toString(),
                        "JAVA_HOME",
                        tools.toString(),
                        "PATH",
                        tools.resolve("bin") + File.pathSeparator + System.getenv("PATH")));
        Process process = builder.start();
        started.add(process);
        return process;
    }

    private static CliCall finish(Process process) throws Exception {
        return new CliCall(
                process.waitFor(),
                new String(process.getInputStream().readAllBytes(), UTF_8),
                new String(process.getErrorStream().readAllBytes(), UTF_8));
    }

    private static void script(Path file, String text) throws IOException {
        Files.setPosixFilePermissions(write(file, text), PosixFilePermissions.fromString("rwx------"));
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }
}
