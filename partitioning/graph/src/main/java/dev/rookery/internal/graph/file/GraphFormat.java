package dev.rookery.internal.graph.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;

/** How a file describes a graph. */
public enum GraphFormat {
    /** A header with the counts, then a line for each vertex with its neighbours. */
    METIS("METIS's format"),
    /** A line for each edge. */
    EDGES("an edge list"),
    /** A banner, the size of a sparse matrix, then a line for each entry. */
    MATRIX_MARKET("Matrix Market's format");

    private static final int SAMPLE_BYTES = 1 << 16;
    private static final Pattern BANNER = Pattern.compile("(?i)\\uFEFF?\\s*%+\\h*Matrix ?Market\\h+matrix");

    private final String description;

    GraphFormat(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    /**
     * Guesses the format, and resets the stream. Almost any lines of two numbers are a valid edge list, and almost none
     * are valid for METIS. So an ambiguous file is taken for METIS, whose reader then fails rather than misreads it.
     */
    static GraphFormat guess(Path file, InputStream in) throws IOException {

        in.mark(SAMPLE_BYTES);
        byte[] sample = in.readNBytes(SAMPLE_BYTES);
        in.reset();
        String name = file.toString().toLowerCase(Locale.ROOT);
        if (name.endsWith(".mtx") || BANNER.matcher(new String(sample, UTF_8)).lookingAt()) {
            return MATRIX_MARKET;
        }
        if (name.endsWith(".graph") || name.endsWith(".metis")) {
            return METIS;
        }
        int end = sample.length;
        while (sample.length == SAMPLE_BYTES && end > 0 && sample[end - 1] != '\n' && sample[end - 1] != '\r') {
            end--;
        }
        NumberScanner scanner = new NumberScanner(new ByteArrayInputStream(sample, 0, end), METIS, "");
        MetisReader.Header header;
        try {
            header = MetisReader.header(scanner);
        } catch (BadGraphException noHeader) {
            return (sample.length == SAMPLE_BYTES && end == 0) || startsWithFourNumbers(sample, end) ? METIS : EDGES;
        }
        try {
            return contradicts(header, scanner) ? EDGES : METIS;
        } catch (BadGraphException neither) {
            return METIS;
        }
    }

    /** Only a METIS header can have four numbers; a line of an edge list cannot. */
    private static boolean startsWithFourNumbers(byte[] sample, int end) throws IOException {
        NumberScanner scanner = new NumberScanner(new ByteArrayInputStream(sample, 0, end), METIS, "");
        try {
            int count = 0;
            for (boolean filled = scanner.nextFilledLine(); filled && scanner.hasNext(); count++) {
                scanner.next("a number", 0, Long.MAX_VALUE);
            }
            return count == 4;
        } catch (BadGraphException noNumber) {
            return false;
        }
    }

    /**
     * Whether the lines all have as many fields as the first, as in an edge list, and match the supposed header neither
     * in their count nor in their vertex numbers.
     */
    private static boolean contradicts(MetisReader.Header header, NumberScanner scanner)
            throws IOException, BadGraphException {
        long lines = 0;
        boolean unknownVertices = false;
        int firstNeighbor = (header.sizes() ? 1 : 0) + (header.weights() ? 1 : 0);
        while (scanner.nextFilledLine()) {
            int count = 0;
            for (; scanner.hasNext(); count++) {
                long number = scanner.next("a number", 0, Long.MAX_VALUE);
                boolean neighbor = count == firstNeighbor || (count > firstNeighbor && !header.edgeWeights());
                unknownVertices |= neighbor && (number == 0 || number > header.vertices());
            }
            if (count != header.fields()) {
                return false;
            }
            lines++;
        }
        return unknownVertices && lines != header.vertices();
    }
}
