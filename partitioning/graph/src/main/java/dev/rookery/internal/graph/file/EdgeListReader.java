package dev.rookery.internal.graph.file;

import dev.rookery.internal.graph.Graph;
import dev.rookery.internal.graph.GraphBuilder;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Reads lines of two ids, or of two ids and a weight. Weights of one pair add up; without weights, a pair counts once. */
final class EdgeListReader {
    private EdgeListReader() {}

    static GraphFile read(Fields fields) throws IOException, BadGraphException {
        boolean more = fields.nextFilledLine();
        if (more && fields.atWord()) {
            checkTitles(fields);
            more = fields.nextFilledLine();
        }
        if (!more) {
            throw fields.bad("the file has no edges");
        }
        long firstLine = fields.line();
        LongStream.Builder ends = LongStream.builder();
        IntStream.Builder weights = IntStream.builder();
        boolean weighted = false;
        int edges = 0;
        do {
            if (++edges > Graph.MAX_VERTICES / 2) {
                throw fields.bad("there are more than " + Graph.MAX_VERTICES / 2 + " edges");
            }
            ends.add(fields.next("the first vertex", 0, Long.MAX_VALUE));
            ends.add(fields.next("the second vertex", 0, Long.MAX_VALUE));
            weighted |= edges == 1 && fields.hasNext();
            if (weighted) {
                weights.add((int) fields.next("the edge's weight", 0, Integer.MAX_VALUE));
            }
            if (fields.hasNext()) {
                throw fields.bad(
                        weighted
                                ? "there is more than two vertices and a weight"
                                : "there is more than two vertices, but the edge on line " + firstLine
                                        + " has no weight");
            }
        } while (fields.nextFilledLine());
        return build(ends.build().toArray(), weights.build().toArray());
    }

    /** Columns go by position, so titles that say otherwise would be misread. */
    private static void checkTitles(Fields fields) throws IOException, BadGraphException {
        for (int column = 0; column < 2 && fields.hasNext(); column++) {
            if (fields.word().equalsIgnoreCase("weight")) {
                throw fields.bad("the weight must be the third column, after the two vertices");
            }
        }
    }

    private static GraphFile build(long[] ends, int[] weights) {
        long[] ids = sortedDistinct(ends.clone());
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
        return new GraphFile(Format.EDGES, builder.build(), ids);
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
