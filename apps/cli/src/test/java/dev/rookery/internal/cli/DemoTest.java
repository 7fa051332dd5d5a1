package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.ClusterConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
    /** A service and its workload, as a user would compile them apart. One variant differs from replica to replica. */
    private static final String COUNTER = """
            package shop;

            import dev.rookery.*;
            import dev.rookery.testkit.Workload;
            import java.util.List;

            class Counter extends StateMachine {
                record Next() implements Command<Long> {}

                static class Count extends PRObject { long value; }

                Counter() {
                    stores(Count.class);
                    on(Next.class, next -> write(Count.class, "count").value += step());
                }

                long step() { return 1; }

                static class Wayward extends Counter {
                    @Override long step() { return System.nanoTime() % 1000003; }
                }

                static class Broken extends Counter {
                    @Override long step() { throw new ArithmeticException("out of steps"); }
                }

                static class Doubled extends Counter {
                    Doubled() { on(Next.class, next -> 0L); }
                }

                static class Clicks implements Workload {
                    public List<Command<?>> setUp() { return List.of(); }
                    public int users() { return 4; }
                    public User user(int index, long seed) { return Next::new; }
                }
            }
            """;

    @TempDir
    static Path classes;

    @BeforeAll
    static void compileTheUsersService() throws IOException {
        Path source = Files.writeString(classes.resolve("Counter.java"), COUNTER);
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                Servers.CLASSPATH,
                                "-d",
                                classes.toString(),
                                source.toString()))
                .isZero();
    }

    @Test
    void theDemoSurvivesALeadersCrashAndPrintsOnlyJson() {
        CliCall demo = rookery("demo", "--partitions", 2, "--seconds", 1, "--json");

        assertThat(demo.lines()).hasSize(1);
        assertThat(demo.json().get("commands").longValue()).isPositive();
        assertThat(demo.json().get("commandsPerSecond").doubleValue()).isPositive();
        assertThat(demo.json().get("crashed").textValue()).startsWith("p0r");
        assertThat(demo.json().get("replicasAgree").booleanValue()).isTrue();
    }

    @Test
    void theCoinsAddUpUnderRoundsDelayedExecutionAndCaching() {
        CliCall demo = rookery(
                "demo",
                "coin",
                "--partitions=2",
                "--replicas=1",
                "--seconds=1",
                "--ordering=rounds",
                "--settling=delayed-execution",
                "--caching=speculative");
        assertThat(demo.lines())
                .contains("Across partitions: rounds, delayed-execution, caching speculative, exchange")
                .endsWith("The replicas agree.");
    }

    @Test
    void aUsersServiceRunsFromTheClasspath() {
        CliCall demo = demo("shop.Counter", 1);
        assertThat(demo.lines())
                .startsWith("shop.Counter on 1 partition of 1 replica (bft-smart, auto scheduler)")
                .endsWith("The replicas agree.");
        assertThat(demo.err()).contains("Crashing nothing");
    }

    @Test
    void replicasThatDifferFailTheDemo() {
        CliCall demo = demo("shop.Counter$Wayward", 2);
        assertThat(demo.status()).isEqualTo(1);
        assertThat(demo.out()).contains("The replicas DIFFER.");
    }

    @Test
    void theSimulatorNamesTheCommandAndTheSeedAtWhichAUsersReplicasDiffer() {
        rookery("simulate", "shop.Counter$Wayward", "--classpath", classes, "--workload", "shop.Counter$Clicks")
                .assertFailed(1, "differs is Next", "--seed 1 ");
    }

    @Test
    void aFailedCommandFailsTheDemo() {
        CliCall demo = demo("shop.Counter$Broken", 1);
        assertThat(demo.status()).isEqualTo(1);
        assertThat(demo.err()).contains("out of steps").doesNotContain("\tat ");
    }

    @Test
    void aServiceThatCannotRunIsAWrongCall() {
        rookery("demo", "shop.Counter", "--classpath", classes).assertFailed(2, "--workload");
        demo("shop.Counter$Doubled", 1).assertFailed(2, "has two handlers");
    }

    @Test
    void initNamesAUsersServiceAndItsClasspath(@TempDir Path directory) {
        CliCall init = rookery("init", directory, "--app", "shop.Counter$Wayward", "--classpath", classes);
        assertThat(init.lines().get(1)).endsWith("--node p0r0 --classpath " + classes);
        assertThat(ClusterConfig.load(directory.resolve("cluster.yaml")).app()).hasValue("shop.Counter$Wayward");
    }

    @Test
    void aServerFindsAUsersServiceOnlyWithItsClasspath(@TempDir Path directory) throws IOException {
        try (Servers servers = new Servers(directory, 1, 1)) {
            String file = servers.file.toString();
            Files.writeString(servers.file, Files.readString(servers.file).replace("app: kv", "app: shop.Counter"));
            rookery("server", "--config", file, "--node", "p0r0").assertFailed(2, "shop.Counter", "--classpath");

            servers.rookery("p0r0", "server", "--config", file, "--node", "p0r0", "--classpath", classes.toString());
            servers.awaitAgreement();
            rookery("kv", "--config", file, "get", "k").assertFailed(2, "runs shop.Counter");
        }
    }

    private static CliCall demo(String service, int replicas) {
        return rookery(
                "demo",
                service,
                "--classpath",
                classes,
                "--workload",
                "shop.Counter$Clicks",
                "--replicas",
                replicas,
                "--seconds",
                1);
    }
}
