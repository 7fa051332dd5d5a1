package dev.rookery.benchmarks.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.rookery.Command;
import dev.rookery.LocalCluster;
import dev.rookery.Node;
import dev.rookery.PRObject;
import dev.rookery.StateMachine;
import dev.rookery.apps.App;
import dev.rookery.benchmarks.command.BenchCommand;
import dev.rookery.internal.cli.UsageException;
import dev.rookery.testkit.Workload;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class AppSuiteTest {
    record Count() implements Command<Integer> {}

    static final class Counter extends StateMachine {
        static final class Total extends PRObject {
            int value;
        }

        Counter() {
            stores(Total.class);
            on(Count.class, count -> ++write(Total.class, "total").value);
        }
    }

    /** Its invariant is broken by its own load. */
    static final class Counting implements Workload {
        @Override
        public List<Command<?>> setUp() {
            return List.of(new Count());
        }

        @Override
        public int users() {
            return 1;
        }

        @Override
        public User user(int index, long seed) {
            return Count::new;
        }

        @Override
        public void check(Caller service) {
            if (service.call(new Count()) > 2) {
                throw new IllegalStateException("It has counted too far.");
            }
        }
    }

    @TempDir
    Path directory;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @Test
    @Execution(CONCURRENT)
    void aUsersServiceIsMeasuredAndThenChecked() throws Exception {
        int status = bench("--app " + Counter.class.getName() + " --workload " + Counting.class.getName()
                + " --replicas 1 --seconds 1");

        assertThat(status).isOne();
        assertThat(out.toString()).contains("commands/s", "rookery-bft-smart, p99");
        assertThat(err.toString()).contains("failed. It has counted too far.");
    }

    @Test
    @Execution(CONCURRENT)
    void aRunningClusterIsLoadedFromItsFileAndAStoppedOneIsToldApart() throws Exception {
        Path file = directory.resolve("cluster.yaml");
        try (LocalCluster cluster = LocalCluster.of(App.KV::newService)
                .replicas(1)
                .configure(settings -> settings.app("kv"))
                .start()) {
            Node node = cluster.config().nodes().get(0);
            Files.writeString(
                    file, """
                    version: 1
                    name: %s
                    app: kv
                    engine: bft-smart
                    nodes:
                      p0r0: {host: "%s", port: %d, engine-port: %d}
                    """.formatted(cluster.config().name(), node.host(), node.port(), node.enginePort()));

            assertThat(bench("--seconds 1 --config", file.toString()))
                    .as("%s", err)
                    .isZero();
            assertThat(cluster.status().nodes().get(0).position()).isGreaterThan(4);
        }

        assertThat(bench("--config", file.toString())).isOne();
        assertThat(err.toString()).contains("cannot serve");
        assertThatThrownBy(() -> bench("--app coin --config", file.toString()))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("runs kv");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --app com.example.Missing         | Cannot find
            --app kv --classpath /no/such.jar --workload Own | of --classpath
            --app kv --seconds 0              | between 1 and
            --app kv --scheduler quick        | --scheduler
            --app kv --skip-set-up            | needs the set-up
            --app kv peers                    | replace the suites
            --config /no/such.yaml            | such.yaml
            --config any.yaml --partitions 2  | --partitions shapes a new cluster
            peers --workers 2                 | --workers has no effect
            peers --workload Own              | --workload has no effect
            """)
    void badInputIsRefusedInOneSentence(String arguments, String cause) {
        assertThatThrownBy(() -> bench(arguments))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(cause);
        assertThat(directory).isEmptyDirectory();
    }

    private int bench(String words, String... more) throws Exception {
        List<String> arguments = new ArrayList<>(List.of("--output", directory.toString()));
        arguments.addAll(List.of(words.split(" ", -1)));
        arguments.addAll(List.of(more));
        BenchCommand command = new BenchCommand();
        new CommandLine(command)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .parseArgs(arguments.toArray(String[]::new));
        return command.call();
    }
}
