package dev.rookery.internal.graph.file;

import dev.rookery.internal.graph.Graph;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A graph as it was read, with the ids that the file gave its vertices. Vertices are in the order of their ids. */
public final class GraphFile {
    private final GraphFormat format;
    private final Graph graph;
    private final long[] ids;

    GraphFile(GraphFormat format, Graph graph, long[] ids) {
        this.format = format;
        this.graph = graph;
        this.ids = ids;
    }

    /** Reads the file once, so it may be a pipe. A null format is guessed from the file's name and first lines. */
    public static GraphFile read(Path file, @Nullable GraphFormat format) throws BadGraphException {
        try (InputStream in = new BufferedInputStream(new FileInputStream(file.toFile()))) {
            GraphFormat chosen = format != null ? format : GraphFormat.guess(file, in);
            NumberScanner scanner = new NumberScanner(in, chosen, file.toString());
            return switch (chosen) {
                case METIS -> MetisReader.read(scanner);
                case EDGES -> EdgeListReader.read(scanner);
                case MATRIX_MARKET -> MatrixMarketReader.read(scanner);
            };
        } catch (IOException e) {
            // The JDK's message has the name and the cause.
            throw new BadGraphException("Cannot read " + e.getMessage() + ".");
        }
    }

    public GraphFormat format() {
        return format;
    }

    public Graph graph() {
        return graph;
    }

    public long idOf(int vertex) {
        return ids[vertex];
    }
}
