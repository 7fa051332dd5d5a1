package dev.rookery.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rookery.apps.chirper.SocialGraph;
import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.file.BadGraphException;
import dev.rookery.internal.graph.file.GraphFile;
import dev.rookery.internal.graph.file.GraphFormat;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The partitioner's graph files, and the social network's. */
class GraphsFuzzTest extends FuzzTarget {
    private static final String[] METIS = {
        "% A path.\n3 2\n2\n1 3\n2\n", "4 2 111 1\r\n1 5 2 7\r\n1 0 1 7 3 2.0\r\n9 1 2 2\r\n1 1\r\n"
    };
    private static final String[] EDGES = {
        "# Pairs.\n0 1\n1\t20\n20 0\n1 0\n", "\uFEFFfrom,to,weight\n\"7\";8;2147483647\n8,7,1\n"
    };

    private static final String[] MATRICES = {
        "%%MatrixMarket matrix coordinate pattern general\n% A path.\n4 4 3\n1 2\n2 1\n2 3\n",
        "%%MatrixMarket matrix coordinate real symmetric\r\n3 3 2\r\n1 1 -0.5\r\n3 1 2.0e+01\r\n"
    };

    @Override
    List<FuzzedParser<?>> parsers() {
        return List.of(
                graph("METIS", GraphFormat.METIS, Inputs.texts(METIS)),
                graph("edge list", GraphFormat.EDGES, Inputs.texts(EDGES)),
                graph("Matrix Market", GraphFormat.MATRIX_MARKET, Inputs.texts(MATRICES)),
                graph("either", null, Stream.concat(Inputs.texts(METIS), Inputs.texts(EDGES))),
                new FuzzedParser<>(
                        "social graph",
                        List.of(IllegalArgumentException.class),
                        input -> Inputs.fromFile(input, file -> SocialGraph.load(file, SocialGraph.Edges.UNDIRECTED)),
                        graph -> IntStream.range(0, graph.users())
                                .forEach(user ->
                                        assertThat(graph.followers(user)).isEqualTo(graph.followees(user))),
                        Inputs.texts(EDGES[0], "-1, 99999999999999999999 # Wide.\r\n3 3\r")
                                .toList()));
    }

    /** What has been read must come back from METIS's format. */
    private static FuzzedParser<Graph> graph(String name, GraphFormat format, Stream<ByteSlice> seeds) {
        return new FuzzedParser<>(
                name,
                List.of(BadGraphException.class),
                input -> GraphFile.read(Inputs.file(input), format).graph(),
                graph -> {
                    ByteSlice written = write(graph);
                    FuzzedParser.same(
                            write(GraphFile.read(Inputs.file(written), GraphFormat.METIS)
                                    .graph()),
                            written);
                },
                seeds.toList());
    }

    private static ByteSlice write(Graph graph) {
        StringBuilder text = new StringBuilder(graph.vertices() + " " + graph.edges() + " 11\n");
        for (int vertex = 0; vertex < graph.vertices(); vertex++) {
            SortedMap<Integer, Integer> arcs = new TreeMap<>();
            for (int i = 0; i < graph.degree(vertex); i++) {
                arcs.put(graph.neighbor(vertex, i) + 1, graph.edgeWeight(vertex, i));
            }
            text.append(graph.weight(vertex));
            arcs.forEach((neighbor, weight) ->
                    text.append(' ').append(neighbor).append(' ').append(weight));
            text.append('\n');
        }
        return ByteSlice.of(text.toString().getBytes(UTF_8));
    }
}
