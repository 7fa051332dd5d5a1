package dev.rookery.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rookery.cli.BadCall;
import dev.rookery.cli.Subcommand;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class BenchCommandTest {
    private final List<String> ran = new ArrayList<>();
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final List<Suite> suites = List.of(
            new Stub("short", true, List.of("one", "two"), ran),
            new Stub("long", false, List.of("broken", "three"), ran));

    private record Stub(String name, boolean runsByDefault, List<String> cases, List<String> ran) implements Suite {
        @Override
        public String description() {
            return "About " + name + ".";
        }

        @Override
        public void run(Run run) {
            ran.add(run.caseName() + (run.quick() ? " quickly" : ""));
            run.progress("working");
            run.report("a \"subject\"", 1234.5, "commands/s");
            if (run.caseName().equals("broken")) {
                throw new BenchmarkFailedException("The digests differ.");
            }
        }
    }

    @Test
    void withoutNamesItRunsTheDefaultSuitesAndPrintsATable() throws Exception {
        assertThat(bench()).isZero();

        assertThat(ran).containsExactly("one", "two");
        assertThat(out.toString().lines())
                .containsExactly(
                        "SUITE  CASE  SUBJECT      VALUE  UNIT",
                        "short  one   a \"subject\"  1,235  commands/s",
                        "short  two   a \"subject\"  1,235  commands/s");
    }

    @Test
    void jsonIsOneObjectAndProgressGoesToStandardError() throws Exception {
        assertThat(bench("short", "--case", "two", "--quick", "--json")).isZero();

        assertThat(ran).containsExactly("two quickly");
        assertThat(out.toString().strip())
                .isEqualTo("{\"results\":[{\"suite\":\"short\",\"case\":\"two\",\"subject\":\"a \\\"subject\\\"\","
                        + "\"value\":1234.5,\"unit\":\"commands/s\"}]}");
        assertThat(err.toString()).contains("short two: working");
    }

    @Test
    void aFailedCaseFailsTheCommandAfterTheOthersHaveRun() throws Exception {
        assertThat(bench("long", "--json")).isOne();

        assertThat(printedJson().findValuesAsText("case")).containsExactly("broken", "three");
        assertThat(err.toString()).contains("long broken: failed. The digests differ.");
    }

    @Test
    void anUnknownNameIsRefusedBeforeAnythingRuns() {
        assertThatThrownBy(() -> bench("short", "lung"))
                .isInstanceOf(BadCall.class)
                .hasMessageContaining("short, long");
        assertThatThrownBy(() -> bench("short", "--case", "one", "--case", "three"))
                .isInstanceOf(BadCall.class)
                .hasMessageContaining("three");

        assertThat(ran).isEmpty();
        assertThat(out.toString()).isEmpty();
    }

    @Test
    void listNamesEverySuiteAndThenTheCasesOfOne() throws Exception {
        bench("--list");
        bench("--list", "long");

        assertThat(ran).isEmpty();
        assertThat(out.toString().lines())
                .containsExactly(
                        "short  default  About short.", "long            About long.", "long  broken", "long  three");
    }

    @Test
    void listAlsoSpeaksJson() throws Exception {
        bench("--list", "--json");

        assertThat(printedJson().at("/suites/1/cases/0").asText()).isEqualTo("broken");
    }

    @Test
    void theRookeryCommandFindsBench() {
        assertThat(ServiceLoader.load(Subcommand.class)).hasAtLeastOneElementOfType(BenchCommand.class);
    }

    private int bench(String... arguments) throws Exception {
        BenchCommand command = new BenchCommand(suites);
        new CommandLine(command)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .parseArgs(arguments);
        return command.call();
    }

    private JsonNode printedJson() throws IOException {
        return new ObjectMapper().readTree(out.toString());
    }
}
