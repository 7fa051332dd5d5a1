package dev.rookery.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rookery.internal.bytes.ByteSlice;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the fuzzer's bytes into what parsers take. */
public final class Inputs {
    public interface FileReader<T> {
        T read(Path file) throws IOException;
    }

    /** Parts have no lengths before them, which a mutation that inserts a byte would spoil. */
    private static final String SEPARATOR = "\u00fe~\u00fe";

    private static final int MAX_PARTS = 48;
    private static final Path SCRATCH = scratch();

    private Inputs() {}

    static ByteSlice join(Stream<ByteSlice> parts) {
        return ByteSlice.of(parts.map(part -> new String(part.toArray(), ISO_8859_1))
                .collect(Collectors.joining(SEPARATOR))
                .getBytes(ISO_8859_1));
    }

    static List<ByteSlice> split(ByteSlice input) {
        return Stream.of(new String(input.toArray(), ISO_8859_1).split(SEPARATOR, MAX_PARTS))
                .map(part -> ByteSlice.of(part.getBytes(ISO_8859_1)))
                .toList();
    }

    public static Stream<ByteSlice> texts(String... texts) {
        return Stream.of(texts).map(text -> ByteSlice.of(text.getBytes(UTF_8)));
    }

    /** The next call overwrites it. */
    public static Path file(ByteSlice content) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(SCRATCH.toFile(), "rw")) {
            file.write(content.array(), content.offset(), content.length());
            file.setLength(content.length());
        }
        return SCRATCH;
    }

    /** Reads such a file. A refusal must name it on one line, and so cannot be a library's exception that slipped out. */
    public static <T> T fromFile(ByteSlice content, FileReader<T> reader) throws IOException {
        try {
            return reader.read(file(content));
        } catch (IllegalArgumentException e) {
            String message = String.valueOf(e.getMessage());
            if (!message.startsWith(SCRATCH.toString()) || message.chars().anyMatch(Character::isISOControl)) {
                throw new AssertionError("The refusal does not name the file on one line.", e);
            }
            throw e;
        }
    }

    private static Path scratch() {
        try {
            Path file = Files.createTempFile("rookery-fuzz", null);
            file.toFile().deleteOnExit();
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
