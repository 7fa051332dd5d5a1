package dev.rookery.internal.graph.file;

import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.GraphBuilder;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Reads lines of two ids, or of two ids and a weight. Weights of one pair add up; without weights, a pair counts once.
 */
final class EdgeListReader {
    private static final Pattern CELL_SEPARATOR = Pattern.compile("[,;\\t]");
    private static final Pattern SPACES = Pattern.compile(" +");

    /** A number, or a placeholder that programs write for a missing number. */
    private static final Pattern VALUE = Pattern.compile(
            "(?i)[-+]?\\d[-+.\\de]*|#[^ ]+|(nan|na|n/a|<na>|null|none|nil|undefined|-?inf|-?infinity|err:\\d+)( .*)?");

    private static final Pattern VERTEX_TITLE = Pattern.compile("(?i)source|src|from|target|dst|dest|destination|to");

    private EdgeListReader() {}

    static GraphFile read(NumberScanner scanner) throws IOException, BadGraphException {
        boolean more = scanner.nextFilledLine();
        List<String> titles = more ? titles(scanner) : List.of();
        if (!titles.isEmpty()) {
            more = scanner.nextFilledLine();
        }
        if (!more) {
            throw scanner.bad("the file has no edges");
        }
        long firstLine = scanner.line();
        LongStream.Builder ends = LongStream.builder();
        IntStream.Builder weights = IntStream.builder();
        boolean weighted = false;
        int edges = 0;
        do {
            if (++edges > Graph.MAX_VERTICES / 2) {
                throw scanner.bad("there are more than " + Graph.MAX_VERTICES / 2 + " edges");
            }
            ends.add(scanner.next("the first vertex", 0, Long.MAX_VALUE));
            ends.add(scanner.next("the second vertex", 0, Long.MAX_VALUE));
            weighted |= edges == 1 && scanner.hasNext();
            if (weighted && titles.size() == 2) {
                throw scanner.bad(
                        "there are three columns and two titles; give the weights a title, or remove the row numbers");
            }
            if (weighted) {
                weights.add((int) scanner.next("the edge's weight", 0, Integer.MAX_VALUE));
            }
            if (scanner.hasNext()) {
                throw scanner.bad(
                        weighted
                                ? "there is more than two vertices and a weight"
                                : "there is more than two vertices, but the edge on line " + firstLine
                                        + " has no weight");
            }
        } while (scanner.nextFilledLine());
        return build(ends.build().toArray(), weights.build().toArray());
    }

    /**
     * The column titles on this line, or none if it is a row of data, even a malformed row. Columns are read by
     * position, so titles that suggest another order are an error.
     */
    private static List<String> titles(NumberScanner scanner) throws IOException, BadGraphException {
        String line = scanner.restOfLine().replace("\"", "");
        List<String> cells = (CELL_SEPARATOR.matcher(line).find() ? CELL_SEPARATOR : SPACES)
                .splitAsStream(line)
                .map(String::strip)
                .filter(cell -> !cell.isEmpty())
                .toList();
        if (cells.isEmpty()
                || !Character.isLetter(cells.get(0).codePointAt(0))
                || cells.stream().anyMatch(VALUE.asMatchPredicate())) {
            return List.of();
        }
        if (cells.stream().limit(2).anyMatch("weight"::equalsIgnoreCase)) {
            throw scanner.bad("the weight must be the third column, after the two vertices");
        }
        if (cells.size() == 3 && VERTEX_TITLE.matcher(cells.get(2)).matches()) {
            throw scanner.bad(
                    "the two vertices must be the first two columns, and the third is \"" + cells.get(2) + "\"");
        }
        return cells;
    }

    private static GraphFile build(long[] ends, int[] weights) {
        long[] ids = sortedDistinct(ends.clone());
        return build(GraphFormat.EDGES, ids, ends, weights);
    }

    /**
     * Builds the graph of a list of edges.
     *
     * @param ids the ids of all vertices, in ascending order
     * @param ends two ids for each edge
     * @param weights a weight for each edge, or an empty array
     */
    static GraphFile build(GraphFormat format, long[] ids, long[] ends, int[] weights) {
        long[] pairs = new long[ends.length / 2];
        for (int e = 0; e < pairs.length; e++) {
            long u = Arrays.binarySearch(ids, ends[2 * e]);
            long v = Arrays.binarySearch(ids, ends[2 * e + 1]);
            pairs[e] = Math.min(u, v) << 32 | Math.max(u, v);
        }
        if (weights.length == 0) {
            pairs = sortedDistinct(pairs);
        }
        GraphBuilder builder = Graph.builder().addVertices(ids.length, 1);
        for (int e = 0; e < pairs.length; e++) {
            builder.addEdge((int) (pairs[e] >>> 32), (int) pairs[e], weights.length == 0 ? 1 : weights[e]);
        }
        return new GraphFile(format, builder.build(), ids);
    }

    /** Works in place, where a stream would box. */
    private static long[] sortedDistinct(long[] values) {
        Arrays.sort(values);
        int kept = 0;
        for (long value : values) {
            if (kept == 0 || values[kept - 1] != value) {
                values[kept++] = value;
            }
        }
        return Arrays.copyOf(values, kept);
    }
}
