package dev.rookery.internal.protocol;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.util.MessageText;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part that is sent to the client of an exception that ended a command.
 *
 * @param location the line of the service's own code that threw the exception, if that is known
 */
public record Failure(
        String exceptionClass, String message, @Nullable StackTraceElement location) {
    static final int MAX_TEXT_CHARS = 1000;

    public static Failure of(Class<?> kind, Throwable cause, @Nullable StackTraceElement location) {
        return new Failure(kind.getName(), truncate(cause.getMessage()), location);
    }

    /** The body is empty where replicas gave different failures, or there was no room for it. */
    public static Failure read(ByteSlice body) {
        if (body.length() == 0) {
            return new Failure(Exception.class.getName(), "", null);
        }
        Decoder in = new Decoder(body);
        return new Failure(
                in.text(),
                in.text(),
                in.hasMore()
                        ? new StackTraceElement(in.text(), in.text(), in.text(), in.upTo(Integer.MAX_VALUE))
                        : null);
    }

    public ByteSlice body() {
        Encoder out = new Encoder().text(exceptionClass).text(message);
        if (location != null) {
            out.text(truncate(location.getClassName()))
                    .text(truncate(location.getMethodName()))
                    .text(truncate(location.getFileName()))
                    .number(Math.max(0, location.getLineNumber()));
        }
        return out.done();
    }

    @Override
    public String toString() {
        return exceptionClass
                + (message.isEmpty() ? "" : ": " + message)
                + (location == null ? "" : " (at " + location + ")");
    }

    private static String truncate(@Nullable String text) {
        return MessageText.truncate(Objects.toString(text, ""), MAX_TEXT_CHARS);
    }
}
