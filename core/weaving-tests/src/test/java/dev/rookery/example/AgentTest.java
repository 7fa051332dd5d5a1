package dev.rookery.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.Client;
import dev.rookery.LocalCluster;
import dev.rookery.internal.testsupport.JavaCommand;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.aspectj.weaver.loadtime.Agent;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the ring as plain javac leaves it, in a JVM of its own. */
class AgentTest {
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @TempDir
    static Path unwoven;

    @BeforeAll
    static void compile() {
        String source = "src/main/java/dev/rookery/example/Ring.java";
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", CLASS_PATH, "-d", unwoven.toString(), source))
                .isZero();
    }

    @Test
    void theAgentWeavesAServiceAsItIsLoaded() throws Exception {
        Path agent = Path.of(
                Agent.class.getProtectionDomain().getCodeSource().getLocation().toURI());

        assertThat(run("-javaagent:" + agent)).contains("ring [1, 3, 4]");
    }

    @Test
    void aServiceThatLacksWeavingIsToldHowToAddIt() throws Exception {
        assertThat(run())
                .contains("Ring$Node must be woven", "rookery-weaving", "-javaagent")
                .doesNotContain("ring [");
    }

    private static String run(String... options) throws Exception {
        List<String> jvmOptions = new ArrayList<>(List.of(options));
        jvmOptions.add("-XX:TieredStopAtLevel=1");
        Path output = Files.createTempFile(unwoven, "output", ".txt");
        Process process = JavaCommand.of(List.of(unwoven), jvmOptions, Main.class.getName(), List.of())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            process.waitFor();
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }

    static final class Main {
        private Main() {}

        public static void main(String[] arguments) {
            try (LocalCluster cluster =
                            LocalCluster.of(Ring::new).partitions(2).replicas(1).start();
                    Client client = cluster.clientBuilder()
                            .timeout(Duration.ofSeconds(90))
                            .connect()) {
                client.call(new Ring.Add(List.of(3, 1, 4, 2)));
                client.call(new Ring.Remove(2));
                System.out.println("ring " + client.call(new Ring.Walk()));
            }
        }
    }
}
