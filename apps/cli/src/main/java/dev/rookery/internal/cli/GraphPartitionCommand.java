package dev.rookery.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.rookery.internal.config.EnumNames;
import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Partition;
import dev.rookery.internal.graph.Partitioner;
import dev.rookery.internal.graph.file.BadGraphException;
import dev.rookery.internal.graph.file.GraphFile;
import dev.rookery.internal.graph.file.GraphFormat;
import dev.rookery.internal.util.MessageText;
import java.io.BufferedWriter;
import java.io.FileWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@CommandLine.Command(
        name = "partition",
        description = "Cuts a graph into K parts of equal weight, and writes one part number for each vertex.",
        sortOptions = false)
final class GraphPartitionCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(
            index = "0",
            paramLabel = "GRAPH",
            description = "A file in METIS's or Matrix Market's format, or with an edge on each line.")
    Path file;

    @Parameters(index = "1", paramLabel = "K", description = "The number of parts.")
    int parts;

    @Option(
            names = "--imbalance",
            paramLabel = "SHARE",
            description = "How far a part may exceed the mean weight. Default: 0.03.")
    double imbalance = Goal.DEFAULT_IMBALANCE;

    @Option(names = "--seed", paramLabel = "N", description = "The same seed gives the same result. Default: 1.")
    long seed = 1;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "metis, edges or matrix-market. Default: by the file's name and first lines.")
    @Nullable
    String format;

    @Option(
            names = "--output",
            paramLabel = "FILE",
            description = "Where to write the part numbers. Default: standard output.")
    @Nullable
    Path output;

    @Option(names = "--ids", description = "Puts each vertex's id before its part number.")
    boolean ids;

    @Option(names = "--json", description = "Prints one JSON object.")
    boolean json;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Goal goal = ArgumentChecks.checked(() -> new Goal(parts, imbalance, seed));
        GraphFile input = read();
        if (output != null && Files.exists(output) && Files.isSameFile(output, file)) {
            throw new UsageException("--output would overwrite the graph; name another file.");
        }
        long start = System.nanoTime();
        Partition partition = Partitioner.multilevel().partition(input.graph(), goal);
        double seconds = (System.nanoTime() - start) / 1e9;

        PrintWriter out = spec.commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        if (output != null) {
            save(input, partition, output);
        }
        if (json) {
            out.println(Json.write(report(input, partition, seconds)));
        } else if (output != null) {
            out.println(summary(input, partition, seconds));
        } else {
            write(input, partition, out);
            err.println(summary(input, partition, seconds));
        }
        if (!partition.balanced()) {
            err.println("No way was found to keep every part within a weight of " + goal.maxPartWeight(input.graph())
                    + ", since single vertices are too heavy; use fewer parts, or a larger --imbalance.");
        }
        return 0;
    }

    private GraphFile read() {
        try {
            return GraphFile.read(file, format == null ? null : format(format));
        } catch (BadGraphException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    private static GraphFormat format(String name) {
        return Arrays.stream(GraphFormat.values())
                .filter(format -> EnumNames.of(format).equals(name))
                .findAny()
                .orElseThrow(() -> new UsageException(
                        "There is no format " + MessageText.quote(name) + "; use metis, edges or matrix-market."));
    }

    private void save(GraphFile input, Partition partition, Path target) {
        try (Writer out = new BufferedWriter(new FileWriter(target.toFile(), UTF_8))) {
            write(input, partition, out);
        } catch (IOException e) {
            throw new CliException("Cannot write the parts: " + e.getMessage() + ".");
        }
    }

    private void write(GraphFile input, Partition partition, Writer out) throws IOException {
        for (int v = 0; v < input.graph().vertices(); v++) {
            out.write((ids ? input.idOf(v) + " " : "") + partition.partOf(v) + "\n");
        }
        out.flush();
    }

    private String summary(GraphFile input, Partition partition, double seconds) {
        return String.format(
                Locale.ROOT,
                "%d vertices and %d edges, read as %s, in %d parts: cut %d, balance %.4f, time %.3f s.",
                input.graph().vertices(),
                input.graph().edges(),
                input.format().description(),
                parts,
                partition.cut(),
                partition.balance(),
                seconds);
    }

    private ObjectNode report(GraphFile input, Partition partition, double seconds) {
        ObjectNode report = JsonNodeFactory.instance
                .objectNode()
                .put("format", EnumNames.of(input.format()))
                .put("vertices", input.graph().vertices())
                .put("edges", input.graph().edges())
                .put("parts", parts)
                .put("cut", partition.cut())
                .put("balance", partition.balance())
                .put("balanced", partition.balanced())
                .put("seconds", seconds);
        if (output == null) {
            report.putPOJO("partOf", partition.toArray());
            if (ids) {
                report.putPOJO(
                        "ids",
                        IntStream.range(0, input.graph().vertices())
                                .mapToLong(input::idOf)
                                .toArray());
            }
        }
        return report;
    }
}
