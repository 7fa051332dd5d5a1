package dev.rookery.internal.graph.file;

import dev.rookery.internal.graph.Graph;
import java.io.IOException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Reads a square matrix in Matrix Market's coordinate format: a vertex for each row, and an edge for each entry off the
 * diagonal.
 */
final class MatrixMarketReader {
    private static final Pattern BANNER = Pattern.compile(
            "%%?matrixmarket\\h+matrix\\h+coordinate\\h+(pattern|integer|real|double|complex)\\h+(general|symmetric|skew-symmetric|hermitian)");
    private static final String STRUCTURE_ALONE = "to use the structure alone, make the banner say \"pattern\"";

    /**
     * An empty row takes no space in the file, so this limit and the next keep memory proportional to the file's size.
     */
    private static final int FREE_ROWS = 1 << 16;

    private static final int MAX_ROWS_PER_ENTRY = 64;

    private MatrixMarketReader() {}

    static GraphFile read(NumberScanner scanner) throws IOException, BadGraphException {
        boolean weighted = hasWeights(scanner);
        if (!scanner.nextFilledLine()) {
            throw scanner.bad("the line with the numbers of rows, columns and entries is missing");
        }
        long rows = scanner.next("the number of rows", 0, Graph.MAX_VERTICES);
        long columns = scanner.next("the number of columns", 0, Graph.MAX_VERTICES);
        long entries = scanner.next("the number of entries", 0, Graph.MAX_VERTICES / 2);
        if (rows != columns) {
            throw scanner.bad(
                    "a graph's matrix is square, and this one has " + rows + " rows and " + columns + " columns");
        }
        if (rows > FREE_ROWS + MAX_ROWS_PER_ENTRY * entries) {
            throw scanner.bad("nearly all of the " + rows + " rows are empty; give the entries as an edge list");
        }
        LongStream.Builder ends = LongStream.builder();
        IntStream.Builder weights = IntStream.builder();
        for (long entry = 0; entry < entries; entry++) {
            if (!scanner.nextFilledLine()) {
                throw scanner.bad("the file ends after " + entry + " of its " + entries + " entries");
            }
            long row = scanner.next("the row", 1, rows);
            long column = scanner.next("the column", 1, rows);
            if (row != column) {
                ends.add(row).add(column);
                if (weighted) {
                    weights.add(weight(scanner));
                }
            }
        }
        if (scanner.nextFilledLine()) {
            throw scanner.bad("there are more than the " + entries + " entries that the file announces");
        }
        return EdgeListReader.build(
                GraphFormat.MATRIX_MARKET,
                LongStream.rangeClosed(1, rows).toArray(),
                ends.build().toArray(),
                weights.build().toArray());
    }

    /** Leaves the banner unread, to be passed over as a comment. */
    private static boolean hasWeights(NumberScanner scanner) throws IOException, BadGraphException {
        Matcher banner = BANNER.matcher(scanner.restOfLine().strip().toLowerCase(Locale.ROOT));
        if (!banner.matches()) {
            throw scanner.bad("the first line must be a banner such as \"%%MatrixMarket matrix coordinate pattern"
                    + " symmetric\"; dense arrays are not supported");
        }
        if (banner.group(1).equals("complex")) {
            throw scanner.bad("an edge cannot have a complex weight; " + STRUCTURE_ALONE);
        }
        return !banner.group(1).equals("pattern");
    }

    private static int weight(NumberScanner scanner) throws IOException, BadGraphException {
        int weight = scanner.nextDecimalWeight()
                .orElseThrow(() ->
                        scanner.bad("the value is an edge's weight, and must be a whole number from 0 to 2^31 - 1; "
                                + STRUCTURE_ALONE));
        if (scanner.hasNext()) {
            throw scanner.bad("there is more than a row, a column and a value");
        }
        return weight;
    }
}
