package dev.rookery;

import dev.rookery.internal.bytes.MalformedException;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.execution.CommandExecutor;
import dev.rookery.internal.schema.SchemaComparison;
import dev.rookery.internal.schema.ServiceSchema;
import dev.rookery.internal.storage.DurableFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The classes that a release of a service stores and sends: its objects, tables, commands, results and events. A cluster
 * stores its schema, and refuses a release that would misread it. A unit test finds that out before a deployment does:
 *
 * <pre>{@code
 * Schema.check(new Bank(), Path.of("bank.schema"));
 * }</pre>
 */
public final class Schema {
    private static final int MAX_FILE_BYTES = 16 << 20;

    private final ServiceSchema schema;

    private Schema(ServiceSchema schema) {
        this.schema = schema;
    }

    public static Schema of(StateMachine service) {
        return new Schema(new CommandExecutor(service, new SizeLimits(1 << 20)).serviceSchema());
    }

    /**
     * Reads a schema file.
     *
     * @throws IllegalArgumentException if it is not one
     * @throws UncheckedIOException if it cannot be read
     */
    public static Schema read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] text = in.readNBytes(MAX_FILE_BYTES + 1);
            if (text.length > MAX_FILE_BYTES) {
                throw new MalformedException("it has over " + MAX_FILE_BYTES + " bytes");
            }
            return new Schema(ServiceSchema.parse(new String(text, StandardCharsets.UTF_8)));
        } catch (MalformedException e) {
            throw new IllegalArgumentException(file + " is not a schema file: " + e.getMessage() + ".", e);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read " + DurableFiles.reason(e) + ".", e);
        }
    }

    /**
     * Checks that the service can follow the release that a schema file describes, and then brings the file up to date.
     * A missing file is created. Keep the file in your repository.
     *
     * @throws AssertionError with the {@linkplain #problemsWith problems}; the file then stays as it is
     */
    public static void check(StateMachine service, Path file) {
        Schema next = of(service);
        if (Files.exists(file)) {
            Schema earlier = read(file);
            List<String> problems = earlier.problemsWith(next);
            if (!problems.isEmpty()) {
                throw new AssertionError(service.getClass().getSimpleName() + " cannot follow the release in " + file
                        + ":\n- " + String.join("\n- ", problems)
                        + "\nIf no cluster and no client needs what is named any more, delete its line from the file."
                        + " For a Codec that reads its earlier bytes, delete the lines of its fields.");
            } else if (earlier.schema.equals(next.schema)) {
                return;
            }
        }
        try {
            Files.writeString(file, next.toString());
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write " + DurableFiles.reason(e) + ".", e);
        }
    }

    /** As {@link #problemsWith(Schema)}. */
    public List<String> problemsWith(StateMachine next) {
        return problemsWith(of(next));
    }

    /**
     * Why a cluster with this schema may refuse the next release, in sentences that say how to change its code. A cluster
     * knows its data, so it accepts the removal of a class, a table, a command or a declaration that nothing stored needs.
     */
    public List<String> problemsWith(Schema next) {
        SchemaComparison comparison = SchemaComparison.of(schema, next.schema);
        return Stream.concat(comparison.refusals().stream(), comparison.doubts().stream())
                .toList();
    }

    /** The text of the schema's file. */
    @Override
    public String toString() {
        return schema.toString();
    }
}
