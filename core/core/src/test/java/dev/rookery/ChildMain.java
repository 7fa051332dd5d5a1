package dev.rookery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.internal.testsupport.JavaCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a test's {@code main} method in a JVM of its own, for a test that needs other JVM options. */
final class ChildMain {
    private ChildMain() {}

    /** Fails with the process's output, which is kept in the directory, unless the process ends with status 0. */
    static void assertSucceeds(Class<?> main, List<String> jvmOptions, Path directory, String... arguments)
            throws IOException, InterruptedException {
        Path output = directory.resolve("output");
        Process process = JavaCommand.of(jvmOptions, main.getName(), List.of(arguments))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean succeeded =
                    process.waitFor(2 * Clusters.PATIENCE.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0;
            assertThat(succeeded).as(Files.readString(output)).isTrue();
        } finally {
            process.destroyForcibly().waitFor();
        }
    }
}
