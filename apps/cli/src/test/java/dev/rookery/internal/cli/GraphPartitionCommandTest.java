package dev.rookery.internal.cli;

import static dev.rookery.internal.cli.CliCall.rookery;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GraphPartitionCommandTest {
    private static final String TWO_TRIANGLES = "6 7\n2 3\n1 3\n1 2 4\n3 5 6\n4 6\n4 5\n";

    @TempDir
    Path directory;

    @Test
    void thePartsGoToStandardOutputAndTheSummaryDoesNot() throws IOException {
        CliCall call = rookery("partition", file(TWO_TRIANGLES), 2);

        assertThat(String.join("", call.lines())).isIn("000111", "111000");
        assertThat(call.err()).contains("6 vertices and 7 edges", "cut 1, balance 1.0000, time");
    }

    @Test
    void withAnOutputFileTheReportHasNoParts() throws IOException {
        Path output = directory.resolve("parts");
        JsonNode report = rookery("partition", file(TWO_TRIANGLES), 2, "--output", output, "--json")
                .json();

        assertThat(Files.readString(output)).isIn("0\n0\n0\n1\n1\n1\n", "1\n1\n1\n0\n0\n0\n");
        assertThat(report.get("cut").asInt()).isOne();
        assertThat(report.get("balance").asDouble()).isOne();
        assertThat(report.has("partOf")).isFalse();
    }

    @Test
    void anEdgeListKeepsItsIds() throws IOException {
        Path edges = file("70 5\n5 900\n");

        assertThat(rookery("partition", edges, 1, "--ids").lines()).containsExactly("5 0", "70 0", "900 0");
        JsonNode report = rookery("partition", edges, 1, "--ids", "--json").json();
        assertThat(report.get("ids")).hasToString("[5,70,900]");
        assertThat(report.get("partOf")).hasToString("[0,0,0]");
    }

    @Test
    void aBoundThatCannotBeMetIsSaid() throws IOException {
        CliCall call = rookery("partition", file("3 0 10\n5\n5\n5\n"), 2, "--json");

        assertThat(call.json().get("balanced").asBoolean()).isFalse();
        call.assertFailed(0, "within a weight of 8");
    }

    @Test
    void badInputIsOneSentence() throws IOException {
        Path graph = file(TWO_TRIANGLES);

        rookery("partition", graph, 0).assertFailed(2, "number of parts");
        rookery("partition", graph, 2, "--imbalance", "NaN").assertFailed(2, "imbalance");
        rookery("partition", graph, 2, "--format", "dot").assertFailed(2, "metis, edges or matrix-market");
        rookery("partition", graph, 2, "--format", "edges").assertFailed(2, "line 4");
        rookery("partition", graph, 2, "--output", graph).assertFailed(2, "overwrite");
        rookery("partition", graph, 2, "--output", directory).assertFailed(1, "Cannot write");
        rookery("partition", directory.resolve("absent"), 2).assertFailed(2, "Cannot read", "absent");
    }

    private Path file(String text) throws IOException {
        return Files.writeString(directory.resolve("input.txt"), text);
    }
}
