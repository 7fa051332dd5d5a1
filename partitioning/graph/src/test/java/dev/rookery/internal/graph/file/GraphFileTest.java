package dev.rookery.internal.graph.file;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rookery.internal.graph.Graph;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In these tables a slash ends a line, and a graph is told as its vertices' weights and then its edges. */
class GraphFileTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3 2/2/1 3/2/                              | 1 1 1 1-2:1 2-3:1
            3 2 0/2/3 1/2                             | 1 1 1 1-2:1 2-3:1
            3 2 1/2 7/1 7 3 8/2 8/                    | 1 1 1 1-2:7 2-3:8
            3 2 10/4 2/0 1 3/6 2/                     | 4 0 6 1-2:1 2-3:1
            3 2 011 1/4 2 7/5 1 7 3 8/6 2 8/          | 4 5 6 1-2:7 2-3:8
            3 2 100/9 2/9 1 3/9 2/                    | 1 1 1 1-2:1 2-3:1
            2 1 111/9 4 2 7/9 5 1 7/                  | 4 5 1-2:7
            % top//4 1//% inside/ 3\t/2///% end//     | 1 1 1 1 2-3:1
            3 3/2 3/1 3/1 2/                          | 1 1 1 1-2:1 1-3:1 2-3:1
            2 1 10/7 2/9 1/                           | 7 9 1-2:1
            \uFEFF2 1/2/1/                            | 1 1 1-2:1
            """)
    void readsMetisFiles(String text, String graph) throws Exception {
        assertReads(text, GraphFormat.METIS, graph);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 1/1 2/                                  | 1 1 1 0-1:1 1-2:1
            1 2/2 3/                                  | 1 1 1 1-2:1 2-3:1
            9 2/2 30/                                 | 1 1 1 2-9:1 2-30:1
            '# both ways/0\t1/1\t0//1\t1/5\t5'        | 1 1 1 0-1:1
            from,to,weight/0,1,3/1,0,4.0/             | 1 1 0-1:7
            1;9000000000/                             | 1 1 1-9000000000:1
            "a","b"/"1","2"/                          | 1 1 1-2:1
            node 1,node 2/1,2/                        | 1 1 1-2:1
            Über;Unter/1;2/                           | 1 1 1-2:1
            '#NODES 2/#TODO! sort/####/#3 4/1 2'      | 1 1 1-2:1
            """)
    void readsEdgeLists(String text, String graph) throws Exception {
        assertReads(text, GraphFormat.EDGES, graph);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            % nothing/                   | 1 | the header is missing
            3/                           | 1 | the number of edges is missing
            -3 2/                        | 1 | the number of vertices must be a whole number from 0 to 268435456, not "-3"
            2 1 2/                       | 1 | the format code must have only the digits 0 and 1
            2 1 10 2/                    | 1 | only one constraint
            2 1 10 1 1/                  | 1 | more than four fields
            %/3 1/2/1 3/2/               | 2 | the header says 1 edges, but the file has 2
            200000000 1/2/1/             | 3 | the file ends after 2 of the header's 200000000 vertices
            2 1/2/1/1/                   | 4 | more lines than the header's 2 vertices
            2 1/2/3/                     | 3 | a neighbour must be a whole number from 1 to 2, not "3"
            2 1/0/1/                     | 2 | from 1 to 2, not "0"
            2 1/2/1x/                    | 3 | not "1x"
            2 1/18446744073709551618/1/  | 2 | not "18446744073709551618"
            2 1/1 2/1/                   | 2 | vertex 1 lists itself
            2 1/2 2/1/                   | 2 | vertex 1 lists 2 twice
            3 1/2/%/3/2/                 | 2 | vertex 1 lists 2, but vertex 2 on line 4 does not list 1
            2 1 1/2 5/1 6/               | 2 | has weight 5 here and 6 on line 3
            2 1 1/2/1 6/                 | 2 | an edge's weight is missing
            2 1 1/2 0/1 0/               | 2 | an edge's weight must be a whole number from 1
            2 0 10/5//                   | 3 | the vertex's weight is missing
            """)
    void aBadMetisFileGetsItsLineAndCause(String text, int line, String cause) {
        assertThatThrownBy(() -> read("g.graph", text.replace("/", "\r\n")))
                .hasMessageContainingAll("g.graph, line " + line + ": ", cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            from to/                     | 1 | the file has no edges
            weight,from,to/5,0,1/        | 1 | the weight must be the third column
            0 1/2/                       | 2 | the second vertex is missing
            0 1/ann bob/                 | 2 | not "ann"
            0 1/1 2 3/                   | 2 | the edge on line 1 has no weight
            0 1 3/1 2/                   | 2 | the edge's weight is missing
            0 1 0.5/                     | 1 | not "0.5"
            0;1;0,5/                     | 1 | more than two vertices and a weight
            4 4/2 4/1 3/                 | 3 | the file ends after 2
            3 3/2 3/1 9/1 2/             | 3 | not "9" (read as METIS's format)
            """)
    void aBadFileOfAnyNameIsNotMisread(String text, int line, String cause) {
        assertThatThrownBy(() -> read("g.txt", text.replace("/", "\n")))
                .hasMessageContainingAll("g.txt, line " + line + ": ", cause);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "#N/A,2",
                "\"#REF!\";\"#REF!\"",
                "#DIV/0!\t1",
                "#NAME?",
                "#NV;2",
                "#¡VALOR!;2",
                "#####,2",
                "NaN\t1",
                "NA,NA",
                "null 2",
                "ann,2"
            })
    void aRowWithoutAnIdIsNeitherACommentNorTitles(String row) {
        assertThatThrownBy(() -> read("g.txt", row + "\n0,1\n"))
                .hasMessageContaining("line 1: the first vertex must be");
        // The row lies across the end of the reader's buffer.
        assertThatThrownBy(() -> read("g.txt", "0,1\n".repeat(16_383) + " " + row + "\n1,2\n"))
                .hasMessageContaining("line 16384: the first vertex must be");
    }

    @Test
    void aColumnOfRowNumbersIsNotTakenForVertices() {
        assertThatThrownBy(() -> read("g.csv", ",source,target\n0,5,6\n")).hasMessageContaining("row numbers");
        assertThatThrownBy(() -> read("g.csv", "id,source,target\n0,5,6\n")).hasMessageContaining("first two columns");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pattern symmetric/% note/4 4 2/2 1/4 2/             | 1 1 1 1 1-2:1 2-4:1
            pattern general/3 3 3/1 2/2 1/3 3/                  | 1 1 1 1-2:1
            pattern general/2 2 1/1 2 -0.5/                     | 1 1 1-2:1
            integer general/2 2 2/1 2 3/2 1 4/                  | 1 1 1-2:7
            REAL symmetric//2 2 2/1 1 -0.5/2 1 1.200e+01/       | 1 1 1-2:12
            """)
    void readsMatrixMarketFiles(String text, String graph) throws Exception {
        assertReads("%%MatrixMarket matrix coordinate " + text, GraphFormat.MATRIX_MARKET, graph);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            array real general/1 1/5/                           | 1 | dense arrays are not supported
            coordinate complex hermitian/2 2 1/2 1 1 1/         | 1 | complex weight
            coordinate pattern general/2 3 1/1 3/               | 2 | 2 rows and 3 columns
            coordinate pattern general/99999999 99999999 0/     | 2 | rows are empty
            coordinate pattern general/2 2 2/1 2/               | 3 | ends after 1 of its 2 entries
            coordinate pattern general/2 2 1/1 2/2 1/           | 4 | more than the 1 entries
            coordinate pattern general/2 2 1/0 1/               | 3 | from 1 to 2, not "0"
            coordinate real general/2 2 1/1 2 0.5/              | 3 | make the banner say "pattern"
            coordinate integer general/2 2 1/1 2 -1/            | 3 | a whole number from 0
            coordinate real general/2 2 1/1 2 1e999999999/      | 3 | a whole number from 0
            """)
    void aBadMatrixMarketFileGetsItsLineAndCause(String text, int line, String cause) {
        assertThatThrownBy(() -> read("g.graph", "%%MatrixMarket matrix " + text.replace("/", "\n")))
                .hasMessageContainingAll("line " + line + ": ", cause, "Matrix Market's format");
    }

    @Test
    void aLineMayBeLongerThanAnyBuffer() throws Exception {
        String leaves =
                IntStream.rangeClosed(2, 30_000).mapToObj(String::valueOf).collect(Collectors.joining(" "));

        assertThat(read("star", "30000 29999\r\n" + leaves + "\r\n" + "1\r\n".repeat(29_999))
                        .graph()
                        .degree(0))
                .isEqualTo(29_999);
    }

    @Test
    void aLongMetisFileWhoseLinesLookLikeWeightedEdgesIsNotTakenForThem() throws Exception {
        int size = 10_000;
        String ring = IntStream.range(0, size)
                .mapToObj(v -> "0 " + ((v + size - 1) % size + 1) + " " + ((v + 1) % size + 1))
                .collect(Collectors.joining("\n", size + " " + size + " 10\n", "\n"));

        assertThat(read("ring.txt", ring).format()).isEqualTo(GraphFormat.METIS);
    }

    @Test
    void aLongEdgeListIsKnownWithAnyLineEnding() throws Exception {
        String path =
                IntStream.range(0, 20_000).mapToObj(v -> v + " " + (v + 1)).collect(Collectors.joining("\r"));

        assertThat(read("path.txt", path).graph().edges()).isEqualTo(20_000);
    }

    @Test
    void aHeaderWithTwoConstraintsIsRefusedForThatUnderAnyName() {
        assertThatThrownBy(() -> read("g.txt", "2 1 10 2\n1 1 2\n1 1 1\n")).hasMessageContaining("one constraint");
    }

    @Test
    void aFileThatIsNotPlainTextIsCalledSo() throws Exception {
        Path file = Files.writeString(directory.resolve("g"), "0 1\n", UTF_16);

        assertThatThrownBy(() -> GraphFile.read(file, null)).hasMessageContaining("save it as UTF-8");
    }

    private void assertReads(String text, GraphFormat format, String expected) throws Exception {
        for (String lineEnd : List.of("\n", "\r\n", "\r")) {
            GraphFile file = read("g.txt", text.replace("/", lineEnd));
            assertThat(file.format()).isEqualTo(format);
            assertThat(describe(file)).isEqualTo(expected);
        }
    }

    private GraphFile read(String name, String text) throws Exception {
        return GraphFile.read(Files.writeString(directory.resolve(name), text), null);
    }

    private static String describe(GraphFile file) {
        Graph graph = file.graph();
        StringJoiner words = new StringJoiner(" ");
        IntStream.range(0, graph.vertices()).forEach(v -> words.add(String.valueOf(graph.weight(v))));
        for (int v = 0; v < graph.vertices(); v++) {
            for (int i = 0; i < graph.degree(v); i++) {
                if (v < graph.neighbor(v, i)) {
                    words.add(file.idOf(v) + "-" + file.idOf(graph.neighbor(v, i)) + ":" + graph.edgeWeight(v, i));
                }
            }
        }
        return words.toString();
    }
}
