package dev.rookery.internal.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.rookery.RookeryException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** How a key-value request ended, with the fields of its JSON form. */
sealed interface KvResponse {
    record Done(JsonNode id, boolean ok, @Nullable Object value) implements KvResponse {}

    record Failed(JsonNode id, boolean ok, String error, boolean mayHaveRun) implements KvResponse {}

    static Done done(JsonNode id, @Nullable Object value) {
        return new Done(id, true, value);
    }

    static Failed refused(JsonNode id, String error) {
        return new Failed(id, false, error, false);
    }

    /** Reports that the command may have run, unless the client's exception says that it did not. */
    static Failed failed(JsonNode id, Throwable failure) {
        Throwable cause = failure instanceof CompletionException
                ? Objects.requireNonNullElse(failure.getCause(), failure)
                : failure;
        return cause instanceof RookeryException known
                ? new Failed(id, false, String.valueOf(known.getMessage()), known.mayHaveRun())
                : new Failed(id, false, cause.toString(), true);
    }
}
