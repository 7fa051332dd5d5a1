package dev.rookery.benchmarks.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.benchmarks.CaseRun;
import dev.rookery.benchmarks.Plot;
import dev.rookery.benchmarks.Suite;
import dev.rookery.internal.cli.Subcommand;
import dev.rookery.internal.cli.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;
import picocli.CommandLine;

class BenchCommandTest {
    private static final String HOSTILE = "</svg><script>'\"&%s";

    @TempDir
    Path directory;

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
        public List<String> quickCases() {
            return cases.subList(0, 1);
        }

        @Override
        public void run(CaseRun run) {
            ran.add(run.caseName() + (run.quick() ? " quickly" : ""));
            run.progress("working");
            run.report("a \"subject\"", 1234.5, "commands/s");
            if (run.caseName().equals("broken")) {
                run.report(HOSTILE, 617.25, "commands/s");
                run.report("unknown", Double.NaN, "commands/s");
                run.report(HOSTILE, 1, HOSTILE);
                run.plot(new Plot(HOSTILE, 1, Map.of(HOSTILE, new Plot.Line(new double[] {1, 2}, new BitSet()))));
                throw new BenchmarkFailedException("The digests differ. " + HOSTILE);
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
                .startsWith("{\"results\":[{\"suite\":\"short\",\"case\":\"two\",\"subject\":\"a \\\"subject\\\"\","
                        + "\"value\":1234.5,\"unit\":\"commands/s\"}],\"failures\":[],");
        assertThat(directory.resolve("results.json")).hasContent(out.toString());
        assertThat(err.toString())
                .contains(
                        "[1/1] short two: working",
                        directory.resolve("report.html").toString());
    }

    @Test
    void aFailedCaseFailsTheCommandAfterTheOthersHaveRun() throws Exception {
        assertThat(bench("long", "--json")).isOne();

        assertThat(printedJson().get("results").findValuesAsText("case")).containsOnly("broken", "three");
        assertThat(printedJson().get("failures").findValuesAsText("case")).containsExactly("broken");
        assertThat(err.toString()).contains("long broken: failed. The digests differ.");
    }

    @Test
    void aQuickRunSaysWhichCasesItLeavesOut() throws Exception {
        assertThat(bench("--quick")).isZero();

        assertThat(ran).containsExactly("one quickly");
        assertThat(err.toString()).contains("short two: left out");
    }

    @Test
    void thePageStatesItsCommandAndHardwareAndShowsAnyTextAsText() throws Exception {
        bench("long", "--case", "broken");

        Document page = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(directory.resolve("report.html").toFile());
        assertThat(page.getElementsByTagName("script").getLength()).isZero();
        assertThat(page.getElementsByTagName("polyline").getLength()).isOne();
        assertThat(page.getDocumentElement().getTextContent())
                .contains(
                        "bench long --case broken --output",
                        MachineDescription.here().hardware(),
                        "The digests differ. " + HOSTILE);
        assertThat(directory.resolve("report.html"))
                .content(UTF_8)
                .contains("style='width: 100.0%'", "style='width: 50.0%'")
                .doesNotContain("NaN%", "src=", "url(")
                .contains(Files.readString(directory.resolve("long-broken-1.svg")));
    }

    @Test
    void aReportThatCannotBeWrittenIsRefusedBeforeAnythingRuns() throws Exception {
        Files.createDirectory(directory.resolve("report.html"));

        assertThatThrownBy(this::bench).isInstanceOf(UsageException.class).hasMessageContaining("--output");
        assertThat(ran).isEmpty();
    }

    @Test
    void anUnknownNameIsRefusedBeforeAnythingRuns() {
        assertThatThrownBy(() -> bench("short", "lung"))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining("short, long");
        assertThatThrownBy(() -> bench("short", "--case", "one", "--case", "three"))
                .isInstanceOf(UsageException.class)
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
                .parseArgs(Stream.concat(Stream.of(arguments), Stream.of("--output", directory.toString()))
                        .toArray(String[]::new));
        return command.call();
    }

    private JsonNode printedJson() throws IOException {
        return new ObjectMapper().readTree(out.toString());
    }
}
