package dev.rookery.internal.protocol;

import dev.rookery.internal.bytes.ByteSlice;
import dev.rookery.internal.bytes.Decoder;
import dev.rookery.internal.bytes.Encoder;
import dev.rookery.internal.util.MessageText;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part that is sent to the client of an exception that ended a command.
 *
 * @param location the line of the service's own code that threw the exception, if that is known
 * @param superclasses the names of those below {@link Throwable}, the nearest first
 * @param declaredAs the wire name under which the command declares the exception; empty if it does not
 * @param fields the encoded fields of a declared exception
 */
public record Failure(
        String exceptionClass,
        String message,
        @Nullable StackTraceElement location,
        List<String> superclasses,
        String declaredAs,
        ByteSlice fields) {
    static final int MAX_TEXT_CHARS = 1000;
    private static final int MAX_SUPERCLASSES = 16;

    /** Is written in place of an unknown location. */
    private static final StackTraceElement NOWHERE = new StackTraceElement("", "", "", 0);

    public static Failure of(Class<?> kind, Throwable cause, @Nullable StackTraceElement location) {
        List<String> superclasses = Stream.<Class<?>>iterate(
                        kind, type -> type != null && type != Throwable.class, Class::getSuperclass)
                .skip(1)
                .limit(MAX_SUPERCLASSES)
                .map(Class::getName)
                .toList();
        return new Failure(kind.getName(), truncate(cause.getMessage()), location, superclasses, "", ByteSlice.EMPTY);
    }

    /**
     * The body is empty where replicas gave different failures, or there was no room for it. It may end after the message or the location, as it
     * always did in the first release.
     */
    public static Failure read(ByteSlice body) {
        if (body.length() == 0) {
            return new Failure(Exception.class.getName(), "", null, List.of(), "", ByteSlice.EMPTY);
        }
        Decoder in = new Decoder(body);
        String exceptionClass = in.text();
        String message = in.text();
        StackTraceElement location = in.hasMore()
                ? new StackTraceElement(in.text(), in.text(), in.text(), in.upTo(Integer.MAX_VALUE))
                : NOWHERE;
        return new Failure(
                exceptionClass,
                message,
                location.equals(NOWHERE) ? null : location,
                in.hasMore() ? in.list(MAX_SUPERCLASSES, Decoder::text) : List.of(),
                in.hasMore() ? in.text() : "",
                in.rest().copy());
    }

    public Failure withFields(String wireName, ByteSlice encoded) {
        return new Failure(exceptionClass, message, location, superclasses, wireName, encoded);
    }

    public Failure withoutSuperclasses() {
        return new Failure(exceptionClass, message, location, List.of(), declaredAs, fields);
    }

    public ByteSlice body() {
        boolean hasMore = !superclasses.isEmpty() || !declaredAs.isEmpty();
        Encoder out = new Encoder().text(exceptionClass).text(message);
        if (location != null || hasMore) {
            StackTraceElement at = location == null ? NOWHERE : location;
            out.text(truncate(at.getClassName()))
                    .text(truncate(at.getMethodName()))
                    .text(truncate(at.getFileName()))
                    .number(Math.max(0, at.getLineNumber()));
        }
        if (hasMore) {
            out.list(superclasses, (name, to) -> to.text(name)).text(declaredAs).raw(fields);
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
