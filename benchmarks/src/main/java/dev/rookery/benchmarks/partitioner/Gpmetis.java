package dev.rookery.benchmarks.partitioner;

import dev.rookery.benchmarks.BenchmarkFailedException;
import dev.rookery.internal.graph.Goal;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.Partition;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** METIS's own program on one graph, with its defaults but for the imbalance. */
final class Gpmetis {

    private static final Pattern TIME = Pattern.compile("Partitioning:\\s+([0-9.]+) sec");

    private final Path program;
    private final Graph graph;
    private final Path file;

    Gpmetis(Path program, Graph graph, Path directory) throws IOException {
        this.program = program;
        this.graph = graph;
        file = directory.resolve("input.graph");
        write(graph, file);
    }

    static Optional<Path> installed() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .map(directory -> Path.of(directory, "gpmetis"))
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** The time is the one that it reports. Cut and balance are measured here. */
    TimedPartition partition(Goal goal) throws IOException, InterruptedException {
        Path log = file.resolveSibling("gpmetis.log");
        Process process = new ProcessBuilder(
                        program.toString(),
                        "-ufactor=" + Math.round(1000 * goal.imbalance()),
                        "-seed=" + goal.seed(),
                        file.toString(),
                        String.valueOf(goal.parts()))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            process.waitFor();
        } finally {
            process.destroyForcibly();
        }
        Matcher time = TIME.matcher(Files.readString(log));
        if (process.exitValue() != 0 || !time.find()) {
            throw new BenchmarkFailedException("gpmetis did not partition the graph.");
        }
        try (Stream<String> lines = Files.lines(Path.of(file + ".part." + goal.parts()))) {
            Partition partition =
                    Partition.of(graph, goal, lines.mapToInt(Integer::parseInt).toArray());
            return new TimedPartition(partition, 1000 * Double.parseDouble(time.group(1)));
        }
    }

    static void write(Graph graph, Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write(graph.vertices() + " " + graph.edges() + " 011\n");
            for (int v = 0; v < graph.vertices(); v++) {
                out.write(Long.toString(graph.weight(v)));
                for (int i = 0; i < graph.degree(v); i++) {
                    out.write(" " + (graph.neighbor(v, i) + 1) + " " + graph.edgeWeight(v, i));
                }
                out.write('\n');
            }
        }
    }
}
