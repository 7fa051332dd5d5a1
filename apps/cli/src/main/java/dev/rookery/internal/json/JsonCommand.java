package dev.rookery.internal.json;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.rookery.Command;
import dev.rookery.CommandFailedException;
import dev.rookery.OutcomeUnknownException;
import dev.rookery.RookeryException;
import dev.rookery.StepFailedException;
import dev.rookery.internal.codec.CodecException;
import dev.rookery.internal.codec.CommandType;
import dev.rookery.internal.codec.ExceptionCodec;
import dev.rookery.internal.codec.JsonMapping;
import dev.rookery.internal.codec.TypeCodec;
import dev.rookery.internal.codec.WireType;
import dev.rookery.internal.config.SizeLimits;
import dev.rookery.internal.util.MessageText;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * One of a service's commands, with the types that its fields, its result and its declared exceptions have in the mapping.
 * Thread-safe.
 */
public record JsonCommand(
        CommandType type,
        TypeCodec resultCodec,
        JsonMapping mapping,
        WireType fields,
        WireType result,
        SortedMap<String, WireType> exceptions) {

    /** The longest JSON of a command. Names, escapes and Base64 make JSON longer than the encoding. */
    public static int maxJsonBytes(int maxCommandBytes) {
        return (int) Math.min(Integer.MAX_VALUE / 2, 4L * maxCommandBytes);
    }

    public String name() {
        return type.name();
    }

    /** An {@link IllegalArgumentException} says why the JSON is no command that a client could send. */
    public Command<?> parse(String json, int maxCommandBytes) {
        Command<?> command;
        String refusal;
        try {
            command = (Command<?>) mapping.fromJson(type.command(), fields, json, maxCommandBytes);
        } catch (CodecException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        try {
            refusal = new SizeLimits(maxCommandBytes)
                    .refusal(type.envelope(command).bodyLength());
        } catch (RuntimeException e) {
            refusal = name() + " cannot be sent, as when a field that names a key is missing: "
                    + MessageText.line(MessageText.truncate(e.toString(), 300));
        }
        if (refusal != null) {
            throw new IllegalArgumentException(refusal);
        }
        return command;
    }

    /** Throws an {@link OutcomeUnknownException} if what {@code combine} has made cannot be encoded. */
    public String resultToJson(@Nullable Object value) {
        try {
            return mapping.toJson(result, resultCodec.encode(value));
        } catch (CodecException e) {
            throw new OutcomeUnknownException(name() + " has run, but its result has no JSON: " + e.getMessage());
        }
    }

    public ObjectNode failureToJson(RookeryException failure) {
        ObjectNode json = CallOutcome.of(failure).toJson(String.valueOf(failure.getMessage()));
        if (failure instanceof StepFailedException partial) {
            partial.reasons().forEach(json.putObject("steps")::put);
        } else if (failure instanceof CommandFailedException failed) {
            json.put("message", failed.reason()).put("exception", failed.exceptionClass());
            Throwable cause = failed.getCause();
            ExceptionCodec codec = cause == null ? null : type.exceptions().codecOf(cause);
            WireType declared = codec == null ? null : exceptions.get(codec.name());
            if (cause != null && codec != null && declared != null) {
                json.putObject("declared")
                        .putRawValue(codec.name(), new RawValue(mapping.toJson(declared, codec.encode(cause))));
            }
        }
        return json;
    }
}
